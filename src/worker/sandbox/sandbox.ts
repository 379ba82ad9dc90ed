// The Durable Object of one sandbox. Only this Worker can call it, and has checked access by then.

import { DurableObject } from "cloudflare:workers";

import { unauthorized } from "../access/keys";
import { answerWhileStopped, portOf } from "../agent";
import { factsOf, type Mount } from "../buckets/mount";
import { type Env, registryOf } from "../env";
import { respond, json, noContent, noRoute, wantsSocket } from "../http";
import { restrict } from "./filter";
import { Leases } from "./leases";
import { Lifecycle, noSuchSandbox, type StartRequest } from "./lifecycle";
import { takeRouting, type Routing } from "./routing";
import { toJson, summarize } from "./record";

const PREVIEW_PREFIX = "preview:";

export interface Preview {
  port: number;
  public: boolean;
  name: string | undefined;
  label: string;
  /** The token that made it, with which it ends. */
  token: Routing["token"];
}

function unavailable(reason: string): Response {
  return new Response(`dunemux: ${reason}\n`, { status: 503 });
}

export class Sandbox extends DurableObject<Env> {
  readonly #leases = new Leases();
  readonly #lifecycle = new Lifecycle(this.ctx, this.env, () => this.#leases.clear());

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    void ctx.blockConcurrencyWhile(async () => {
      if (this.#lifecycle.container.platform.running) {
        await this.#lifecycle.container.adopt(this.#lifecycle.record);
      }
    });
  }

  override alarm(): Promise<void> {
    return this.#lifecycle.check();
  }

  override fetch(routed: Request): Promise<Response> {
    const [request, routing] = takeRouting(routed);
    return respond(() =>
      routing.preview ? this.#toPreview(request, routing.preview) : this.#toAgent(request, routing),
    );
  }

  describe(name: string): Promise<Response> {
    return respond(async () => {
      // Not while it starts: that is when its progress is asked for.
      if (this.#lifecycle.record?.run?.state === "running" && !this.#lifecycle.reachable) {
        await this.#lifecycle.settle();
      }
      if (!this.#lifecycle.record) {
        throw noSuchSandbox(name);
      }
      return json(toJson(summarize(this.#lifecycle.record)));
    });
  }

  start(name: string, request: StartRequest): Promise<Response> {
    return respond(async () => json(toJson(summarize(await this.#lifecycle.start(name, request)))));
  }

  stop(name: string): Promise<Response> {
    return respond(() => this.#lifecycle.stop(name).then(noContent));
  }

  remove(name: string): Promise<Response> {
    return respond(() => this.#lifecycle.remove(name).then(noContent));
  }

  snapshot(name: string): Promise<Response> {
    return respond(async () => json(await this.#lifecycle.snapshot(name)));
  }

  mounts(name: string): Promise<Response> {
    return respond(() => {
      if (!this.#lifecycle.record) {
        throw noSuchSandbox(name);
      }
      return json({ mounts: (this.#lifecycle.record.mounts ?? []).map(factsOf) });
    });
  }

  mount(name: string, mount: Mount): Promise<Response> {
    return respond(() => this.#lifecycle.mount(name, mount).then(noContent));
  }

  unmount(name: string, path: string): Promise<Response> {
    return respond(() => this.#lifecycle.unmount(name, path).then(noContent));
  }

  /** With its keys, for the gateway. */
  findMount(label: string): Mount | undefined {
    return this.#lifecycle.record?.mounts?.find((mount) => mount.label === label);
  }

  async revoke(token: string): Promise<void> {
    this.#leases.revoke(token);
    for (const preview of this.#previews().filter((each) => each.token?.id === token)) {
      await this.unexpose(preview.port);
    }
  }

  /** Undefined if there is no such sandbox, as from `expose`. */
  previews(): Preview[] | undefined {
    return this.#lifecycle.record && this.#previews();
  }

  /** Keeps the port's preview if it is alike, and with it its label. */
  async expose(wanted: Preview): Promise<Preview | undefined> {
    const old = this.#previews().find((preview) => preview.port === wanted.port);
    if (!this.#lifecycle.record || (old?.public === wanted.public && old.name === wanted.name)) {
      return old;
    }
    await registryOf(this.env).addPreview(wanted.label, this.#lifecycle.record.name);
    const replaced = this.unexpose(wanted.port);
    this.ctx.storage.kv.put(PREVIEW_PREFIX + wanted.port, wanted);
    await replaced;
    return wanted;
  }

  async unexpose(port: number): Promise<void> {
    const preview = this.ctx.storage.kv.get<Preview>(PREVIEW_PREFIX + port);
    if (preview) {
      this.ctx.storage.kv.delete(PREVIEW_PREFIX + port);
      this.#leases.revoke(preview.label);
      await registryOf(this.env).forgetPreview(preview.label);
    }
  }

  #previews(): Preview[] {
    const stored = [...this.ctx.storage.kv.list<Preview>({ prefix: PREVIEW_PREFIX })];
    return stored
      .map(([, preview]) => preview)
      .filter(({ token }) => !token || token.expiresAt > Date.now())
      .sort((left, right) => left.port - right.port);
  }

  async #toPreview(request: Request, label: string): Promise<Response> {
    const preview = this.#previews().find((each) => each.label === label);
    if (!preview) {
      return noRoute();
    }
    if (!this.#lifecycle.reachable) {
      return unavailable("this sandbox is not running");
    }
    // The platform's own link to the container is secure, and takes no TLS on top.
    const url = request.url.replace(/^https:/, "http:");
    const signal = this.#leases.signalFor(label, preview.token?.expiresAt);
    return portOf(this.#lifecycle.container.platform, preview.port)
      .fetch(new Request(url, request), { signal })
      .catch(() =>
        unavailable(`nothing answers on port ${preview.port}; it must listen on 0.0.0.0`),
      );
  }

  async #prepare(request: Request, { sandbox, wake, restriction, grant }: Routing): Promise<void> {
    const lifecycle = this.#lifecycle;
    const changes = request.method !== "GET" && !restriction;
    if (changes) {
      lifecycle.touch();
    }
    if (lifecycle.reachable?.state === "running") {
      return;
    }
    if (wake) {
      await lifecycle.start(sandbox, wake === "create" ? { settings: {}, grant } : undefined);
    } else if (changes || lifecycle.reachable?.filesSaved) {
      // A write during the last snapshot would be lost, and after it a reply would be cut off.
      await lifecycle.settle();
    }
  }

  async #toAgent(request: Request, routing: Routing): Promise<Response> {
    await this.#prepare(request, routing);
    const run = this.#lifecycle.reachable;
    if (!run) {
      return answerWhileStopped(request, routing.sandbox);
    }
    const { token, restriction } = routing;
    const lease = token && this.#leases.signalFor(token.id, token.expiresAt);
    if (lease?.aborted) {
      throw unauthorized();
    }
    // Any other socket or body is left to the runtime, which holds the faster side back.
    const filtered = lease && restriction && wantsSocket(request);
    let reply: Response;
    try {
      reply = await this.#lifecycle.container
        .agent(run)
        .send(request, filtered ? undefined : lease);
    } catch (error) {
      if (lease?.aborted) {
        throw unauthorized();
      }
      if (!(await this.#lifecycle.hasEnded(run))) {
        throw error;
      }
      return answerWhileStopped(request, routing.sandbox);
    }
    if (!filtered || !reply.webSocket) {
      return reply;
    }
    const webSocket = restrict(reply.webSocket, restriction, lease);
    return new Response(null, { status: 101, webSocket });
  }
}
