// Listing, starting, stopping and removing sandboxes.

import { registryOf } from "../env";
import { invalid, json, readFields } from "../http";
import { toJson } from "../sandbox/record";
import { readRequestedSettings } from "../sandbox/settings";
import { type RouteContext, sandboxStub, type SandboxContext } from "./context";
import { findSnapshot } from "./snapshots";

const PAGE_LIMIT = 10_000;

export async function listSandboxes({ url, env, access }: RouteContext): Promise<Response> {
  const limit = Number(url.searchParams.get("limit") ?? PAGE_LIMIT);
  if (!Number.isInteger(limit) || limit < 1 || limit > PAGE_LIMIT) {
    throw invalid(`"limit" must be from 1 to ${PAGE_LIMIT}`);
  }
  const after = url.searchParams.get("after") ?? "";
  const found = await registryOf(env).listSandboxes(access.pattern, after, limit + 1);
  const page = found.slice(0, limit);
  const next = found.length > limit ? page.at(-1)?.name : undefined;
  return json({ sandboxes: page.map(toJson), next });
}

export function describe(context: SandboxContext): Promise<Response> {
  return sandboxStub(context).describe(context.sandbox);
}

export async function start(context: SandboxContext): Promise<Response> {
  const settings = readRequestedSettings(await readFields(context.request));
  const origin =
    settings.from === undefined ? undefined : await findSnapshot(context, settings.from);
  const grant = context.access.token?.grant;
  return sandboxStub(context).start(context.sandbox, { settings, origin, grant });
}

export function stop(context: SandboxContext): Promise<Response> {
  return sandboxStub(context).stop(context.sandbox);
}

export function remove(context: SandboxContext): Promise<Response> {
  return sandboxStub(context).remove(context.sandbox);
}
