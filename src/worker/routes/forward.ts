// Requests that the sandbox's agent answers.

import { forbidden } from "../access/tokens";
import { requestForAgent } from "../agent";
import { wantsSocket } from "../http";
import { enter, type Passage } from "../sandbox/passage";
import { type SandboxCall, tokenOf } from "./call";

/** All that a read-only token may ask. A route that the agent gains is closed until it is here. */
const READING = [
  /^GET \/(running|census)$/,
  /^GET \/(terminals|processes)(\/[\w-]+(\/(logs|past))?)?$/,
  /^GET \/(file\/.+|fs\/(stat|list|tree|data))$/,
  /^POST \/fs\/(checksums|pack)$/,
  /^SOCKET \/(terminals|processes)\/[\w-]+\/connect$/,
];

/** Not `cols` and `rows`, which resize; nor `client`, which would close another's connection. */
const WATCHER_PARAMETERS = ["stream", "position", "cursor", "view", "history"];

export function keepParameters(url: URL, names: string[], added: Record<string, string>): string {
  const kept = [...url.searchParams].filter(([name]) => names.includes(name));
  return `?${new URLSearchParams({ ...Object.fromEntries(kept), ...added })}`;
}

export function isReading(request: Request, route: string): boolean {
  const method = request.method === "GET" && wantsSocket(request) ? "SOCKET" : request.method;
  return READING.some((pattern) => pattern.test(`${method} ${route}`));
}

/** A bridge has no other way to create a sandbox, so for its clients waking does that too. */
function wakeOf(request: Request, route: string): Passage["wake"] {
  const startsJob = request.method === "POST" && /^\/(terminals|processes)$/.test(route);
  if (request.headers.get("Dunemux-Client") !== "1") {
    return startsJob || route.startsWith("/file/") ? "create" : undefined;
  }
  return startsJob || request.headers.get("Dunemux-Wake") === "1" ? "start" : undefined;
}

export function forward(call: SandboxCall, route: string): Promise<Response> {
  const { request, url, env, sandbox } = call;
  const passage = { sandbox, token: tokenOf(call) };
  if (call.access.write) {
    const wake = wakeOf(request, route);
    return enter(env, requestForAgent(request, route + url.search), { ...passage, wake });
  }
  const socket = wantsSocket(request);
  if (!isReading(request, route)) {
    throw forbidden("this token is read-only");
  }
  const query = socket ? keepParameters(url, WATCHER_PARAMETERS, { readonly: "1" }) : url.search;
  return enter(env, requestForAgent(request, route + query), { ...passage, restriction: "watch" });
}
