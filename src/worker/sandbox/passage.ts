// A request on its way into a sandbox. A socket cannot travel by RPC, so it goes through `fetch`,
// with what the Worker has decided about it in a header.

import type { Env } from "../env";
import type { Restriction } from "./filter";

const HEADER = "Dunemux-Passage";

export interface Passage {
  sandbox: string;
  /** It goes to this preview's port, and not to the agent. */
  preview?: string;
  wake?: "start" | "create" | undefined;
  token?: { id: string; expiresAt: number } | undefined;
  restriction?: Restriction | undefined;
}

export function enter(env: Env, request: Request, passage: Passage): Promise<Response> {
  const marked = new Request(request, { redirect: "manual" });
  marked.headers.set(HEADER, JSON.stringify(passage));
  return env.SANDBOX.getByName(passage.sandbox).fetch(marked);
}

export function arrive(marked: Request): [Request, Passage] {
  const request = new Request(marked, { redirect: "manual" });
  request.headers.delete(HEADER);
  return [request, JSON.parse(marked.headers.get(HEADER) ?? "") as Passage];
}
