// What the handler of an API route is given.

import type { Access } from "../access/tokens";
import type { Env } from "../env";

export interface Call {
  request: Request;
  url: URL;
  env: Env;
  access: Access;
}

/** A call on a sandbox that its access reaches. */
export interface SandboxCall extends Call {
  sandbox: string;
}

export function objectOf({ env, sandbox }: SandboxCall) {
  return env.SANDBOX.getByName(sandbox);
}

export function tokenOf({
  access: { token },
}: Call): { id: string; expiresAt: number } | undefined {
  return token && { id: token.id, expiresAt: token.expiresAt };
}
