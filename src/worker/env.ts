// The Worker's bindings, variables and secrets. doc/cloudflare.md explains each.

import type { Registry } from "./registry";
import type { Sandbox } from "./sandbox/sandbox";

export interface Env {
  SANDBOX: DurableObjectNamespace<Sandbox>;
  REGISTRY: DurableObjectNamespace<Registry>;
  ASSETS: Fetcher;
  SANDBOX_API_KEY?: string;
  OUTBOUND_HEADERS?: string;
  MAX_RUNNING?: number | string;
  SNAPSHOT_MINUTES?: number | string;
  PREVIEW_DOMAIN?: string;
}

export function registryOf(env: Env): DurableObjectStub<Registry> {
  return env.REGISTRY.getByName("registry");
}
