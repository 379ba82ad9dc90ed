// Puts an application's sandboxes of @cloudflare/sandbox 0.13-next in dunemux, by speaking its
// bridge's protocol over getSandbox(). Nothing is installed in a sandbox.

import {
  dispatch,
  DURATION,
  field,
  type Fields,
  invalid,
  json,
  noContent,
  notFound,
  readFields,
  HttpError,
  type Routes,
  TEXT,
  TEXTS,
  wantsSocket,
} from "../http";
import { type ApplicationOptions, serveApplication } from "./api";

type Command = readonly [string, ...string[]];

interface Terminal {
  getSnapshot(): Promise<object>;
  interrupt(): Promise<void>;
  terminate(): Promise<void>;
  connect(request: Request, options: object): Promise<Response>;
}

interface Process {
  status(): Promise<object>;
  logs(options: object): Promise<ReadableStream<{ type: string; data?: Uint8Array }>>;
  kill(signal?: number): Promise<void>;
}

/** What is used of getSandbox()'s result. Spelled out, so that this compiles without the package. */
export interface TerminalSandbox {
  isRuntimeActive(): Promise<boolean>;
  createTerminal(options: { command: Command }): Promise<Terminal>;
  getTerminal(id: string): Promise<Terminal | null>;
  listTerminals(): Promise<Terminal[]>;
  exec(command: Command, options: object): Promise<Process>;
  getProcess(id: string): Promise<Process | null>;
  listProcesses(): Promise<object[]>;
  readFile(path: string, options: { encoding: "none" }): Promise<{ content: ReadableStream }>;
  writeFile(path: string, content: string | ReadableStream<Uint8Array>): Promise<unknown>;
}

interface TerminalContext {
  request: Request;
  query: URLSearchParams;
  sandbox: TerminalSandbox;
}

const BODY_LIMIT = 4 << 20;
const SIGTERM = 15;

const COUNT = [
  "a positive whole number",
  (value: unknown): value is number => Number.isInteger(value) && (value as number) > 0,
] as const;
const VARIABLES = [
  "an object of strings",
  (value: unknown): value is Record<string, string> =>
    typeof value === "object" && value !== null && Object.values(value).every(TEXT[1]),
] as const;

function commandOf(fields: Fields): Command {
  const [program, ...words] = field(fields, "argv", TEXTS) ?? [];
  if (!program) {
    throw invalid("argv must be a non-empty array");
  }
  return [program, ...words];
}

function placeOf(fields: Fields): object {
  return { cwd: field(fields, "cwd", TEXT), env: field(fields, "env", VARIABLES) };
}

function sizeOf(fields: Fields): object {
  return { cols: field(fields, "cols", COUNT), rows: field(fields, "rows", COUNT) };
}

function found<Job>(job: Job | null, kind: string): Job {
  if (!job) {
    throw notFound(`${kind} not found`);
  }
  return job;
}

const terminalOf = async ({ sandbox }: TerminalContext, id: string) =>
  found(await sandbox.getTerminal(id), "Terminal");
const processOf = async ({ sandbox }: TerminalContext, id: string) =>
  found(await sandbox.getProcess(id), "Process");

async function createTerminal({ request, sandbox }: TerminalContext): Promise<Response> {
  const fields = await readFields(request, BODY_LIMIT);
  const options = { command: commandOf(fields), ...placeOf(fields), ...sizeOf(fields) };
  return json(await (await sandbox.createTerminal(options)).getSnapshot());
}

async function listTerminals({ sandbox }: TerminalContext): Promise<Response> {
  const terminals = await sandbox.listTerminals();
  return json(await Promise.all(terminals.map((terminal) => terminal.getSnapshot())));
}

async function connect(context: TerminalContext, id: string): Promise<Response> {
  if (!wantsSocket(context.request)) {
    throw invalid("WebSocket upgrade required");
  }
  const numbers = Object.fromEntries(
    [...context.query].map(([name, text]) => [name, Number(text)]),
  );
  const options = { cursor: context.query.get("cursor") ?? undefined, ...sizeOf(numbers) };
  // A request of our own: the SDK passes its headers on to the container, and ours hold the key.
  const upgrade = new Request("http://sandbox", {
    headers: { Upgrade: "websocket", Connection: "Upgrade" },
  });
  return (await terminalOf(context, id)).connect(upgrade, options);
}

