// Talking to a dunemux-agent. Whatever runs in the sandbox can control it, so only known headers
// pass, either way.

import { messageOf, HttpError } from "./http";

export const AGENT_PATH = "/usr/local/bin/dunemux-agent";
export const AGENT_PORT = 47823;
export const AGENT_COMMAND = [AGENT_PATH, "--listen", `0.0.0.0:${AGENT_PORT}`];
export const AGENT_CAPABILITIES = [
  "list",
  "names",
  "signal",
  "stream",
  "exec",
  "past",
  "census",
  "ports",
  "fs",
];

/** An agent serves one sandbox, and ignores the id in the path. */
const SANDBOX_URL = "http://agent/v1/sandbox/default";
const REQUEST_HEADERS = ["Content-Type", "Dunemux-Client", "Dunemux-Path", "Upgrade"];
const CONTENT_TYPES = /^(application\/(json|x-ndjson)|text\/(plain|event-stream))\b[\w ;=-]*$/;

const UNUSED_PORTS = [1, 2, 3, 4];
const HEALTH_TIMEOUT_MS = 5000;
const END_NOTICE_MS = 1000;
const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 500;

function agentFailed(cause: string): HttpError {
  return new HttpError(502, "agent_failed", `the sandbox's agent failed: ${cause}`);
}

/** A client's request as the agent is to get it, without a key. `route` includes the query. */
export function requestForAgent(request: Request, route: string): Request {
  const headers = new Headers();
  for (const name of REQUEST_HEADERS) {
    const value = request.headers.get(name);
    if (value !== null) {
      headers.set(name, value);
    }
  }
  const { method, body } = request;
  return new Request(SANDBOX_URL + route, { method, headers, body, redirect: "manual" });
}

/** Nothing that the agent says may run as a page on our origin, or pass for the Worker's own 401. */
function replyForClient(reply: Response): Response {
  if (reply.webSocket) {
    return new Response(null, { status: 101, webSocket: reply.webSocket });
  }
  if (reply.status === 401 || (reply.status >= 300 && reply.status < 400)) {
    void reply.body?.cancel();
    throw agentFailed(`it answered HTTP ${reply.status}`);
  }
  const type = reply.headers.get("Content-Type") ?? "";
  const headers = {
    "Content-Type": CONTENT_TYPES.test(type) ? type : "application/octet-stream",
    "Content-Security-Policy": "sandbox",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store, no-transform",
  };
  return new Response(reply.body, { status: reply.status, headers });
}

/**
 * A port that gives each request a connection of its own. workerd reuses connections to the first
 * four ports that it is asked for, and has no setting for it. If the first reply on such a connection
 * has no body, the next request is delivered and then fails: "connection closed unexpectedly".
 */
export function portOf(container: Container, port: number): Fetcher {
  UNUSED_PORTS.forEach((unused) => container.getTcpPort(unused));
  return container.getTcpPort(port);
}

export class Agent {
  constructor(
    private readonly container: Container,
    private readonly key: string,
  ) {}

  /** Bodies and sockets stream through, and end when `signal` fires. */
  async send(request: Request, signal?: AbortSignal): Promise<Response> {
    const keyed = new Request(request, { signal: signal ?? null, redirect: "manual" });
    keyed.headers.set("Authorization", `Bearer ${this.key}`);
    try {
      return replyForClient(await portOf(this.container, AGENT_PORT).fetch(keyed));
    } catch (error) {
      throw error instanceof HttpError ? error : agentFailed(messageOf(error));
    }
  }

  get(path: string, timeoutMs: number): Promise<Response> {
    return this.send(new Request(`http://agent${path}`), AbortSignal.timeout(timeoutMs));
  }

  async answers(): Promise<boolean> {
    const reply = await this.get("/health", HEALTH_TIMEOUT_MS).catch(() => undefined);
    await reply?.body?.cancel();
    return reply?.ok ?? false;
  }

  /** One of the agent's `fs` routes. */
  getFile(route: string, path: string, timeoutMs: number): Promise<Response> {
    const headers = { "Dunemux-Client": "1", "Dunemux-Path": encodeURI(path) };
    const request = new Request(`${SANDBOX_URL}/fs/${route}`, { headers });
    return this.send(request, AbortSignal.timeout(timeoutMs));
  }

  /** Waits until it answers. `check` throws when there is no more point in that. */
  async awaitAnswer(timeoutMs: number, check: () => void): Promise<void> {
    const answers = () => {
      check();
      return this.answers();
    };
    if (!(await pollUntil(answers, timeoutMs))) {
      throw new Error("its agent did not answer in time");
    }
  }
}

/** False if `condition` did not come true in time. */
export async function pollUntil(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
): Promise<boolean> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = FIRST_PAUSE_MS; !(await condition()); pause *= 1.5) {
    if (Date.now() > deadline) {
      return false;
    }
    await scheduler.wait(Math.min(pause, LONGEST_PAUSE_MS));
  }
  return true;
}

/** Gives a container whose connections have just broken a moment to be reported as ended. */
export async function awaitEnd(container: Container): Promise<void> {
  await pollUntil(() => !container.running, END_NOTICE_MS);
}

export function sandboxStopped(name: string): HttpError {
  return new HttpError(
    409,
    "stopped",
    `sandbox "${name}" is not running`,
    "`dunemux new` starts it",
  );
}

/** What an agent would say to a request from requestForAgent, were the sandbox not stopped. */
export function answerWhileStopped(request: Request, name: string): Response {
  const route = new URL(request.url).pathname.slice(new URL(SANDBOX_URL).pathname.length);
  if (request.method === "GET" && route === "/running") {
    return Response.json({ running: false });
  }
  if (request.method === "GET" && /^\/(terminals|processes)$/.test(route)) {
    return Response.json([]);
  }
  if (/^\/(terminals|processes)\//.test(route)) {
    throw new HttpError(404, "not_found", `sandbox "${name}" has stopped, and its jobs have ended`);
  }
  throw sandboxStopped(name);
}
