// The deployment's key, and signatures made with it. A signature can be checked with no storage,
// so a stranger's request is turned away before any Durable Object exists.

import { HttpError } from "../http";

/** Tokens and preview names are signed with the key, so a short one could be guessed offline. */
const KEY_MIN_LENGTH = 24;
const SIGNATURE_LENGTH = 32;

const encoder = new TextEncoder();

export function requireKey(configured: string | undefined): string {
  const key = configured?.trim() ?? "";
  if (key.length < KEY_MIN_LENGTH) {
    throw new HttpError(
      501,
      "not_configured",
      `this Worker refuses everything until it has a key of ${KEY_MIN_LENGTH} characters or more`,
      "make one with `openssl rand -hex 32`, and set it: npx wrangler secret put SANDBOX_API_KEY",
    );
  }
  return key;
}

export function unauthorized(): HttpError {
  return new HttpError(401, "unauthorized", "Unauthorized");
}

export function bearerOf(request: Request): string {
  return /^Bearer +(.*)$/i.exec(request.headers.get("Authorization") ?? "")?.[1] ?? "";
}

/** In constant time. Comparing digests keeps the length a secret too. */
export async function isSameSecret(given: string, expected: string): Promise<boolean> {
  const digest = (text: string) => crypto.subtle.digest("SHA-256", encoder.encode(text));
  return crypto.subtle.timingSafeEqual(await digest(given), await digest(expected));
}

export function hex(bytes: ArrayBuffer): string {
  return [...new Uint8Array(bytes)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export async function hmac(key: BufferSource, text: string): Promise<ArrayBuffer> {
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const imported = await crypto.subtle.importKey("raw", key, algorithm, false, ["sign"]);
  return crypto.subtle.sign("HMAC", imported, encoder.encode(text));
}

/** Lower-case hex. A signature made for one purpose is worth nothing for another. */
export async function sign(
  key: string | undefined,
  purpose: string,
  text: string,
  length = SIGNATURE_LENGTH,
): Promise<string> {
  const signature = await hmac(encoder.encode(requireKey(key)), `${purpose}:${text}`);
  return hex(signature).slice(0, length);
}
