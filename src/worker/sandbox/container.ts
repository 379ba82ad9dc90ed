// The container of one sandbox: every call to the platform that changes it.

import { Agent, AGENT_COMMAND, AGENT_PATH, pollUntil } from "../agent";
import { GATEWAY_HOST } from "../buckets/gateway";
import type { Mount } from "../buckets/mount";
import { argumentsFor, FLUSH, MOUNT, type MountScript, UNMOUNT } from "../buckets/scripts";
import { HttpError, messageOf, readFields, timestamp } from "../http";
import type { OutboundProps } from "../outbound";
import type { Run, SandboxRecord, Snapshot } from "./record";
import { AWAIT_AGENT, INSTALL_AGENT, PREPARE, RECORDS } from "./scripts";
import { StoredFile } from "./stored_file";

/** The platform's longest. Our alarm stops a sandbox long before, and saves its files first. */
const INACTIVITY_TIMEOUT_MS = 6 * 60 * 60 * 1000;
const START_TIMEOUT_MS = 4 * 60 * 1000;
const PREPARE_TIMEOUT_MS = 20_000;
const CERTIFICATE_TIMEOUT_MS = 10_000;
/** That of a host name. The platform's labels may have one more. */
const SHORT_NAME_LIMIT = 63;
const FLUSH_TIMEOUT_MS = 5000;
const MOUNT_TIMEOUT_MS = 2 * 60 * 1000;
const NO_OUTPUT = { stdout: "ignore", stderr: "ignore" } as const;
const ENTRYPOINT = [...AGENT_COMMAND, "--workspace", "/workspace"];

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

/** One attempt to start a sandbox. It fills in the run's `agentImage` and `certificate`. */
interface Start {
  record: SandboxRecord;
  run: Run;
  /** Whether the sandbox is being removed, so that waiting has no point. */
  abandoned(): boolean;
}

type Files = { image: string } | { containerSnapshot: { id: string } };

function shortName({ name }: SandboxRecord): string {
  return name.slice(0, SHORT_NAME_LIMIT).replace(/-+$/, "");
}

function environment(record: SandboxRecord, run: Run): Record<string, string> {
  const { name, settings } = record;
  const trusting = settings.allowHosts.length > 0 ? AUTHORITY_VARIABLES : [];
  return {
    SANDBOX_API_KEY: run.agentKey,
    DUNEMUX_SANDBOX: name,
    DUNEMUX_STAY_ON_SIGTERM: "1",
    DUNEMUX_RECORDS: `${RECORDS}/${record.recordsId}`,
    ...(settings.record !== undefined && { DUNEMUX_RECORD_BUDGET: String(settings.record) }),
    ...Object.fromEntries(trusting.map((variable) => [variable, PLATFORM_AUTHORITY])),
  };
}

/** The platform has no code for this. It says: Snapshot "ID" was not found. */
function isMissing(snapshot: { id: string }, error: unknown): boolean {
  const cause = messageOf(error);
  return cause.includes(snapshot.id) && /not found|expired/i.test(cause);
}

export function explainFailedStart({ name, saved }: SandboxRecord, error: unknown): HttpError {
  if (saved && isMissing(saved, error)) {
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
    `sandbox "${name}" did not start: ${messageOf(error)}`,
    saved
      ? "try again: its snapshot is kept"
      : `try again; its image must have ${AGENT_PATH} and /workspace`,
  );
}

export class SandboxContainer {
  readonly platform: Container;
  /** Why the container that is being watched has ended, once it has. */
  #ending: string | undefined;
  /** Counts containers, so that the end of an earlier one is not taken for the present one's. */
  #generation = 0;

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

  /** For a new instance of the Durable Object, which has found its container running. */
  async adopt(record: SandboxRecord | undefined): Promise<void> {
    await this.#watch();
    // Cloudflare keeps intercepts over a deploy, and workerd does not. A throw would reset the object.
    if (record) {
      await this.#intercept(record).catch(() => undefined);
    }
  }

