// What the handler of an API route is given.

import type { Access } from "../access/tokens";
import type { Env } from "../env";

export interface RouteContext {
  request: Request;
  url: URL;
  env: Env;
  access: Access;
}

/** For a request about one sandbox, which the caller is allowed to reach. */
export interface SandboxContext extends RouteContext {
  sandbox: string;
}

export function sandboxStub({ env, sandbox }: SandboxContext) {
  return env.SANDBOX.getByName(sandbox);
}

export function tokenOf({
  access: { token },
}: RouteContext): { id: string; expiresAt: number } | undefined {
  return token && { id: token.id, expiresAt: token.expiresAt };
}
