// Issuing, listing and revoking tokens, and the links that are tokens for one session.

import { readGrant } from "../access/grants";
import { unauthorized } from "../access/keys";
import { forbidden, secretOf, type Token } from "../access/tokens";
import { requestForAgent } from "../agent";
import { type Env, registryOf } from "../env";
import {
  DURATION,
  field,
  type Fields,
  FLAG,
  json,
  noContent,
  notFound,
  readFields,
  TEXT,
  timestamp,
} from "../http";
import { checkPattern, randomId } from "../names";
import { sendToSandbox } from "../sandbox/routing";
import type { RouteContext, SandboxContext } from "./context";

const DAY_MS = 24 * 60 * 60 * 1000;
const TOKEN_LIFE_MS = 30 * DAY_MS;
const LINK_LIFE_MS = DAY_MS;
const ID_LENGTH = 12;
const SESSION_NAME_LIMIT = 63;
/** A session's description holds its command, which may be long. */
const SESSION_LIMIT = 4 << 20;
/** Of a link to an agent that cannot tell the moment. Such a link gets no history at all. */
export const UNKNOWN_START = { position: Number.MAX_SAFE_INTEGER };

function toJson({
  id,
  pattern,
  session,
  start,
  write,
  grant,
  createdAt,
  expiresAt,
}: Token): object {
  const times = { createdAt: timestamp(createdAt), expiresAt: timestamp(expiresAt) };
  return {
    id,
    pattern,
    session: session?.name,
    history: session && !start,
    write,
    ...grant,
    ...times,
  };
}

function newToken(fields: Fields, pattern: string, defaultLife: number): Token {
  return {
    id: randomId(ID_LENGTH),
    pattern,
    write: field(fields, "write", FLAG) ?? false,
    createdAt: Date.now(),
    expiresAt: Date.now() + (field(fields, "expiresIn", DURATION) ?? defaultLife),
  };
}

async function issue(env: Env, token: Token): Promise<Response> {
  if (!(await registryOf(env).addToken(token))) {
    throw unauthorized();
  }
  return json({ ...toJson(token), token: await secretOf(env, token.id, token.expiresAt) });
}

export async function createToken({ request, env, access }: RouteContext): Promise<Response> {
  if (access.token) {
    throw forbidden("only the Worker's key can create tokens");
  }
  const fields = await readFields(request);
  const token = newToken(fields, checkPattern(field(fields, "pattern", TEXT)), TOKEN_LIFE_MS);
  return issue(env, { ...token, grant: readGrant(fields, token.write) });
}

function askAgent(env: Env, sandbox: string, route: string, body?: object): Promise<Response> {
  const asking = new Request("http://worker", {
    headers: { "Dunemux-Client": "1", "Content-Type": "application/json" },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  return sendToSandbox(env, requestForAgent(asking, route), { sandbox });
}

async function findStart(env: Env, link: Token, id: string): Promise<typeof UNKNOWN_START> {
  const lifetime = Math.ceil(link.expiresAt - link.createdAt);
  const reply = await askAgent(env, link.pattern, `/terminals/${id}/now`, { lifetime });
  if (!reply.ok) {
    void reply.body?.cancel();
    return UNKNOWN_START;
  }
  const { position } = await readFields(reply);
  return typeof position === "number" ? { position } : UNKNOWN_START;
}

/** The session's name, or else the error reply that says why there is none. Wakes nothing. */
export async function findSession(
  env: Env,
  sandbox: string,
  id: string,
): Promise<string | Response> {
  const reply = await askAgent(env, sandbox, `/terminals/${id}`);
  if (!reply.ok) {
    return reply;
  }
  const { name } = await readFields(reply, SESSION_LIMIT);
  return typeof name === "string" ? name.slice(0, SESSION_NAME_LIMIT) : "";
}

export async function createLink(context: SandboxContext, id: string): Promise<Response> {
  const { env, sandbox, access } = context;
  const fields = await readFields(context.request);
  const token = newToken(fields, sandbox, LINK_LIFE_MS);
  const name = await findSession(env, sandbox, id);
  if (name instanceof Response) {
    return name;
  }
  token.session = { id, name };
  if (!field(fields, "history", FLAG)) {
    token.start = await findStart(env, token, id);
  }
  if (access.token) {
    token.parent = access.token.id;
    token.expiresAt = Math.min(token.expiresAt, access.token.expiresAt);
  }
  return issue(env, token);
}

async function visibleTokens({ env, access }: RouteContext): Promise<Token[]> {
  const tokens: Token[] = await registryOf(env).listTokens();
  return tokens.filter((token) => !access.token || token.parent === access.token.id);
}

export async function listTokens(context: RouteContext): Promise<Response> {
  return json({ tokens: (await visibleTokens(context)).map(toJson) });
}

export async function revokeToken(context: RouteContext, id: string): Promise<Response> {
  const { env } = context;
  if (!(await visibleTokens(context)).some((token) => token.id === id)) {
    throw notFound("there is no such token", "`dunemux token ls` lists them");
  }
  const uses = await registryOf(env).revokeToken(id);
  await Promise.all(uses.map(({ token, sandbox }) => env.SANDBOX.getByName(sandbox).revoke(token)));
  await registryOf(env).forgetToken(id);
  return noContent();
}
