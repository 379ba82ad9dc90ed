// What a share link opens: the viewer's files, and one session's stream.

import { bearerOf, unauthorized } from "../access/keys";
import { checkToken, type Token } from "../access/tokens";
import { requestForAgent } from "../agent";
import type { Env } from "../env";
import { dispatch, invalid, json, HttpError, type Routes, wantsSocket } from "../http";
import { sendToSandbox } from "../sandbox/routing";
import { keepParameters } from "./forward";
import { findSession, UNKNOWN_START } from "./tokens";

const SUBPROTOCOL = "dunemux";
const CLIENT_ID_LIMIT = 40;

const CONTENT_TYPES: Record<string, string> = {
  html: "text/html; charset=utf-8",
  css: "text/css; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  svg: "image/svg+xml",
};

const PAGE_HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-cache",
};

interface ShareContext {
  request: Request;
  env: Env;
}

type Link = Token & Required<Pick<Token, "session">>;

/** A page cannot set a socket's headers, so it offers its token as a subprotocol. */
function subprotocolsOf(request: Request): string[] {
  return (request.headers.get("Sec-WebSocket-Protocol") ?? "").split(/\s*,\s*/);
}

async function findLink({ request, env }: ShareContext): Promise<Link> {
  const offered = subprotocolsOf(request).find((protocol) => protocol.startsWith("token."));
  const token = await checkToken(env, offered?.slice("token.".length) ?? bearerOf(request));
  if (typeof token === "string") {
    throw new HttpError(401, token, "Unauthorized");
  }
  if (!token.session) {
    throw unauthorized();
  }
  return { ...token, session: token.session };
}

/** A viewer is told nothing of the sandbox, not even its name. */
function explain(reply: Response): HttpError {
  void reply.body?.cancel();
  return reply.status === 404
    ? new HttpError(410, "gone", "the session has ended")
    : new HttpError(502, "agent_failed", "the session cannot be reached");
}

async function serveFile(
  { env }: ShareContext,
  name = "index",
  extension = "html",
): Promise<Response> {
  const file = await env.ASSETS.fetch(`http://assets/${name}.${extension}`);
  if (!file.ok) {
    const text =
      "Not found. If this Worker has no browser viewer, open the link with: dunemux attach";
    return new Response(text, { status: 404, headers: PAGE_HEADERS });
  }
  const headers = { ...PAGE_HEADERS, "Content-Type": CONTENT_TYPES[extension] ?? "" };
  return new Response(file.body, { headers });
}

async function describeSession(context: ShareContext): Promise<Response> {
  const { pattern, session, write, expiresAt } = await findLink(context);
  const name = await findSession(context.env, pattern, session.id);
  if (name instanceof Response) {
    throw explain(name);
  }
  return json({ name, write, expiresIn: expiresAt - Date.now() });
}

async function openSocket(context: ShareContext): Promise<Response> {
  const { request, env } = context;
  const { id, expiresAt, pattern, session, start, write } = await findLink(context);
  if (!wantsSocket(request)) {
    throw invalid("WebSocket upgrade required");
  }
  const url = new URL(request.url);
  // Under the link's id, so that a viewer cannot take over another client's connection.
  const client = url.searchParams.get("client")?.slice(0, CLIENT_ID_LIMIT);
  const screenOnly = start?.position === UNKNOWN_START.position;
  const query = keepParameters(url, screenOnly ? [] : ["position", "history"], {
    ...(start && { start: String(start.position) }),
    ...(screenOnly && { history: "0" }),
    stream: "1",
    viewer: "1",
    ...(write ? client && { client: id + client } : { readonly: "1" }),
  });
  const onward = requestForAgent(request, `/terminals/${session.id}/connect${query}`);
  const restriction = write ? "type" : "watch";
  const reply = await sendToSandbox(env, onward, {
    sandbox: pattern,
    token: { id, expiresAt },
    restriction,
  });
  if (!reply.webSocket) {
    throw explain(reply);
  }
  const agreed = subprotocolsOf(request).includes(SUBPROTOCOL);
  const headers = agreed ? { "Sec-WebSocket-Protocol": SUBPROTOCOL } : {};
  return new Response(null, { status: 101, webSocket: reply.webSocket, headers });
}

/** A browser carries the part after # along, and the page explains if there is none. */
async function redirectToPage(): Promise<Response> {
  return new Response(null, { status: 302, headers: { Location: "/share/" } });
}

const ROUTES: Routes<ShareContext> = [
  ["GET /(?:share)?", redirectToPage],
  ["GET /share/session", describeSession],
  ["GET /share/socket", openSocket],
  ["GET /share/", serveFile],
  [`GET /share/([\\w-]+)\\.(${Object.keys(CONTENT_TYPES).join("|")})`, serveFile],
];

export function serveShare(request: Request, env: Env): Promise<Response> {
  return dispatch(ROUTES, { request, env }, request.method, new URL(request.url).pathname);
}
