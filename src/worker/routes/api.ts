// The routes under /v1, and who may use each.

import { bearerOf } from "../access/keys";
import { authenticate, requireReach, requireWrite } from "../access/tokens";
import { AGENT_CAPABILITIES } from "../agent";
import type { Env } from "../env";
import { dispatch, json, noRoute, type Routes } from "../http";
import { nameOfId, randomId } from "../names";
import { DESCRIPTION, splitPath } from "../protocol";
import type { RouteContext, SandboxContext } from "./context";
import { forward, isReading } from "./forward";
import { listMounts, mount, unmount } from "./mounts";
import { expose, listPreviews, unexpose } from "./previews";
import { describe, listSandboxes, remove, start, stop } from "./sandboxes";
import { forgetSnapshot, listSnapshots, saveSnapshot } from "./snapshots";
import { createLink, createToken, listTokens, revokeToken } from "./tokens";

const CAPABILITIES = [...AGENT_CAPABILITIES, "lifecycle", "snapshots", "tokens", "previews"];
const MADE_ID_LENGTH = 24;

const ROUTES: Routes<RouteContext> = [
  ["GET /v1/capabilities", () => json({ server: "dunemux-worker", capabilities: CAPABILITIES })],
  ["GET /v1/openapi\\.json", () => json(DESCRIPTION)],
  ["GET /v1/sandboxes", listSandboxes],
  ["POST /v1/sandbox", () => json({ id: randomId(MADE_ID_LENGTH) })],
  ["GET /v1/snapshots", listSnapshots],
  ["DELETE /v1/snapshots/([^/]+)", forgetSnapshot],
  ["GET /v1/mounts/([^/]+)", listMounts],
  ["POST /v1/mounts/([^/]+)", mount],
  ["DELETE /v1/mounts/([^/]+)", unmount],
  ["GET /v1/tokens", listTokens],
  ["POST /v1/tokens", createToken],
  ["DELETE /v1/tokens/([^/]+)", revokeToken],
];

const SANDBOX_ROUTES: Routes<SandboxContext> = [
  ["GET ", describe],
  ["PUT ", start],
  ["DELETE ", remove],
  ["POST /stop", stop],
  ["POST /snapshots", saveSnapshot],
  ["GET /previews", listPreviews],
  ["PUT /previews/([^/]+)", expose],
  ["DELETE /previews/([^/]+)", unexpose],
  ["POST /terminals/([\\w-]+)/share", createLink],
  ["\\w+ (/.+)", forward],
];

export async function serveApi(request: Request, env: Env): Promise<Response> {
  const url = new URL(request.url);
  if (!url.pathname.startsWith("/v1/")) {
    return url.pathname === "/health" ? json({ ok: true }) : noRoute();
  }
  const [id, route = ""] = splitPath(url.pathname) ?? [];
  const sandbox = id && nameOfId(id);
  const access = await authenticate(env, bearerOf(request), sandbox);
  if (request.method !== "GET" && !isReading(request, route)) {
    requireWrite(access);
  }
  if (!sandbox) {
    return dispatch(ROUTES, { request, url, env, access }, request.method, url.pathname);
  }
  requireReach(access, sandbox);
  return dispatch(SANDBOX_ROUTES, { request, url, env, access, sandbox }, request.method, route);
}