  /** Replaces any container that an interrupted start has left. Returns once jobs can start. */
  async start(start: Start): Promise<void> {
    const { record, run } = start;
    const { settings, saved } = record;
    const image = this.platform.images[settings.image];
    record.agentFailure = undefined;
    run.certificate = saved?.certificate;
    if (saved) {
      await this.#restore(start, saved, image ?? Object.values(this.platform.images)[0]);
    } else if (image) {
      await this.#startAgent(start, { image });
      run.agentImage = image;
    } else {
      throw new Error(`the Worker no longer has the image "${settings.image}"`);
    }
    const network = settings.internet || settings.allowHosts.length > 0 ? "online" : "offline";
    // An image that has no shell, or keeps these files read-only, is still of use.
    const words = [shortName(record), network, String(record.recordsId)];
    await this.#runScript(PREPARE, words, PREPARE_TIMEOUT_MS).catch(() => undefined);
    await this.#intercept(record);
    if (settings.allowHosts.length > 0) {
      await this.#awaitCertificate(start);
    }
    for (const mount of record.mounts ?? []) {
      await this.#runOnMount(MOUNT, mount, "cannot mount");
    }
  }

  /** One that `record` has by now. */
  async mount(record: SandboxRecord, mount: Mount): Promise<void> {
    await this.#intercept(record);
    await this.#runOnMount(MOUNT, mount, "cannot mount");
  }

  unmount(mount: Mount): Promise<void> {
    return this.#runOnMount(UNMOUNT, mount, "cannot unmount");
  }

  /** Sends what is pending to its buckets. Gives a sentence for each that failed. */
  async flush({ mounts = [] }: SandboxRecord): Promise<string[]> {
    const failures: string[] = [];
    const note = (error: unknown) => failures.push(messageOf(error));
    await Promise.all(
      mounts.map((mount) => this.#runOnMount(FLUSH, mount, "not all was written to").catch(note)),
    );
    return failures;
  }

  async snapshot(run: Run): Promise<Snapshot> {
    const { agentImage, certificate } = run;
    const takenAt = Date.now();
    // The files matter more than the last second of the records, and an older agent has none.
    const flush = new Request("http://agent/v1/records/flush", { method: "POST" });
    await this.agent(run)
      .send(flush, AbortSignal.timeout(FLUSH_TIMEOUT_MS))
      .then((reply) => reply.body?.cancel())
      .catch(() => undefined);
    const { id, size } = await this.platform.snapshotContainer({});
    return { id, size, takenAt, agentImage, certificate };
  }

  async destroy(): Promise<void> {
    this.#generation++;
    if (this.platform.running) {
      await this.platform.destroy();
    }
  }

  /** With the agent of `image` if that works, and otherwise with the one in the snapshot. */
  async #restore(start: Start, saved: Snapshot, image: string | undefined): Promise<void> {
    const files = { containerSnapshot: { id: saved.id } };
    if (image && image !== saved.agentImage) {
      try {
        await this.#startWithAgentOf(image, start, files);
        start.run.agentImage = image;
        return;
      } catch (error) {
        if (start.abandoned() || isMissing(saved, error)) {
          throw error;
        }
        start.record.agentFailure = `its dunemux-agent could not be updated: ${messageOf(error)}`;
      }
    }
    await this.#startAgent(start, files);
    start.run.agentImage = saved.agentImage;
  }

  /**
   * A snapshot holds a whole image, and cannot be moved to another. So the agent is copied out of a
   * new container of `image`, in which no job has run, and into the restored one before it starts.
   */
  async #startWithAgentOf(image: string, start: Start, files: Files): Promise<void> {
    const copy = new StoredFile(this.ctx.storage.kv);
    try {
      await this.#startAgent(start, { image });
      const agent = this.agent(start.run);
      const reply = await agent.getFile("data", AGENT_PATH, START_TIMEOUT_MS);
      if (!reply.ok || !reply.body) {
        throw new Error(`reading it from the image gave HTTP ${reply.status}`);
      }
      await copy.write(reply.body);

      const marker = `/run/dunemux-agent-${Date.now()}`;
      await this.#launch(start, files, ["sh", "-c", AWAIT_AGENT, "sh", marker, ...ENTRYPOINT]);
      const words = [AGENT_PATH, String(copy.size), marker];
      await this.#runScript(INSTALL_AGENT, words, START_TIMEOUT_MS, copy.read());
      await agent.awaitAnswer(START_TIMEOUT_MS, () => this.#requireAlive(start));
    } finally {
      copy.remove();
    }
  }

