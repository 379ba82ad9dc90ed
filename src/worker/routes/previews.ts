// A sandbox's port at a host name of its own. No name is ever used twice, so no two sandboxes share
// an origin, not even one after the other.

import { isSameSecret, requireKey, sign } from "../access/keys";
import { TOKEN_PREFIX } from "../access/tokens";
import { AGENT_PORT } from "../agent";
import { type Env, registryOf } from "../env";
import {
  field,
  FLAG,
  invalid,
  json,
  noContent,
  noRoute,
  readFields,
  HttpError,
  TEXT,
} from "../http";
import { randomId } from "../names";
import { noSuchSandbox } from "../sandbox/lifecycle";
import { sendToSandbox } from "../sandbox/routing";
import type { Preview } from "../sandbox/sandbox";
import { sandboxStub, type SandboxContext, tokenOf } from "./context";

/** A label is NAME-RANDOM and a signature, which also says whether it is public. */
const NAME = /^[a-z0-9]([a-z0-9-]{0,28}[a-z0-9])?$/;
const RANDOM_LENGTH = 10;
const SIGNATURE_LENGTH = 14;
const LABEL = new RegExp(`^[a-z0-9-]+-[a-z2-7]{${RANDOM_LENGTH}}[0-9a-f]{${SIGNATURE_LENGTH}}$`);

const KEY_PARAMETER = "dunemux_key";
const KEY_HEADER = "Dunemux-Preview-Key";
const KEY_COOKIE = "__Host-dunemux";
/** Ours, and that of Cloudflare Access if it guards the whole Worker. */
const WITHHELD_COOKIES = [KEY_COOKIE, "CF_Authorization"];

/** A cache of the registry's answers. It cannot go stale: no label is given to two sandboxes. */
const sandboxOfLabel = new Map<string, string>();
const CACHE_LIMIT = 1000;

function domainOf(env: Env): string {
  return (env.PREVIEW_DOMAIN ?? "").toLowerCase().replace(/^\*?\./, "");
}

async function makeLabel(env: Env, stem: string, isPublic: boolean): Promise<string> {
  const purpose = isPublic ? "public preview" : "private preview";
  return stem + (await sign(env.SANDBOX_API_KEY, purpose, stem, SIGNATURE_LENGTH));
}

function keyOf(env: Env, label: string): Promise<string> {
  return sign(env.SANDBOX_API_KEY, "preview key", label);
}

async function toJson({ env, access }: SandboxContext, preview: Preview): Promise<object> {
  const { port, name, label } = preview;
  const key = preview.public || !access.write ? "" : `?${KEY_PARAMETER}=${await keyOf(env, label)}`;
  return { port, public: preview.public, name, url: `https://${label}.${domainOf(env)}/${key}` };
}

function parsePort(text: string): number {
  const port = /^\d{1,5}$/.test(text) ? Number(text) : 0;
  if (port < 1 || port > 65535 || port === AGENT_PORT) {
    throw invalid(`a port is from 1 to 65535, and not the agent's own ${AGENT_PORT}`);
  }
  return port;
}

export async function expose(context: SandboxContext, portText: string): Promise<Response> {
  const port = parsePort(portText);
  if (!domainOf(context.env)) {
    throw new HttpError(
      501,
      "unsupported",
      "this Worker has no PREVIEW_DOMAIN, and a preview needs a wildcard domain to itself",
      "`dunemux forward` reaches the port from this machine",
    );
  }
  const fields = await readFields(context.request);
  const [name, isPublic = false] = [field(fields, "name", TEXT), field(fields, "public", FLAG)];
  if (name !== undefined && !NAME.test(name)) {
    throw invalid("that is not a name for a preview", "use up to 30 of a-z, 0-9 and -");
  }
  const label = await makeLabel(
    context.env,
    `${name ?? port}-${randomId(RANDOM_LENGTH)}`,
    isPublic,
  );
  const wanted = { port, public: isPublic, name, label, token: tokenOf(context) };
  const preview = await sandboxStub(context).expose(wanted);
  if (!preview) {
    throw noSuchSandbox(context.sandbox);
  }
  return json(await toJson(context, preview));
}

export async function listPreviews(context: SandboxContext): Promise<Response> {
  const previews = await sandboxStub(context).previews();
  if (!previews) {
    throw noSuchSandbox(context.sandbox);
  }
  return json({ previews: await Promise.all(previews.map((each) => toJson(context, each))) });
}

export async function unexpose(context: SandboxContext, port: string): Promise<Response> {
  await sandboxStub(context).unexpose(parsePort(port));
  return noContent();
}

