// What stands in for `ctx.container`, the one part of the platform that cannot run here. The
// containers themselves are bubblewrap sandboxes, kept by containers.py, and outlive this Worker.

export interface StandInEnv {
  /** Reaches loopback, and nothing else. */
  LOOPBACK: Fetcher;
  PLATFORM_URL: string;
}

export class StandInContainer implements Container {
  readonly images = { default: "registry/default@sha256:1", python: "registry/python@sha256:2" };
  running = false;
  /** What a request from inside the container would be handed to, by its scheme. */
  readonly gates = new Map<string, Fetcher>();
  #started: Promise<unknown> = Promise.resolve();
  #life: Promise<void> = Promise.resolve();

  constructor(
    private readonly id: string,
    private readonly env: StandInEnv,
  ) {}

  /** Gives `ctx` a container, before the Durable Object's own constructor looks for one. */
  static install(ctx: DurableObjectState, env: StandInEnv): DurableObjectState {
    const container = new StandInContainer(ctx.id.toString(), env);
    void ctx.blockConcurrencyWhile(async () => {
      if (await container.#call<boolean>("wake")) {
        container.#watch();
      }
    });
    return Object.defineProperty(ctx, "container", { value: container });
  }

  async #call<T>(action: string, body: object = {}): Promise<T> {
    const url = `${this.env.PLATFORM_URL}/${this.id}/${action}`;
    const reply = await this.env.LOOPBACK.fetch(url, {
      method: "POST",
      body: JSON.stringify(body),
    });
    if (!reply.ok) {
      throw new Error(await reply.text());
    }
    return (await reply.json<{ result: T }>()).result;
  }

  #watch(): void {
    this.running = true;
    const life = this.#started
      .then(() => this.#call<void>("monitor"))
      .finally(() => (this.running &&= this.#life !== life));
    this.#life = life;
    life.catch(() => undefined);
  }

  start(options?: ContainerStartupOptions): void {
    if (this.running) {
      throw new Error("start() cannot be called on a container that is already running.");
    }
    this.gates.clear();
    this.#started = this.#call("start", options);
    this.#watch();
  }

  monitor(): Promise<void> {
    return this.#life;
  }

  async destroy(): Promise<void> {
    await this.#call("destroy");
    this.running = false;
  }

  getTcpPort(port: number): Fetcher {
    const fetch = async (input: RequestInfo | URL, init?: RequestInit): Promise<Response> => {
      const request = new Request(input, init);
      const url = new URL(request.url);
      url.host = `127.0.0.1:${await this.#call<number>("port", { port })}`;
      return this.env.LOOPBACK.fetch(new Request(url, request));
    };
    return { fetch, connect: unused };
  }

  setInactivityTimeout(milliseconds: number | bigint): Promise<void> {
    return this.#call("timeout", { milliseconds });
  }

  snapshotContainer(): Promise<ContainerSnapshot> {
    return this.#call("snapshot");
  }

  async interceptAllOutboundHttp(gate: Fetcher): Promise<void> {
    this.gates.set("http:", gate);
  }

  async interceptOutboundHttps(address: string, gate: Fetcher): Promise<void> {
    this.gates.set(address === "*" ? "https:" : unused(), gate);
  }

  async exec(command: string[], options?: ContainerExecOptions): Promise<ExecProcess> {
    const pid = await this.#call<number>("exec", { command, env: options?.env });
    const streams = { stdin: null, stdout: null, stderr: null };
    const exitCode = this.#life.then(() => 0);
    return {
      ...streams,
      pid,
      isPty: false,
      exitCode,
      output: unused,
      kill: unused,
      resize: unused,
    };
  }

  signal = unused;
  inspect = unused;
  interceptOutboundHttp = unused;
}

function unused(): never {
  throw new Error("the stand-in container does not have this");
}
