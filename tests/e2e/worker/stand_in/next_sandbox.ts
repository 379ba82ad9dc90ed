// Stands in for the Durable Object behind the published getSandbox(), whose container server is not
// on npm. It answers the package's RPC calls from a real agent, and its one sandbox is "run-1".

import { DurableObject, RpcTarget } from "cloudflare:workers";

interface Env {
  /** Reaches loopback, and nothing else. */
  LOOPBACK: Fetcher;
  AGENT_URL: string;
  AGENT_KEY: string;
}

interface Job {
  id: string;
  pid: number;
}

type Ask = (route: string, init?: RequestInit) => Promise<Response>;

const post = (body: object = {}): RequestInit => ({ method: "POST", body: JSON.stringify(body) });

async function* eventsOf(reply: Response): AsyncGenerator<object> {
  let text = "";
  for await (const piece of reply.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const blocks = (text + piece).split("\n\n");
    text = blocks.pop() ?? "";
    for (const block of blocks.filter((each) => each.startsWith("data: "))) {
      const event = JSON.parse(block.slice("data: ".length)) as { data?: string };
      const bytes =
        event.data && Uint8Array.from(atob(event.data), (letter) => letter.charCodeAt(0));
      yield bytes ? { ...event, data: bytes } : event;
    }
  }
}

class Logs extends RpcTarget {
  constructor(private readonly events: AsyncGenerator<object>) {
    super();
  }

  next() {
    return this.events.next();
  }

  cancel(): void {
    void this.events.return(undefined);
  }
}

/** The package's handle on a terminal or a process. */
class Capability extends RpcTarget {
  constructor(private readonly ask: Ask) {
    super();
  }

  async getSnapshot() {
    return (await this.ask("")).json();
  }

  status() {
    return this.getSnapshot();
  }

  authorizeConnection() {
    return "token";
  }

  async interrupt() {
    await this.ask("/interrupt", post());
  }

  async terminate() {
    await this.ask("/terminate", post());
  }

  async kill(signal: number) {
    await this.ask("/kill", post({ signal }));
  }

  async openLogs(options: object) {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    return new Logs(eventsOf(await this.ask(`/logs?${new URLSearchParams(given)}`)));
  }
}

export class NextSandbox extends DurableObject<Env> {
  readonly #ask: Ask = (route, init) => {
    const request = new Request(`${this.env.AGENT_URL}/v1/sandbox/box${route}`, init);
    request.headers.set("Authorization", `Bearer ${this.env.AGENT_KEY}`);
    return this.env.LOOPBACK.fetch(request);
  };

  async #expect(route: string, init?: RequestInit): Promise<Response> {
    const reply = await this.#ask(route, init);
    if (!reply.ok) {
      throw new Error((await reply.json<{ error: string }>()).error);
    }
    return reply;
  }

  #handle(kind: string, snapshot: Job) {
    const capability = new Capability((route, init) =>
      this.#ask(`/${kind}/${snapshot.id}${route}`, init),
    );
    return { ...snapshot, snapshot, runtimeIncarnationID: "first", capability };
  }

  async #find(kind: string, id: string) {
    const reply = await this.#ask(`/${kind}/${id}`);
    return reply.ok ? this.#handle(kind, await reply.json()) : null;
  }

  async #create(kind: string, argv: string[], options: object) {
    return this.#handle(
      kind,
      await (await this.#expect(`/${kind}`, post({ argv, ...options }))).json(),
    );
  }

  configure(): void {}

  isRuntimeActive() {
    return this.ctx.id.name === "run-1";
  }

  createTerminal(options: { command: string[] }) {
    return this.#create("terminals", options.command, options);
  }

  getTerminal(id: string) {
    return this.#find("terminals", id);
  }

  async listTerminals() {
    const snapshots = await (await this.#expect("/terminals")).json<Job[]>();
    return snapshots.map((snapshot) => this.#handle("terminals", snapshot));
  }

  exec(command: string[], options: object) {
    return this.#create("processes", command, options);
  }

  getProcess(id: string) {
    return this.#find("processes", id);
  }

  async listProcesses() {
    return (await this.#expect("/processes")).json();
  }

  async writeFile(path: string, content: string | ReadableStream) {
    const body = await new Response(content).arrayBuffer();
    await this.#expect(`/file${encodeURI(path)}`, { method: "PUT", body });
  }

  async readFile(path: string) {
    return { content: (await this.#expect(`/file${encodeURI(path)}`)).body };
  }

  override async fetch(request: Request): Promise<Response> {
    if (request.headers.has("Authorization")) {
      throw new Error("the key was about to enter the container");
    }
    const { search, searchParams } = new URL(request.url);
    const route = `/terminals/${searchParams.get("terminalId")}/connect${search}`;
    return this.#ask(route, { headers: { Upgrade: "websocket" } });
  }
}