async function startProcess({ request, sandbox }: TerminalContext): Promise<Response> {
  const fields = await readFields(request, BODY_LIMIT);
  const options = { ...placeOf(fields), timeout: field(fields, "timeout", DURATION) };
  return json(await (await sandbox.exec(commandOf(fields), options)).status());
}

async function kill(context: TerminalContext, id: string): Promise<Response> {
  const signal = field(await readFields(context.request), "signal", COUNT) ?? SIGTERM;
  await (await processOf(context, id)).kill(signal);
  return noContent();
}

function base64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

async function streamLogs(context: TerminalContext, id: string): Promise<Response> {
  const { query } = context;
  const events = await (
    await processOf(context, id)
  ).logs({
    since: query.get("since") ?? undefined,
    replay: query.get("replay") !== "false",
    follow: query.get("follow") === "true",
  });
  const encoder = new TextEncoder();
  const lines = new TransformStream<{ data?: Uint8Array }, Uint8Array>({
    transform(event, controller) {
      const text = JSON.stringify({ ...event, data: event.data && base64(event.data) });
      controller.enqueue(encoder.encode(`data: ${text}\n\n`));
    },
  });
  const headers = {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-store, no-transform",
  };
  return new Response(events.pipeThrough(lines), { headers });
}

function workspacePath(encoded: string): string {
  const path = decodeURIComponent(encoded);
  if (!path.startsWith("/workspace/") || path.split("/").includes("..")) {
    throw new HttpError(
      403,
      "invalid_request",
      "path must resolve to a location within /workspace",
    );
  }
  return path;
}

async function download({ sandbox }: TerminalContext, path: string): Promise<Response> {
  const { content } = await sandbox.readFile(workspacePath(path), { encoding: "none" });
  const headers = {
    "Content-Type": "application/octet-stream",
    "Cache-Control": "no-store, no-transform",
  };
  return new Response(content, { headers });
}

async function upload({ request, sandbox }: TerminalContext, path: string): Promise<Response> {
  await sandbox.writeFile(workspacePath(path), request.body ?? "");
  return json({ ok: true });
}

const ROUTES: Routes<TerminalContext> = [
  ["GET /running", async ({ sandbox }) => json({ running: await sandbox.isRuntimeActive() })],
  ["POST /terminals", createTerminal],
  ["GET /terminals", listTerminals],
  [
    "GET /terminals/([^/]+)",
    async (context, id) => json(await (await terminalOf(context, id)).getSnapshot()),
  ],
  ["GET /terminals/([^/]+)/connect", connect],
  [
    "POST /terminals/([^/]+)/interrupt",
    async (context, id) => (await terminalOf(context, id)).interrupt().then(noContent),
  ],
  [
    "POST /terminals/([^/]+)/terminate",
    async (context, id) => (await terminalOf(context, id)).terminate().then(noContent),
  ],
  ["POST /processes", startProcess],
  ["GET /processes", async ({ sandbox }) => json(await sandbox.listProcesses())],
  [
    "GET /processes/([^/]+)",
    async (context, id) => json(await (await processOf(context, id)).status()),
  ],
  ["GET /processes/([^/]+)/logs", streamLogs],
  ["POST /processes/([^/]+)/kill", kill],
  ["GET /file(/.+)", download],
  ["PUT /file(/.+)", upload],
];

/** For the Worker's `fetch`. Undefined for a request that is not dunemux's. */
export function serveTerminals(
  request: Request,
  options: ApplicationOptions<TerminalSandbox>,
): Promise<Response> | undefined {
  const query = new URL(request.url).searchParams;
  return serveApplication(request, options, {
    capabilities: ["list"],
    isRunning: (sandbox) => sandbox.isRuntimeActive(),
    serve: (sandbox, _name, route) =>
      dispatch(ROUTES, { request, query, sandbox }, request.method, route),
  });
}
