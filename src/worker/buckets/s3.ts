// Requests to a mount's S3 server, signed with AWS Signature Version 4.

import { hex, hmac } from "../access/keys";
import { HttpError, messageOf, readText } from "../http";
import type { Mount } from "./mount";

const CHECK_TIMEOUT_MS = 20_000;
const ERROR_LIMIT = 64 * 1024;
const UNSIGNED = "UNSIGNED-PAYLOAD";

export interface S3Request {
  method: string;
  /** Not encoded. "" is the bucket itself. */
  key: string;
  query: URLSearchParams;
  /** With names in lower case. */
  headers?: Record<string, string>;
  body?: ReadableStream | null;
  signal?: AbortSignal;
}

const encoder = new TextEncoder();

function escape(text: string): string {
  const percent = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(text).replace(/[!'()*]/g, percent);
}

export function escapePath(path: string): string {
  return path.split("/").map(escape).join("/");
}

export async function sendSigned(mount: Mount, request: S3Request): Promise<Response> {
  const { method, key, body = null, signal = null } = request;
  const server = mount.url ?? `https://s3.${mount.region}.amazonaws.com`;
  const url = new URL(`${server}/${mount.bucket}${key && "/"}${escapePath(key)}`);
  request.query.sort();
  url.search = [...request.query].map((pair) => pair.map(escape).join("=")).join("&");

  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const headers = { ...request.headers, "x-amz-date": time, "x-amz-content-sha256": UNSIGNED };
  const signed = Object.entries({ ...headers, host: url.host })
    .filter(([name]) => name !== "range")
    .sort(([left], [right]) => (left < right ? -1 : 1));
  const names = signed.map(([name]) => name).join(";");
  const lines = signed.map(([name, value]) => `${name}:${value.replace(/ +/g, " ")}\n`).join("");
  const canonical = [method, url.pathname, url.search.slice(1), lines, names, UNSIGNED].join("\n");
  const digest = hex(await crypto.subtle.digest("SHA-256", encoder.encode(canonical)));
  const scope = [time.slice(0, 8), mount.region, "s3", "aws4_request"];
  let secret: BufferSource = encoder.encode(`AWS4${mount.secretAccessKey}`);
  for (const part of scope) {
    secret = await hmac(secret, part);
  }
  const signature = await hmac(secret, `AWS4-HMAC-SHA256\n${time}\n${scope.join("/")}\n${digest}`);
  const authorization =
    `AWS4-HMAC-SHA256 Credential=${mount.accessKeyId}/${scope.join("/")}, ` +
    `SignedHeaders=${names}, Signature=${hex(signature)}`;
  const all = { ...headers, authorization, "accept-encoding": "identity" };
  return fetch(url, { method, headers: all, body, signal, redirect: "manual" });
}

/** Such as "NoSuchKey". The rest of an error's body may repeat the key's id. */
export async function errorCodeOf(reply: Response): Promise<string> {
  const text = await readText(reply.body, ERROR_LIMIT).catch(() => "");
  return /<Code>(\w{1,64})<\/Code>/.exec(text)?.[1] ?? `HTTP${reply.status}`;
}

/** Throws unless the keys can list it. It also finds the mount's `region`. */
export async function checkAccess(mount: Mount): Promise<void> {
  const failure = (cause: string, advice?: string) =>
    new HttpError(502, "mount_failed", cause, advice);
  const prefix = mount.prefix && `${mount.prefix.slice(1)}/`;
  const list = () =>
    sendSigned(mount, {
      method: "GET",
      key: "",
      query: new URLSearchParams({ "max-keys": "1", prefix }),
      signal: AbortSignal.timeout(CHECK_TIMEOUT_MS),
    }).catch((error: unknown) => {
      throw failure(`cannot reach bucket "${mount.bucket}": ${messageOf(error)}`, "check --url");
    });
  let reply = await list();
  const region = reply.headers.get("x-amz-bucket-region") ?? "";
  if (!reply.ok && region !== mount.region && /^[a-z0-9-]+$/.test(region)) {
    await reply.body?.cancel();
    mount.region = region;
    reply = await list();
  }
  if (reply.ok) {
    return reply.body?.cancel();
  }
  const code = await errorCodeOf(reply);
  if (reply.status === 404) {
    throw failure(`there is no bucket "${mount.bucket}"`, "check its name, and --url");
  }
  if (reply.status === 401 || reply.status === 403) {
    const cause = `the keys for bucket "${mount.bucket}" were refused (${code})`;
    throw failure(cause, "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  }
  throw failure(`cannot list bucket "${mount.bucket}": ${code}`);
}
