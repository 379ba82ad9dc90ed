// Listing, starting, stopping and removing sandboxes.

import { registryOf } from "../env";
import { invalid, json, readFields } from "../http";
import { present } from "../sandbox/record";
import { readWishes } from "../sandbox/settings";
import { type Call, objectOf, type SandboxCall } from "./call";
import { findSnapshot } from "./snapshots";

const PAGE_LIMIT = 10_000;

export async function listSandboxes({ url, env, access }: Call): Promise<Response> {
  const limit = Number(url.searchParams.get("limit") ?? PAGE_LIMIT);
  if (!Number.isInteger(limit) || limit < 1 || limit > PAGE_LIMIT) {
    throw invalid(`"limit" must be from 1 to ${PAGE_LIMIT}`);
  }
  const after = url.searchParams.get("after") ?? "";
  const found = await registryOf(env).listSandboxes(access.pattern, after, limit + 1);
  const page = found.slice(0, limit);
  const next = found.length > limit ? page.at(-1)?.name : undefined;
  return json({ sandboxes: page.map(present), next });
}

export function describe(call: SandboxCall): Promise<Response> {
  return objectOf(call).describe(call.sandbox);
}

export async function start(call: SandboxCall): Promise<Response> {
  const wishes = readWishes(await readFields(call.request));
  const origin = wishes.from === undefined ? undefined : await findSnapshot(call, wishes.from);
  return objectOf(call).start(call.sandbox, wishes, origin);
}

export function stop(call: SandboxCall): Promise<Response> {
  return objectOf(call).stop(call.sandbox);
}

export function remove(call: SandboxCall): Promise<Response> {
  return objectOf(call).remove(call.sandbox);
}
