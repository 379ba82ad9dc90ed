// Where s3fs in a sandbox sends its requests, with no keys. Any program there can do the same, so
// each request is checked against its mount, and made anew from the parts that are known.

import type { Mount } from "./mount";
import { errorCodeOf, escapePath, sendSigned } from "./s3";

/** A request's path is /LABEL/BUCKET[/KEY]. */
export const GATEWAY_HOST = "buckets.dunemux.internal";

const LIST_PARAMETER = /^(prefix|delimiter|marker|max-keys|list-type|continuation-token)$/;
const UPLOAD_PARAMETER = /^(uploads|uploadId|partNumber)$/;
const PASSED_HEADER =
  /^(range|content-(type|md5)|x-amz-(meta-.+|metadata-directive|copy-source-range))$/;
const COPY_SOURCE = "x-amz-copy-source";

function s3Error(status: number, code: string): Response {
  const headers = { "content-type": "application/xml" };
  return new Response(`<Error><Code>${code}</Code></Error>`, { status, headers });
}

/** The key in an encoded /BUCKET[/KEY]; undefined unless that is the mount's bucket, or within it. */
function keyIn(mount: Mount, encoded: string): string | undefined {
  try {
    const [, bucket, ...parts] = decodeURIComponent(encoded).split("/");
    const key = parts.join("/");
    const within = key === "" || `/${key}`.startsWith(`${mount.prefix}/`);
    const climbs = parts.some((part) => part === "." || part === "..");
    return bucket === mount.bucket && within && !climbs ? key : undefined;
  } catch {
    return undefined;
  }
}

/** Narrows a listing to the mount's prefix. False if the request is not allowed. */
function confine(mount: Mount, method: string, key: string, query: URLSearchParams): boolean {
  const names = [...query.keys()];
  if (key === "") {
    const asked = query.get("prefix") ?? "";
    const within = `/${asked}`.startsWith(`${mount.prefix}/`) && !/(^|\/)\.\.(\/|$)/.test(asked);
    query.set("prefix", within ? asked : mount.prefix && `${mount.prefix.slice(1)}/`);
    return method === "GET" && names.every((name) => LIST_PARAMETER.test(name));
  }
  const methods = mount.readOnly ? ["GET", "HEAD"] : ["GET", "HEAD", "PUT", "POST", "DELETE"];
  return methods.includes(method) && names.every((name) => UPLOAD_PARAMETER.test(name));
}

export async function serveBucket(
  request: Request,
  findMount: (label: string) => Promise<Mount | undefined>,
): Promise<Response> {
  const { method } = request;
  const body = method === "PUT" || method === "POST" ? request.body : null;
  const { pathname, searchParams: query } = new URL(request.url);
  const [, label = "", rest = ""] = /^\/([^/]+)(.*)/.exec(pathname) ?? [];
  const mount = await findMount(label);
  const key = mount && keyIn(mount, rest);
  if (!mount || key === undefined || !confine(mount, method, key, query)) {
    return s3Error(403, "AccessDenied");
  }
  const passed = [...request.headers].filter(([name]) => PASSED_HEADER.test(name));
  const headers = Object.fromEntries(passed);
  const source = request.headers.get(COPY_SOURCE);
  if (source !== null) {
    const from = keyIn(mount, source.replace(/^\/?/, "/"));
    if (!from) {
      return s3Error(403, "AccessDenied");
    }
    headers[COPY_SOURCE] = escapePath(`/${mount.bucket}/${from}`);
  }
  const reply = await sendSigned(mount, { method, key, query, headers, body });
  return reply.ok ? reply : s3Error(Math.max(reply.status, 400), await errorCodeOf(reply));
}
