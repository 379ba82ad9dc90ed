// The Durable Object of one sandbox. Only this Worker can call it, and has checked access by then.

import { DurableObject } from "cloudflare:workers";

import { unauthorized } from "../access/keys";
import { answerWhileStopped } from "../agent";
import { type Env, registryOf } from "../env";
import { answer, json, noContent, noRoute, wantsSocket } from "../http";
import type { NamedSnapshot } from "../registry";
import { restrict } from "./filter";
import { Leases } from "./leases";
import { Lifecycle, noSuchSandbox } from "./lifecycle";
import { arrive, type Passage } from "./passage";
import { present, summarize } from "./record";
import type { Wishes } from "./settings";

const PREVIEW_PREFIX = "preview:";

export interface Preview {
  port: number;
  public: boolean;
  name: string | undefined;
  label: string;
  /** The token that made it, with which it ends. */
  token: Passage["token"];
}

function unavailable(reason: string): Response {
  return new Response(`dunemux: ${reason}\n`, { status: 503 });
}

export class Sandbox extends DurableObject<Env> {
  readonly #leases = new Leases();
  readonly #life = new Lifecycle(this.ctx, this.env, () => this.#leases.clear());

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    void ctx.blockConcurrencyWhile(async () => {
      if (this.#life.machine.container.running) {
        await this.#life.machine.adopt();
      }
    });
  }

  override alarm(): Promise<void> {
    return this.#life.check();
  }

  override fetch(marked: Request): Promise<Response> {
    const [request, passage] = arrive(marked);
    return answer(() =>
      passage.preview ? this.#toPreview(request, passage.preview) : this.#toAgent(request, passage),
    );
  }

  describe(name: string): Promise<Response> {
    return answer(async () => {
      // Not while it starts: that is when its progress is asked for.
      if (this.#life.record?.run?.state === "running" && !this.#life.reachable) {
        await this.#life.settle();
      }
      if (!this.#life.record) {
        throw noSuchSandbox(name);
      }
      return json(present(summarize(this.#life.record)));
    });
  }

  start(name: string, wishes: Wishes, origin?: NamedSnapshot): Promise<Response> {
    return answer(async () =>
      json(present(summarize(await this.#life.start(name, wishes, origin)))),
    );
  }

  stop(name: string): Promise<Response> {
    return answer(() => this.#life.stop(name).then(noContent));
  }

  remove(name: string): Promise<Response> {
    return answer(() => this.#life.remove(name).then(noContent));
  }

  snapshot(name: string): Promise<Response> {
    return answer(async () => json(await this.#life.snapshot(name)));
  }

  async revoke(token: string): Promise<void> {
    this.#leases.revoke(token);
    for (const preview of this.#previews().filter((each) => each.token?.id === token)) {
      await this.unexpose(preview.port);
    }
  }

  /** Undefined if there is no such sandbox, as from `expose`. */
  previews(): Preview[] | undefined {
    return this.#life.record && this.#previews();
  }

  /** Keeps the port's preview if it is alike, and with it its label. */
  async expose(wanted: Preview): Promise<Preview | undefined> {
    const old = this.#previews().find((preview) => preview.port === wanted.port);
    if (!this.#life.record || (old?.public === wanted.public && old.name === wanted.name)) {
      return old;
    }
    await registryOf(this.env).addPreview(wanted.label, this.#life.record.name);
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
    if (!this.#life.reachable) {
      return unavailable("this sandbox is not running");
    }
    // The platform's own link to the container is secure, and takes no TLS on top.
    const url = request.url.replace(/^https:/, "http:");
    const signal = this.#leases.signalFor(label, preview.token?.expiresAt);
    return this.#life.machine.container
      .getTcpPort(preview.port)
      .fetch(new Request(url, request), { signal })
      .catch(() =>
        unavailable(`nothing answers on port ${preview.port}; it must listen on 0.0.0.0`),
      );
  }

  async #prepare(request: Request, { sandbox, wake, restriction }: Passage): Promise<void> {
    const life = this.#life;
    const changes = request.method !== "GET" && !restriction;
    if (changes) {
      life.touch();
    }
    if (life.reachable?.state === "running") {
      return;
    }
    if (wake) {
      await life.start(sandbox, wake === "create" ? {} : undefined);
    } else if (changes || life.reachable?.filesSaved) {
      // A write during the last snapshot would be lost, and after it a reply would be cut off.
      await life.settle();
    }
  }

  async #toAgent(request: Request, passage: Passage): Promise<Response> {
    await this.#prepare(request, passage);
    const run = this.#life.reachable;
    if (!run) {
      return answerWhileStopped(request, passage.sandbox);
    }
    const { token, restriction } = passage;
    const lease = token && this.#leases.signalFor(token.id, token.expiresAt);
    if (lease?.aborted) {
      throw unauthorized();
    }
    // Any other socket or body is left to the runtime, which holds the faster side back.
    const filtered = lease && restriction && wantsSocket(request);
    let reply: Response;
    try {
      reply = await this.#life.machine.agent(run).send(request, filtered ? undefined : lease);
    } catch (error) {
      if (lease?.aborted) {
        throw unauthorized();
      }
      if (!(await this.#life.hasEnded(run))) {
        throw error;
      }
      return answerWhileStopped(request, passage.sandbox);
    }
    if (!filtered || !reply.webSocket) {
      return reply;
    }
    const webSocket = restrict(reply.webSocket, restriction, lease);
    return new Response(null, { status: 101, webSocket });
  }
}
