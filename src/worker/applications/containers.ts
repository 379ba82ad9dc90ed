// Puts the containers of an application's own Durable Objects (Sandbox SDK 1.0) in dunemux. Their
// image needs dunemux-agent, which is started on first use. Nothing here starts a container.

import {
  Agent,
  AGENT_CAPABILITIES,
  AGENT_COMMAND,
  answerWhileStopped,
  awaitEnd,
  requestForAgent,
} from "../agent";
import { respond, messageOf, readFields, readText, HttpError } from "../http";
import { randomId } from "../names";
import { restrict } from "../sandbox/filter";
import { type ApplicationOptions, requireBearer, serveApplication } from "./api";

const NAME_HEADER = "Dunemux-Sandbox";
const KEY_IN_STORAGE = "dunemux:agent-key";
const AGENT_KEY_LENGTH = 52;
const START_TIMEOUT_MS = 30_000;
const ENVIRONMENT_LIMIT = 1 << 20;

type Variables = Record<string, string>;

export interface ContainerOptions {
  /** For every shell and process, beside those of the container's main process. */
  env?: Variables;
}

interface Stub {
  fetch(request: Request): Promise<Response>;
}

/** For the Worker's `fetch`. Undefined for a request that is not dunemux's. */
export function serveContainers(
  request: Request,
  options: ApplicationOptions<Stub>,
): Promise<Response> | undefined {
  const send = (stub: Stub, name: string, onward: Request) => {
    onward.headers.set(NAME_HEADER, name);
    onward.headers.set("Authorization", request.headers.get("Authorization") ?? "");
    return stub.fetch(onward);
  };
  return serveApplication(request, options, {
    capabilities: AGENT_CAPABILITIES,
    isRunning: async (stub, name) => {
      const reply = await send(stub, name, requestForAgent(new Request(request.url), "/running"));
      return (await readFields(reply)).running === true;
    },
    serve: (stub, name, route) =>
      send(stub, name, requestForAgent(request, route + new URL(request.url).search)),
  });
}

/** So that requests that come together start one agent. */
const starting = new WeakMap<DurableObjectState, Promise<void>>();

/** Those of the image and of `start()`, which `exec()` does not inherit. */
async function mainProcessVariables(container: Container): Promise<Variables> {
  const process = await container.exec(["cat", "/proc/1/environ"], { stderr: "ignore" });
  const text = await readText(process.stdout, ENVIRONMENT_LIMIT);
  const assignments = [...text.matchAll(/(?<=^|\0)([^=\0]+)=([^\0]*)/g)];
  return Object.fromEntries(assignments.map(([, name, value]) => [name, value]));
}

async function ensureStarted(
  container: Container,
  agent: Agent,
  variables: Variables,
): Promise<void> {
  if (await agent.answers()) {
    return;
  }
  try {
    const env = { ...(await mainProcessVariables(container).catch(() => ({}))), ...variables };
    const process = await container.exec(AGENT_COMMAND, {
      env,
      stdout: "ignore",
      stderr: "ignore",
    });
    let ending: string | undefined;
    process.exitCode.then(
      (code) => (ending = `it ended with status ${code}`),
      (error: unknown) => (ending = messageOf(error)),
    );
    await agent.awaitAnswer(START_TIMEOUT_MS, () => {
      if (ending) {
        throw new Error(ending);
      }
    });
  } catch (error) {
    const advice = `the container's image must have ${AGENT_COMMAND[0]}`;
    throw new HttpError(
      502,
      "agent_failed",
      `cannot start dunemux-agent: ${messageOf(error)}`,
      advice,
    );
  }
}

async function reachAgent(
  ctx: DurableObjectState,
  container: Container,
  { env }: ContainerOptions,
): Promise<Agent> {
  const key = ctx.storage.kv.get<string>(KEY_IN_STORAGE) ?? randomId(AGENT_KEY_LENGTH);
  ctx.storage.kv.put(KEY_IN_STORAGE, key);
  const agent = new Agent(container, key);
  const start =
    starting.get(ctx) ??
    ensureStarted(container, agent, { ...env, SANDBOX_API_KEY: key }).finally(() =>
      starting.delete(ctx),
    );
  starting.set(ctx, start);
  await start;
  return agent;
}

/**
 * A socket that only passes through a Durable Object is no activity to the platform, which would
 * stop the container under a user who is typing. One that the object has accepted is. Only a
 * `stream` has the acknowledgements by which the relay bounds its memory.
 */
function keepAwake(request: Request, reply: Response): Response {
  const { pathname, searchParams: query } = new URL(request.url);
  const types = pathname.includes("/terminals/") && query.get("readonly") !== "1";
  if (!reply.webSocket || !types || query.get("stream") !== "1") {
    return reply;
  }
  const webSocket = restrict(reply.webSocket, "none", new AbortController().signal);
  return new Response(null, { status: 101, webSocket });
}

/**
 * For the Durable Object's `fetch`. Undefined for a request that is not from serveContainers. It
 * checks the key again, since the application may pass anyone's requests to the same `fetch`.
 */
export function serveContainer(
  request: Request,
  ctx: DurableObjectState,
  key: string | undefined,
  options: ContainerOptions = {},
): Promise<Response> | undefined {
  const name = request.headers.get(NAME_HEADER);
  if (name === null) {
    return undefined;
  }
  return respond(async () => {
    await requireBearer(request, key);
    if (!ctx.container?.running) {
      return answerWhileStopped(request, name);
    }
    // Listing starts no agent, and one that has never run has no jobs.
    const { pathname } = new URL(request.url);
    if (pathname.endsWith("/running")) {
      return Response.json({ running: true });
    }
    const { container } = ctx;
    const listsJobs = request.method === "GET" && /\/(terminals|processes)$/.test(pathname);
    if (listsJobs && !ctx.storage.kv.get(KEY_IN_STORAGE)) {
      return Response.json([]);
    }
    try {
      return keepAwake(request, await (await reachAgent(ctx, container, options)).send(request));
    } catch (error) {
      await awaitEnd(container);
      if (container.running) {
        throw error;
      }
      return answerWhileStopped(request, name);
    }
  });
}
