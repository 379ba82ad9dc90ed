// A request on its way into a sandbox. A socket cannot travel by RPC, so it goes through `fetch`,
// with what the Worker has decided about it in a header.

import type { Grant } from "../access/grants";
import type { Env } from "../env";
import type { Restriction } from "./filter";

const HEADER = "Dunemux-Routing";

export interface Routing {
  sandbox: string;
  /** It goes to this preview's port, and not to the agent. */
  preview?: string;
  /** What to do if the sandbox is stopped, or with "create" also if it does not exist. */
  wake?: "start" | "create" | undefined;
  grant?: Grant | undefined;
  token?: { id: string; expiresAt: number } | undefined;
  restriction?: Restriction | undefined;
}

export function sendToSandbox(env: Env, request: Request, routing: Routing): Promise<Response> {
  const routed = new Request(request, { redirect: "manual" });
  routed.headers.set(HEADER, JSON.stringify(routing));
  return env.SANDBOX.getByName(routing.sandbox).fetch(routed);
}

export function takeRouting(routed: Request): [Request, Routing] {
  const request = new Request(routed, { redirect: "manual" });
  request.headers.delete(HEADER);
  return [request, JSON.parse(routed.headers.get(HEADER) ?? "") as Routing];
}
