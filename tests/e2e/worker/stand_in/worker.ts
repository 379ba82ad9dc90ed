// The real Worker, with a route that fills its list, and a log of the calls that never reach an
// engine, since workerd has no sizes, and keeps the inactivity timeout itself.

import { env as variables } from "cloudflare:workers";

import { type Env, registryOf } from "../../../../src/worker/env";
import worker, {
  Registry as RealRegistry,
  Sandbox as RealSandbox,
} from "../../../../src/worker/index";
import { type SandboxRecord, summarize } from "../../../../src/worker/sandbox/record";
import { newSettings } from "../../../../src/worker/sandbox/settings";

export { Outbound } from "../../../../src/worker/index";

// A test can move the Worker's clock on. Alarms go by workerd's, so they then never come.
const realNow = Date.now;
const { DAYS_LATER = 0 } = variables as { DAYS_LATER?: number };
Date.now = () => realNow() + DAYS_LATER * 24 * 60 * 60 * 1000;

export class Sandbox extends RealSandbox {
  constructor(ctx: DurableObjectState, env: Env) {
    const container = ctx.container as Container;
    for (const method of ["start", "setInactivityTimeout"] as const) {
      const real = container[method].bind(container);
      const value = (argument: never) => {
        console.log(`called ${method} ${JSON.stringify(argument)}`);
        return real(argument);
      };
      Object.defineProperty(container, method, { value });
    }
    super(ctx, env);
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
    if (pathname === "/test/fill") {
      await (registryOf(env) as unknown as Registry).fill(Number(searchParams.get("count")));
      return new Response();
    }
    return worker.fetch(request, env);
  },
} satisfies ExportedHandler<Env>;
