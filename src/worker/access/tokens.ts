// Who is asking, and what they may do.

import { type Env, registryOf } from "../env";
import { HttpError } from "../http";
import { matches } from "../names";
import type { Grant } from "./grants";
import { isSameSecret, requireKey, sign, unauthorized } from "./keys";

export const TOKEN_PREFIX = "dmx_";

export interface Token {
  id: string;
  pattern: string;
  write: boolean;
  /** Of a token that can create sandboxes: one that writes, and is not a link. */
  grant?: Grant | undefined;
  createdAt: number;
  expiresAt: number;
  /** A link opens this session of the sandbox `pattern`, and nothing else. */
  session?: { id: string; name: string };
  /** Where a link begins, as the agent's `/now` gave it. One without shows all history. */
  start?: { position: number };
  /** The token that made this link. */
  parent?: string;
}

/** What a request may do. `token` is absent if it came with the Worker's key. */
export interface Access {
  pattern: string;
  write: boolean;
  token?: Token;
}

/** What its holder presents. It is never stored, since it can be derived. */
export async function secretOf(env: Env, id: string, expiresAt: number): Promise<string> {
  const claim = `${id}_${expiresAt.toString(36)}`;
  return `${TOKEN_PREFIX}${claim}_${await sign(env.SANDBOX_API_KEY, "token", claim)}`;
}

/** Asks the registry only about a token that we signed, and that has not expired. */
export async function checkToken(
  env: Env,
  secret: string,
  sandbox?: string,
): Promise<Token | "unauthorized" | "expired" | "revoked"> {
  const [, id = "", expiry = ""] = secret.split("_");
  const expiresAt = parseInt(expiry, 36);
  if (!(await isSameSecret(secret, await secretOf(env, id, expiresAt)))) {
    return "unauthorized";
  }
  return expiresAt > Date.now()
    ? ((await registryOf(env).useToken(id, sandbox)) ?? "revoked")
    : "expired";
}

/** `sandbox` is the one that the request names, if any. A share link's token is refused. */
export async function authenticate(env: Env, secret: string, sandbox?: string): Promise<Access> {
  if (await isSameSecret(secret, requireKey(env.SANDBOX_API_KEY))) {
    return { pattern: "*", write: true };
  }
  const token = await checkToken(env, secret, sandbox);
  if (typeof token === "string" || token.session) {
    throw unauthorized();
  }
  return { pattern: token.pattern, write: token.write, token };
}

export function forbidden(message: string): HttpError {
  return new HttpError(403, "forbidden", message, "ask whoever holds the Worker's key for another");
}

export function requireReach(access: Access, sandbox: string): void {
  if (!matches(access.pattern, sandbox)) {
    throw forbidden(`this token is only for the sandboxes "${access.pattern}"`);
  }
}

export function requireWrite(access: Access): void {
  if (!access.write) {
    throw forbidden("this token is read-only");
  }
}