/** The label of a URL that has the form of a preview's, genuine or not. */
export function previewLabel(url: URL, env: Env): string | undefined {
  const [label = "", ...domain] = url.hostname.replace(/\.$/, "").split(".");
  return domain.length > 0 && domain.join(".") === domainOf(env) && LABEL.test(label)
    ? label
    : undefined;
}

function cookiesOf(request: Request): string[] {
  return (request.headers.get("Cookie") ?? "").split(/\s*;\s*/).filter(Boolean);
}

/** All previews share a site, so SameSite lets one preview's page send another's cookie. */
function isFromAnotherPage(request: Request, url: URL): boolean {
  const header = (name: string) => request.headers.get(name);
  const opensTab = request.method === "GET" && header("Sec-Fetch-Dest") === "document";
  const foreignSite = ["same-site", "cross-site"].includes(header("Sec-Fetch-Site") ?? "");
  const origin = header("Origin");
  return (foreignSite && !opensTab) || (origin !== null && URL.parse(origin)?.host !== url.host);
}

/** Undefined if the visitor may go on. A key in the URL is traded for an HttpOnly cookie. */
async function guard(request: Request, key: string): Promise<Response | undefined> {
  const url = new URL(request.url);
  if (await isSameSecret(url.searchParams.get(KEY_PARAMETER) ?? "", key)) {
    url.searchParams.delete(KEY_PARAMETER);
    const cookie = `${KEY_COOKIE}=${key}; Path=/; Secure; HttpOnly; SameSite=Lax`;
    const headers = { Location: url.href, "Set-Cookie": cookie, "Cache-Control": "no-store" };
    return new Response(null, { status: 302, headers });
  }
  const cookie = cookiesOf(request).find((each) => each.startsWith(`${KEY_COOKIE}=`));
  const remembered = isFromAnotherPage(request, url) ? "" : cookie?.slice(KEY_COOKIE.length + 1);
  if (await isSameSecret(request.headers.get(KEY_HEADER) ?? remembered ?? "", key)) {
    return undefined;
  }
  const text = "This preview is private. Open the whole link that `dunemux expose` printed.\n";
  return new Response(text, { status: 401 });
}

/** Whatever a visitor sends along by habit or mistake, the sandbox gets no key of ours. */
function withoutSecrets(request: Request, env: Env): Request {
  const key = requireKey(env.SANDBOX_API_KEY);
  const cookies = cookiesOf(request).filter(
    (each) => !WITHHELD_COOKIES.includes(each.split("=")[0] ?? ""),
  );
  const onward = new Request(request);
  onward.headers.set("Cookie", cookies.join("; "));
  for (const [name, value] of [...onward.headers]) {
    const ours = name === KEY_HEADER.toLowerCase() || name.startsWith("cf-access-");
    const holdsKey = value.includes(key) || value.includes(`Bearer ${TOKEN_PREFIX}`);
    if (ours || holdsKey || (name === "cookie" && !value)) {
      onward.headers.delete(name);
    }
  }
  return onward;
}

/** A cookie for the whole domain would reach every other preview. */
function withOwnCookiesOnly(reply: Response): Response {
  const cookies = reply.headers.getSetCookie();
  if (cookies.length === 0) {
    return reply;
  }
  const onward = new Response(reply.body, reply);
  onward.headers.delete("Set-Cookie");
  for (const cookie of cookies.filter((each) => !each.includes(KEY_COOKIE))) {
    onward.headers.append("Set-Cookie", cookie.replace(/;\s*domain\s*=[^;]*/gi, ""));
  }
  return onward;
}

async function findSandbox(env: Env, label: string): Promise<string | undefined> {
  const sandbox = sandboxOfLabel.get(label) ?? (await registryOf(env).findPreview(label));
  if (sandboxOfLabel.size >= CACHE_LIMIT) {
    sandboxOfLabel.clear();
  }
  if (sandbox) {
    sandboxOfLabel.set(label, sandbox);
  }
  return sandbox;
}

export async function servePreview(request: Request, env: Env, label: string): Promise<Response> {
  const stem = label.slice(0, -SIGNATURE_LENGTH);
  const isSignedAs = async (isPublic: boolean) =>
    isSameSecret(label, await makeLabel(env, stem, isPublic));
  if (!(await isSignedAs(true))) {
    const failure = (await isSignedAs(false))
      ? await guard(request, await keyOf(env, label))
      : noRoute();
    if (failure) {
      return failure;
    }
  }
  const sandbox = await findSandbox(env, label);
  if (!sandbox) {
    return noRoute();
  }
  return withOwnCookiesOnly(
    await sendToSandbox(env, withoutSecrets(request, env), { sandbox, preview: label }),
  );
}
