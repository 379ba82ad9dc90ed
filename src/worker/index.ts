// The dunemux Worker. doc/worker-api.md describes its routes.

import { requireKey } from "./access/keys";
import type { Env } from "./env";
import { respond } from "./http";
import { serveApi } from "./routes/api";
import { previewLabel, servePreview } from "./routes/previews";
import { serveShare } from "./routes/share";

export { Outbound } from "./outbound";
export { Registry } from "./registry";
export { Sandbox } from "./sandbox/sandbox";

function route(request: Request, env: Env): Promise<Response> {
  requireKey(env.SANDBOX_API_KEY);
  const url = new URL(request.url);
  // First, so that no page or route of ours is ever served on a sandbox's origin.
  const label = previewLabel(url, env);
  if (label) {
    return servePreview(request, env, label);
  }
  return /^\/(share(\/.*)?)?$/.test(url.pathname)
    ? serveShare(request, env)
    : serveApi(request, env);
}

export default {
  fetch: (request, env) => respond(() => route(request, env)),
} satisfies ExportedHandler<Env>;
