// A sandbox's buckets. These routes are not under /sandbox/ID: a Worker from before them passes on
// to the sandbox whatever it does not know there, and a request holds the keys.

import { forbidden, requireReach } from "../access/tokens";
import { readMount } from "../buckets/mount";
import { checkAccess } from "../buckets/s3";
import { readFields } from "../http";
import type { RouteContext } from "./context";

/** A mount is a way out to any URL, which no token's grant allows. */
function requireWorkersKey({ access }: RouteContext): void {
  if (access.token) {
    throw forbidden("a token cannot mount or unmount a bucket");
  }
}

export function listMounts({ env, access }: RouteContext, name: string): Promise<Response> {
  requireReach(access, name);
  return env.SANDBOX.getByName(name).mounts(name);
}

export async function mount(context: RouteContext, name: string): Promise<Response> {
  requireWorkersKey(context);
  const wanted = readMount(await readFields(context.request));
  await checkAccess(wanted);
  return context.env.SANDBOX.getByName(name).mount(name, wanted);
}

export function unmount(context: RouteContext, name: string): Promise<Response> {
  requireWorkersKey(context);
  const path = context.url.searchParams.get("path") ?? "";
  return context.env.SANDBOX.getByName(name).unmount(name, path);
}
