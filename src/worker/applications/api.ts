// What containers.ts and terminals.ts share: checking the key, and the routes about no one sandbox.

import { bearerOf, isSameSecret, requireKey, unauthorized } from "../access/keys";
import { respond, dispatch, json, messageOf, HttpError, type Routes } from "../http";
import { isSandboxName, nameOfId } from "../names";
import { DESCRIPTION, splitPath } from "../protocol";

/** Each state costs a request to a Durable Object, and a Worker may make only so many. */
const STATES_LIMIT = 100;

export interface ApplicationOptions<Handle> {
  /** Whoever has it can do anything in every sandbox. Without one, all is refused. */
  key: string | undefined;
  /** The path that dunemux is given as the endpoint's URL: "/dunemux" unless set. */
  prefix?: string;
  /** The sandboxes' names. Those that dunemux cannot spell (a-z, 0-9 and -) are left out. */
  list(): string[] | Promise<string[]>;
  /** The sandbox of that name. */
  open(name: string): Handle;
}

/** How one generation of the Sandbox SDK serves a sandbox. */
interface Adapter<Handle> {
  capabilities: string[];
  isRunning(handle: Handle, name: string): Promise<boolean>;
  serve(handle: Handle, name: string, route: string): Promise<Response>;
}

export async function requireBearer(request: Request, key: string | undefined): Promise<void> {
  if (!(await isSameSecret(bearerOf(request), requireKey(key)))) {
    throw unauthorized();
  }
}

async function listSandboxes<Handle>(
  options: ApplicationOptions<Handle>,
  adapter: Adapter<Handle>,
) {
  const names = (await options.list()).filter(isSandboxName);
  const stateOf = (name: string) =>
    adapter.isRunning(options.open(name), name).then(
      (running) => (running ? "running" : "stopped"),
      () => "unknown",
    );
  const states = await Promise.all(names.slice(0, STATES_LIMIT).map(stateOf));
  return json({ sandboxes: names.map((name, at) => ({ name, state: states[at] ?? "unknown" })) });
}

async function serve<Handle>(
  request: Request,
  path: string,
  options: ApplicationOptions<Handle>,
  adapter: Adapter<Handle>,
): Promise<Response> {
  await requireBearer(request, options.key);
  const [id, route = ""] = splitPath(path) ?? [];
  if (id === undefined) {
    const { capabilities } = adapter;
    const routes: Routes<undefined> = [
      ["GET /v1/capabilities", () => json({ server: "dunemux-application", capabilities })],
      ["GET /v1/openapi\\.json", () => json(DESCRIPTION)],
      ["GET /v1/sandboxes", () => listSandboxes(options, adapter)],
    ];
    return dispatch(routes, undefined, request.method, path);
  }
  if (route === "") {
    throw new HttpError(
      409,
      "not_removable",
      "this sandbox belongs to an application, which ends it",
    );
  }
  const name = nameOfId(id);
  return adapter.serve(options.open(name), name, route).catch((error: unknown) => {
    throw error instanceof HttpError
      ? error
      : new HttpError(502, "sandbox_failed", messageOf(error));
  });
}

/** Undefined for a request that is not below the prefix, and so the application's own. */
export function serveApplication<Handle>(
  request: Request,
  options: ApplicationOptions<Handle>,
  adapter: Adapter<Handle>,
): Promise<Response> | undefined {
  const prefix = options.prefix ?? "/dunemux";
  const { pathname } = new URL(request.url);
  return pathname.startsWith(`${prefix}/v1/`)
    ? respond(() => serve(request, pathname.slice(prefix.length), options, adapter))
    : undefined;
}