  async #startAgent(start: Start, files: Files): Promise<void> {
    await this.#launch(start, files, ENTRYPOINT);
    await this.agent(start.run).awaitAnswer(START_TIMEOUT_MS, () => this.#requireAlive(start));
  }

  async #launch({ record, run }: Start, files: Files, entrypoint: string[]): Promise<void> {
    await this.destroy();
    this.platform.start({
      ...files,
      entrypoint,
      env: environment(record, run),
      instance: record.settings.instance,
      enableInternet: record.settings.internet,
      labels: { sandbox: shortName(record) },
    });
    await this.#watch();
    if ("containerSnapshot" in files) {
      // Cloudflare documents a missing snapshot as the error of a first exec(), not of monitor().
      await this.platform.exec(["true"], NO_OUTPUT).catch((error: unknown) => {
        if (isMissing(files.containerSnapshot, error)) {
          throw error;
        }
      });
    }
  }

  async #watch(): Promise<void> {
    const generation = ++this.#generation;
    const end = (cause: string): void => {
      if (generation === this.#generation) {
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

  #requireAlive(start: Start): void {
    if (this.#ending !== undefined || start.abandoned()) {
      throw new Error(this.#ending ?? "it was removed");
    }
  }

  async #runOnMount(script: MountScript, mount: Mount, failure: string): Promise<void> {
    const status = await this.#statusOf(script.text, argumentsFor(mount), MOUNT_TIMEOUT_MS);
    if (status !== 0) {
      const cause = status ? (script.failures[status] ?? `status ${status}`) : "it hung";
      throw new HttpError(502, "mount_failed", `${failure} ${mount.path}: ${cause}`);
    }
  }

  async #runScript(
    script: string,
    words: string[],
    timeoutMs: number,
    stdin?: ReadableStream,
  ): Promise<void> {
    const status = await this.#statusOf(script, words, timeoutMs, stdin);
    if (status !== 0) {
      throw new Error(`a script in its container ${status ? `ended with ${status}` : "hung"}`);
    }
  }

  /** As root. The sandbox may have replaced its shell, so no output is read, and time is limited. */
  async #statusOf(
    script: string,
    words: string[],
    timeoutMs: number,
    stdin?: ReadableStream,
  ): Promise<number | undefined> {
    const options = { ...NO_OUTPUT, user: "0:0", ...(stdin && { stdin }) };
    const process = await this.platform.exec(["sh", "-c", script, "sh", ...words], options);
    const timer = new AbortController();
    const late = scheduler.wait(timeoutMs, { signal: timer.signal }).then(() => undefined);
    return Promise.race([process.exitCode, late]).finally(() => timer.abort());
  }

  /** A host that is intercepted after all hosts gets no request, so one entrypoint serves both. */
  async #intercept({ name, settings: { allowHosts }, mounts }: SandboxRecord): Promise<void> {
    const exported = this.ctx.exports as { Outbound(options: { props: OutboundProps }): Fetcher };
    const outbound = () => exported.Outbound({ props: { allowHosts, sandbox: name } });
    if (allowHosts.length > 0) {
      await this.platform.interceptAllOutboundHttp(outbound());
      await this.platform.interceptOutboundHttps("*", outbound());
    } else if (mounts?.length) {
      await this.platform.interceptOutboundHttp(GATEWAY_HOST, outbound());
    }
  }

  /**
   * It appears some time after the intercept, and Node reads it only once, when it starts. Each
   * container gets a new one, so the one that a snapshot may hold is taken only when time is up.
   */
  async #awaitCertificate({ run }: Start): Promise<void> {
    const agent = this.agent(run);
    const old = run.certificate;
    const isNew = async () => {
      const reply = await agent.getFile(
        "stat?checksum=1",
        PLATFORM_AUTHORITY,
        CERTIFICATE_TIMEOUT_MS,
      );
      const { size, sha256 } = await readFields(reply);
      run.certificate = size && typeof sha256 === "string" ? sha256 : undefined;
      return run.certificate !== undefined && run.certificate !== old;
    };
    if (!(await pollUntil(isNew, CERTIFICATE_TIMEOUT_MS)) && !run.certificate) {
      throw new Error("Cloudflare's certificate for the allowed hosts did not appear in time");
    }
  }
}
