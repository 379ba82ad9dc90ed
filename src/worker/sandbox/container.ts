// The container of one sandbox: every call to the platform that changes it.

import { Agent, AGENT_COMMAND, AGENT_PATH } from "../agent";
import { messageOf, HttpError, timestamp } from "../http";
import type { OutboundProps } from "../outbound";
import { hasExpired, type Run, type SandboxRecord, type Snapshot } from "./record";

/** The platform's longest. Our alarm stops a sandbox long before, and saves its files first. */
const INACTIVITY_TIMEOUT_MS = 6 * 60 * 60 * 1000;
const START_TIMEOUT_MS = 4 * 60 * 1000;

/** Intercepted HTTPS is signed by this authority. With allowed hosts, all HTTPS is intercepted. */
const PLATFORM_AUTHORITY = "/etc/cloudflare/certs/cloudflare-containers-ca.crt";
const AUTHORITY_VARIABLES = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "NODE_EXTRA_CA_CERTS",
  "REQUESTS_CA_BUNDLE",
  "PIP_CERT",
];

function environment({ name, settings }: SandboxRecord, run: Run): Record<string, string> {
  const trusting = settings.allowHosts.length > 0 ? AUTHORITY_VARIABLES : [];
  return {
    SANDBOX_API_KEY: run.agentKey,
    DUNEMUX_SANDBOX: name,
    ...Object.fromEntries(trusting.map((variable) => [variable, PLATFORM_AUTHORITY])),
  };
}

/** The platform has no code for an expired snapshot, so its age and the message have to tell. */
export function explainFailedStart({ name, saved }: SandboxRecord, error: unknown): HttpError {
  const cause = messageOf(error);
  if (saved && (hasExpired(saved.takenAt) || /snapshot.*(expired|not found)/i.test(cause))) {
    return new HttpError(
      410,
      "snapshot_expired",
      `the files of sandbox "${name}" are gone: its snapshot of ${timestamp(saved.takenAt)} has expired`,
      "to begin again with an empty one, remove it first",
    );
  }
  return new HttpError(
    502,
    "start_failed",
    `sandbox "${name}" did not start: ${cause}`,
    `try again; its image must have ${AGENT_PATH} and /workspace`,
  );
}

export class SandboxContainer {
  readonly platform: Container;
  #ending: string | undefined;
  #lives = 0;

  constructor(
    private readonly ctx: DurableObjectState,
    private readonly onEnded: () => void,
  ) {
    if (!ctx.container) {
      throw new Error('wrangler.jsonc has no container for the class "Sandbox"');
    }
    this.platform = ctx.container;
  }

  agent(run: Run): Agent {
    return new Agent(this.platform, run.agentKey);
  }

  /** Every new instance of the Durable Object has to do this again for a running container. */
  async adopt(): Promise<void> {
    const life = ++this.#lives;
    const end = (cause: string): void => {
      if (life === this.#lives) {
        this.#ending = cause;
        this.onEnded();
      }
    };
    this.#ending = undefined;
    this.platform.monitor().then(
      () => end("its container ended"),
      (error: unknown) => end(messageOf(error)),
    );
    await this.platform.setInactivityTimeout(INACTIVITY_TIMEOUT_MS);
  }

  async launch(record: SandboxRecord, run: Run): Promise<void> {
    const { settings, saved } = record;
    const options = {
      entrypoint: [...AGENT_COMMAND, "--workspace", "/workspace"],
      env: environment(record, run),
      instance: settings.instance,
      enableInternet: settings.internet,
      labels: { sandbox: record.name },
    };
    const image = this.platform.images[settings.image];
    if (saved) {
      this.platform.start({ ...options, containerSnapshot: { id: saved.id } });
    } else if (image) {
      this.platform.start({ ...options, image });
    } else {
      throw new Error(`the Worker no longer has the image "${settings.image}"`);
    }
    await this.adopt();
  }

  /** Ends the start that `launch` began, here or in an earlier instance. */
  async complete(record: SandboxRecord, run: Run, abandoned: () => boolean): Promise<void> {
    await this.agent(run).awaitAnswer(START_TIMEOUT_MS, () => {
      if (this.#ending !== undefined || abandoned()) {
        throw new Error(this.#ending ?? "it was removed");
      }
    });
    const { allowHosts } = record.settings;
    if (allowHosts.length > 0) {
      const exported = this.ctx.exports as { Outbound(options: { props: OutboundProps }): Fetcher };
      const gate = exported.Outbound({ props: { allowHosts } });
      await this.platform.interceptAllOutboundHttp(gate);
      await this.platform.interceptOutboundHttps("*", gate);
    }
  }

  async snapshot(): Promise<Snapshot> {
    const takenAt = Date.now();
    const { id, size } = await this.platform.snapshotContainer();
    return { id, size, takenAt };
  }

  async destroy(): Promise<void> {
    this.#lives++;
    if (this.platform.running) {
      await this.platform.destroy();
    }
  }
}
