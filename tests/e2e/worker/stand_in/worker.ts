// The real Worker over stand-in containers, with a few routes for tests under /test.

import { type Env, registryOf } from "../../../../src/worker/env";
import worker, {
  Outbound,
  Registry as RealRegistry,
  Sandbox as RealSandbox,
} from "../../../../src/worker/index";
import { type SandboxRecord, summarize } from "../../../../src/worker/sandbox/record";
import { newSettings } from "../../../../src/worker/sandbox/settings";
import { StandInContainer, type StandInEnv } from "./container";

export { Outbound };

export class Sandbox extends RealSandbox {
  constructor(ctx: DurableObjectState, env: Env & StandInEnv) {
    super(StandInContainer.install(ctx, env), env);
  }

  /** Makes a request as a program in the container would. */
  async reachOut(request: Request): Promise<Response> {
    const gate = (this.ctx.container as StandInContainer).gates.get(new URL(request.url).protocol);
    return (
      gate?.fetch(request, { redirect: "manual" }) ?? new Response("no route", { status: 520 })
    );
  }
}

export class Registry extends RealRegistry {
  fill(count: number): void {
    for (let number = 0; number < count; number++) {
      const name = `many-${String(number).padStart(5, "0")}`;
      const record: SandboxRecord = { version: 1, name, settings: newSettings({}, ["default"]) };
      this.publish(summarize(record));
    }
  }
}

export default {
  async fetch(request, env): Promise<Response> {
    const { pathname, searchParams } = new URL(request.url);
    const parameter = (name: string) => searchParams.get(name) ?? "";
    if (pathname === "/test/fill") {
      await (registryOf(env) as unknown as Registry).fill(Number(parameter("count")));
      return new Response();
    }
    if (pathname === "/test/reach-out") {
      const sandbox = env.SANDBOX.getByName(parameter("sandbox")) as unknown as Sandbox;
      return sandbox.reachOut(new Request(parameter("url"), { method: parameter("method") }));
    }
    return worker.fetch(request, env);
  },
} satisfies ExportedHandler<Env>;
