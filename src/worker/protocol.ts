// What every server of the protocol has in common: the Worker, and the handlers for applications.

/** Clients tell the versions of Cloudflare's bridge apart by the paths that this lists. */
export const DESCRIPTION = {
  openapi: "3.1.0",
  info: { title: "dunemux", version: "1" },
  paths: { "/v1/sandbox/{id}/terminals": {}, "/v1/sandbox/{id}/processes": {} },
};

/** The sandbox's id, and the route below it. */
export function splitPath(path: string): [id: string, route: string] | undefined {
  const match = /^\/v1\/sandbox\/([^/]+)(.*)$/.exec(path);
  return match ? [match[1] ?? "", match[2] ?? ""] : undefined;
}
