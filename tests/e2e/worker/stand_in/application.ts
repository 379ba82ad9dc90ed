// An application with sandboxes of both generations, each put in dunemux as doc/cloudflare.md shows.

import { getSandbox, type Sandbox } from "sandbox-next";
import { DurableObject } from "cloudflare:workers";

import { serveContainer, serveContainers } from "../../../../src/worker/applications/containers";
import { serveTerminals } from "../../../../src/worker/applications/terminals";

export { NextSandbox } from "./next_sandbox";

interface Env {
  SANDBOX_API_KEY: string;
  WORKSPACE: DurableObjectNamespace<Workspace>;
  NEXTSANDBOX: DurableObjectNamespace<Sandbox>;
}

// Cloudflare counts an accepted socket as activity. workerd counts any, so a test reads this log.
const accept = WebSocket.prototype.accept;
WebSocket.prototype.accept = function (this: WebSocket) {
  console.log("called accept null");
  accept.call(this);
};

export class Workspace extends DurableObject<Env> {
  override async fetch(request: Request): Promise<Response> {
    const options = { env: { GIVEN: "to dunemux" } };
    return serveContainer(request, this.ctx, this.env.SANDBOX_API_KEY, options) ?? this.#ownRoute();
  }

  async #ownRoute(): Promise<Response> {
    const container = this.ctx.container;
    container?.start({
      image: container.images.default ?? "",
      entrypoint: ["sleep", "infinity"],
      env: { GIVEN: "at the start", STARTED_WITH: "a=b c" },
      enableInternet: false,
    });
    await container?.setInactivityTimeout(60_000);
    return new Response("the application's own");
  }
}

export default {
  fetch(request, env) {
    const common = { key: env.SANDBOX_API_KEY, list: () => ["run-1", "run-2", "Not_A_Name"] };
    return (
      serveContainers(request, { ...common, open: (name) => env.WORKSPACE.getByName(name) }) ??
      serveTerminals(request, {
        ...common,
        prefix: "/next",
        open: (name) => getSandbox(env.NEXTSANDBOX, name),
      }) ??
      env.WORKSPACE.getByName("run-1").fetch(request)
    );
  },
} satisfies ExportedHandler<Env>;
