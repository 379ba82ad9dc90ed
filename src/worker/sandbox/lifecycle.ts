// Starting and stopping one sandbox. Changes run one at a time, and each step is stored, since a
// deploy can replace this object at any moment while its container goes on.

import { awaitEnd, sandboxStopped } from "../agent";
import { type Env, registryOf } from "../env";
import { messageOf, notFound, HttpError, timestamp } from "../http";
import { randomId } from "../names";
import type { NamedSnapshot } from "../registry";
import { freshActivity, measure } from "./activity";
import { explainFailedStart, SandboxContainer } from "./container";
import {
  RECORD_VERSION,
  type Run,
  type SandboxRecord,
  type Snapshot,
  type StopReason,
  summarize,
} from "./record";
import { changedSettings, newSettings, type RequestedSettings } from "./settings";

const AGENT_KEY_LENGTH = 52;
const SHORTEST_CHECK_MS = 250;
const LONGEST_CHECK_MS = 60_000;
const CHECKS_PER_LIMIT = 4;

export function noSuchSandbox(name: string): HttpError {
  return notFound(`there is no sandbox "${name}"`, "`dunemux new` makes one");
}

function checkInterval({ settings }: SandboxRecord): number {
  const limit = Math.min(settings.idle || Infinity, settings.maxLife);
  return Math.max(SHORTEST_CHECK_MS, Math.min(LONGEST_CHECK_MS, limit / CHECKS_PER_LIMIT));
}

function reasonToStop({ settings }: SandboxRecord, run: Run): StopReason | undefined {
  if (run.stopWanted) {
    return "request";
  }
  if (Date.now() - run.startedAt >= settings.maxLife) {
    return "max-life";
  }
  return settings.idle && Date.now() - run.activity.activeAt >= settings.idle ? "idle" : undefined;
}

export class Lifecycle {
  readonly container: SandboxContainer;
  record: SandboxRecord | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #published = false;
  #removing = false;

  constructor(
    private readonly ctx: DurableObjectState,
    private readonly env: Env,
    private readonly onStopped: () => void,
  ) {
    this.container = new SandboxContainer(ctx, () => ctx.waitUntil(this.settle()));
    this.record = ctx.storage.kv.get<SandboxRecord>("record");
    if (this.record && this.record.version > RECORD_VERSION) {
      throw new Error("this sandbox was written by a newer dunemux Worker: deploy that again");
    }
  }

  /** Its run, if its agent can be reached now. */
  get reachable(): Run | undefined {
    const run = this.record?.run;
    return run && run.state !== "starting" && this.container.platform.running ? run : undefined;
  }

  /** Counts as use, without waiting for the agent to be asked. */
  touch(): void {
    if (this.record?.run) {
      this.record.run.activity.activeAt = Date.now();
    }
  }

  /** Waits for the changes under way, and brings the record in line with the container. */
  settle(): Promise<void> {
    return this.#change(async () => undefined);
  }

  /** Whether a request to this run failed because its container was ending. */
  async hasEnded(run: Run): Promise<boolean> {
    await awaitEnd(this.container.platform);
    await this.settle();
    return this.record?.run !== run;
  }

  /** With `requested` it is created if need be. A new one that does not start is not kept. */
  start(
    name: string,
    requested?: RequestedSettings,
    origin?: NamedSnapshot,
  ): Promise<SandboxRecord> {
    this.touch();
    return this.#change(async () => {
      const old = this.record;
      if (!old && !requested) {
        throw noSuchSandbox(name);
      }
      const images = Object.keys(this.container.platform.images);
      const settings = old
        ? changedSettings(name, old.settings, requested ?? {}, !old.run)
        : newSettings(requested ?? {}, images, origin?.image);
      const record = old ?? { version: RECORD_VERSION, name, settings, saved: origin };
      this.record = Object.assign(record, { settings });
      try {
        await (record.run ? this.#keepRunning(record, record.run) : this.#launch(record));
      } catch (error) {
        await (old ? this.#save(record) : this.#erase(name));
        throw error;
      }
      return record;
    });
  }

