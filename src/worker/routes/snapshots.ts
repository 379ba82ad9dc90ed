// Names for snapshots. The platform keeps the files, and has no call that deletes them.

import { registryOf } from "../env";
import { conflict, field, json, noContent, notFound, readFields, TEXT, timestamp } from "../http";
import { checkPlainName, matches } from "../names";
import type { NamedSnapshot } from "../registry";
import { expiryOf } from "../sandbox/record";
import { type RouteContext, sandboxStub, type SandboxContext } from "./context";

function toJson(snapshot: NamedSnapshot): object {
  const { name, sandbox, image, size, takenAt } = snapshot;
  const times = { createdAt: timestamp(takenAt), expiresAt: timestamp(expiryOf(snapshot)) };
  return { name, sandbox, image, size, ...times };
}

/** One that is out of a token's reach looks like one that does not exist. */
export async function findSnapshot(
  { env, access }: RouteContext,
  name: string,
): Promise<NamedSnapshot> {
  const snapshot = await registryOf(env).findSnapshot(checkPlainName(name, "snapshot"));
  if (!snapshot || !matches(access.pattern, snapshot.sandbox)) {
    throw notFound(`there is no snapshot "${name}"`, "`dunemux snapshot ls` lists them");
  }
  // Without the disposer that the result of an RPC has, which cannot be sent on or stored.
  return Object.fromEntries(Object.entries(snapshot)) as unknown as NamedSnapshot;
}

export async function listSnapshots({ env, access }: RouteContext): Promise<Response> {
  const snapshots = await registryOf(env).listSnapshots(access.pattern);
  return json({ snapshots: snapshots.map(toJson) });
}

export async function saveSnapshot(context: SandboxContext): Promise<Response> {
  const { env, sandbox } = context;
  const name = checkPlainName(field(await readFields(context.request), "name", TEXT), "snapshot");
  const taken = conflict(
    `there is a snapshot "${name}" already`,
    "choose another name, or remove that one first",
  );
  if (await registryOf(env).findSnapshot(name)) {
    throw taken;
  }
  const reply = await sandboxStub(context).snapshot(sandbox);
  if (!reply.ok) {
    return reply;
  }
  const snapshot = { ...(await reply.json<NamedSnapshot>()), name, sandbox };
  if (!(await registryOf(env).addSnapshot(snapshot))) {
    throw taken;
  }
  return json(toJson(snapshot));
}

export async function forgetSnapshot(context: RouteContext, name: string): Promise<Response> {
  await findSnapshot(context, name);
  await registryOf(context.env).forgetSnapshot(name);
  return noContent();
}
