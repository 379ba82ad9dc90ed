// Requests that the sandbox's agent answers.

import { forbidden } from "../access/tokens";
import { requestForAgent } from "../agent";
import { wantsSocket } from "../http";
import { sendToSandbox, type Routing } from "../sandbox/routing";
import { type SandboxContext, tokenOf } from "./context";

/** All that a read-only token may ask. A route that the agent gains is closed until it is here. */
const READING = [
  /^GET \/(running|changes|census)$/,
  /^GET \/(terminals|processes)(\/[\w-]+(\/(logs|past|record))?)?$/,
  /^GET \/(file\/.+|fs\/(stat|list|tree|data))$/,
  /^POST \/fs\/(checksums|pack|tree)$/,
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

/** Clients written for Cloudflare's bridge never create a sandbox: they expect first use to. */
function wakeOf(request: Request, route: string): Routing["wake"] {
  const startsJob = request.method === "POST" && /^\/(terminals|processes)$/.test(route);
  if (request.headers.get("Dunemux-Client") !== "1") {
    return startsJob || route.startsWith("/file/") ? "create" : undefined;
  }
  return startsJob || request.headers.get("Dunemux-Wake") === "1" ? "start" : undefined;
}

export function forward(context: SandboxContext, route: string): Promise<Response> {
  const { request, url, env, sandbox } = context;
  const routing = { sandbox, token: tokenOf(context) };
  if (context.access.write) {
    const waking = { wake: wakeOf(request, route), grant: context.access.token?.grant };
    return sendToSandbox(env, requestForAgent(request, route + url.search), {
      ...routing,
      ...waking,
    });
  }
  const socket = wantsSocket(request);
  if (!isReading(request, route)) {
    throw forbidden("this token is read-only");
  }
  const query = socket ? keepParameters(url, WATCHER_PARAMETERS, { readonly: "1" }) : url.search;
  return sendToSandbox(env, requestForAgent(request, route + query), {
    ...routing,
    restriction: "watch",
  });
}