  stop(name: string): Promise<void> {
    return this.#change(async () => {
      const record = this.record;
      if (!record) {
        throw noSuchSandbox(name);
      }
      if (record.run) {
        record.run.stopWanted = true;
        await this.#stop(record, record.run, "request");
      }
    });
  }

  remove(name: string): Promise<void> {
    this.#removing = true;
    return this.#change(() => this.#erase(name)).finally(() => (this.#removing = false));
  }

  /** A new one while it runs, and otherwise the last. */
  snapshot(name: string): Promise<Snapshot & { image: string }> {
    return this.#change(async () => {
      const record = this.record;
      if (!record) {
        throw noSuchSandbox(name);
      }
      if (record.run) {
        await this.#takeSnapshot(record, "try again");
        await this.#save(record);
      }
      if (!record.saved) {
        throw sandboxStopped(name);
      }
      return { ...record.saved, image: record.settings.image };
    });
  }

  /** The alarm's work. While the sandbox runs, or the registry is behind, it sets the next. */
  async check(): Promise<void> {
    if (this.record?.run) {
      await this.#setAlarm(this.record);
    }
    // Outside the queue: an agent that is slow to answer must not hold up a stop.
    const measured = this.reachable;
    if (measured) {
      await measure(this.container.agent(measured), measured.activity);
    }
    await this.#change(async () => {
      const record = this.record;
      const reason = record?.run && reasonToStop(record, record.run);
      if (record?.run && reason) {
        // A failed snapshot is in the record, and the next alarm tries again.
        await this.#stop(record, record.run, reason).catch(() => undefined);
      } else if (record?.run && record.snapshotFailure) {
        // It is in use again, so no stop is pending any more.
        record.snapshotFailure = undefined;
        await this.#save(record);
      } else if (record) {
        await this.#save(record, !this.#published);
      }
    });
  }

  #change<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(() => this.#reconcile()).then(work);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  /** No change is under way here, so "starting" and "stopping" are an earlier instance's. */
  async #reconcile(): Promise<void> {
    const record = this.record;
    const run = record?.run;
    if (!record || !run) {
      return;
    }
    if (!this.container.platform.running) {
      await this.#markLost(record, run);
    } else if (run.state === "starting") {
      await this.#boot(record, run).catch(() => this.#save(record));
    } else if (run.state === "stopping") {
      run.state = "running";
      await this.#save(record);
    }
  }

  async #markLost(record: SandboxRecord, run: Run): Promise<void> {
    if (run.state === "running" || (run.state === "stopping" && !run.filesSaved)) {
      const lost = record.saved
        ? `what changed after ${timestamp(record.saved.takenAt)}`
        : "all its files";
      record.loss = `its container was found dead at ${timestamp(Date.now())}, and lost ${lost}`;
    }
    await this.#markStopped(record, "failure");
  }

  async #markStopped(record: SandboxRecord, reason: StopReason): Promise<void> {
    Object.assign(record, { run: undefined, stoppedBy: reason, snapshotFailure: undefined });
    this.onStopped();
    await this.#save(record);
  }

  async #keepRunning(record: SandboxRecord, run: Run): Promise<void> {
    if (run.stopWanted) {
      run.stopWanted = false;
      await this.#save(record);
    }
  }

  async #launch(record: SandboxRecord): Promise<void> {
    const run: Run = {
      state: "starting",
      agentKey: randomId(AGENT_KEY_LENGTH),
      startedAt: Date.now(),
      activity: freshActivity(),
      progress: record.saved ? "restoring its files" : "starting its container",
    };
    // Stored first, with an alarm: should we vanish now, the place that we reserve is given back.
    record.run = run;
    await this.#save(record, false);
    await this.#setAlarm(record);
    const cap = await registryOf(this.env).reserve(summarize(record));
    if (cap !== undefined) {
      record.run = undefined;
      throw new HttpError(
        409,
        "capacity_exceeded",
        `this Worker may run ${cap} sandboxes at once, and does`,
        "stop one, or raise MAX_RUNNING in its wrangler.jsonc",
      );
    }
    await this.#boot(record, run);
  }

  async #boot(record: SandboxRecord, run: Run): Promise<void> {
    try {
      if (!this.container.platform.running) {
        await this.container.launch(record, run);
      }
      await this.container.complete(record, run, () => this.#removing);
    } catch (error) {
      await this.container.destroy();
      const failure = explainFailedStart(record, error);
      Object.assign(record, { run: undefined, stoppedBy: "failure" });
      record.snapshotFailure =
        failure.code === "snapshot_expired" ? "its snapshot has expired" : undefined;
      throw failure;
    }
    const started = { startedAt: Date.now(), activity: freshActivity() };
    Object.assign(run, { state: "running", progress: undefined, ...started });
    Object.assign(record, { stoppedBy: undefined, snapshotFailure: undefined });
    await this.#save(record);
  }

  async #takeSnapshot(record: SandboxRecord, advice: string): Promise<void> {
    try {
      record.saved = await this.container.snapshot();
      record.snapshotFailure = undefined;
    } catch (error) {
      throw new HttpError(
        502,
        "snapshot_failed",
        `the snapshot failed: ${messageOf(error)}`,
        advice,
      );
    }
  }

  async #stop(record: SandboxRecord, run: Run, reason: StopReason): Promise<void> {
    Object.assign(run, { state: "stopping", filesSaved: false });
    await this.#save(record);
    try {
      await this.#takeSnapshot(record, "it keeps running, and stops once a snapshot succeeds");
      run.filesSaved = true;
      await this.#save(record, false);
      // Someone may have come back while the snapshot was being taken.
      if (reason === "idle") {
        await measure(this.container.agent(run), run.activity);
      }
      if (reasonToStop(record, run)) {
        await this.container.destroy();
        record.loss = undefined;
        await this.#markStopped(record, reason);
      }
    } catch (error) {
      record.snapshotFailure = `its stop is postponed, and will be retried. ${messageOf(error)}`;
      throw error;
    } finally {
      if (record.run) {
        run.state = "running";
        await this.#save(record);
      }
    }
  }

  async #erase(name: string): Promise<void> {
    await this.container.destroy();
    this.onStopped();
    if (this.record) {
      this.record.run = undefined;
    }
    await registryOf(this.env).forget(name);
    this.record = undefined;
    await this.ctx.storage.deleteAlarm();
    await this.ctx.storage.deleteAll();
  }

  /** A registry that cannot be reached stops nothing: the alarm tells it later. */
  async #save(record: SandboxRecord, publish = true): Promise<void> {
    this.ctx.storage.kv.put("record", record);
    if (!publish) {
      return;
    }
    try {
      await registryOf(this.env).publish(summarize(record));
      this.#published = true;
    } catch {
      this.#published = false;
      await this.#setAlarm(record);
    }
  }

  #setAlarm(record: SandboxRecord): Promise<void> {
    const endOfLife = (record.run?.startedAt ?? 0) + record.settings.maxLife;
    const next = Date.now() + checkInterval(record);
    return this.ctx.storage.setAlarm(endOfLife > Date.now() ? Math.min(next, endOfLife) : next);
  }
}
