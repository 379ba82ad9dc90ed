// Starting and stopping one sandbox. Changes run one at a time, and each step is stored, since a
// deploy can replace this object at any moment while its container goes on.

import { applyGrant, type Grant } from "../access/grants";
import { awaitEnd, sandboxStopped } from "../agent";
import { factsOf, type Mount, MOUNT_LIMIT } from "../buckets/mount";
import { type Env, registryOf } from "../env";
import { conflict, messageOf, notFound, HttpError, timestamp } from "../http";
import { randomId } from "../names";
import type { NamedSnapshot } from "../registry";
import { freshActivity, measure, noteChange, noteSnapshot } from "./activity";
import { explainFailedStart, SandboxContainer } from "./container";
import {
  loadRecord,
  RECORD_VERSION,
  type Run,
  type SandboxRecord,
  type Snapshot,
  type StopReason,
  storeRecord,
  summarize,
} from "./record";
import { nextCheckAt, nextSnapshotAt, reasonToStop, requireSnapshotInterval } from "./schedule";
import { changedSettings, newSettings, type RequestedSettings } from "./settings";

const AGENT_KEY_LENGTH = 52;

export interface StartRequest {
  settings: RequestedSettings;
  /** The snapshot that `settings.from` names. */
  origin?: NamedSnapshot | undefined;
  /** Absent for the Worker's key, which may choose anything. */
  grant?: Grant | undefined;
}

export function noSuchSandbox(name: string): HttpError {
  return notFound(`there is no sandbox "${name}"`, "`dunemux new` makes one");
}

function describeAge(milliseconds: number): string {
  const minutes = Math.round(milliseconds / 60_000);
  if (minutes < 2) {
    return `${Math.round(milliseconds / 1000)} s`;
  }
  return minutes < 120 ? `${minutes} minutes` : `${Math.round(minutes / 60)} hours`;
}

function describeDeath({ saved }: SandboxRecord): string {
  const found = `its container was found dead at ${timestamp(Date.now())}`;
  if (!saved) {
    return `${found}, and lost all its files`;
  }
  const age = describeAge(Date.now() - saved.takenAt);
  return `${found}, and lost what changed after ${timestamp(saved.takenAt)}: its newest snapshot was ${age} old`;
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
    this.record = loadRecord(ctx.storage.kv);
  }

  /** Its run, if its agent can be reached now. */
  get reachable(): Run | undefined {
    const run = this.record?.run;
    return run && run.state !== "starting" && this.container.platform.running ? run : undefined;
  }

  /** For a request that may change files: the agent's counters miss some, such as a rename. */
  touch(): void {
    const record = this.record;
    if (record?.run) {
      const { activity } = record.run;
      const wasSaved = activity.unsavedSince === undefined;
      activity.activeAt = Date.now();
      noteChange(activity, Date.now());
      if (wasSaved) {
        storeRecord(this.ctx.storage.kv, record);
      }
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

  /** With a `request` it is created if need be. A new one that does not start is not kept. */
  start(name: string, request?: StartRequest): Promise<SandboxRecord> {
    if (this.record?.run) {
      this.record.run.activity.activeAt = Date.now();
    }
    return this.#change(async () => {
      const old = this.record;
      if (!old && !request) {
        throw noSuchSandbox(name);
      }
      const { settings: asked = {}, origin, grant } = request ?? {};
      const requested = grant ? applyGrant(grant, asked, old?.settings) : asked;
      const images = Object.keys(this.container.platform.images);
      const settings = old
        ? changedSettings(name, old.settings, requested, !old.run)
        : newSettings(requested, images, origin?.image);
      const record = old ?? { version: RECORD_VERSION, name, settings, saved: origin };
      this.record = Object.assign(record, { settings });
      this.record.recordsId ??= crypto.randomUUID();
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
        if (record.loss) {
          throw new HttpError(502, "mount_failed", `it has stopped, but ${record.loss}`);
        }
      }
    });
  }

  remove(name: string): Promise<void> {
    this.#removing = true;
    return this.#change(() => this.#erase(name)).finally(() => (this.#removing = false));
  }

  /** Takes a snapshot if the sandbox is running, and otherwise gives its last. */
  snapshot(name: string): Promise<Snapshot & { image: string }> {
    return this.#change(async () => {
      const record = this.record;
      if (!record) {
        throw noSuchSandbox(name);
      }
      if (record.run) {
        await this.#takeSnapshot(record, record.run, "try again");
        await this.#save(record);
      }
      if (!record.saved) {
        throw sandboxStopped(name);
      }
      return { ...record.saved, image: record.settings.image };
    });
  }

  /** It starts the sandbox, so that a failure shows at once. A mount at that path gets new keys. */
  async mount(name: string, mount: Mount): Promise<void> {
    const record = await this.start(name);
    return this.#change(async () => {
      const before = record.mounts ?? [];
      const overlaps = ({ path }: Mount) =>
        `${path}/`.startsWith(`${mount.path}/`) || mount.path.startsWith(`${path}/`);
      const other = before.find(overlaps);
      if (record !== this.record || !record.run) {
        throw sandboxStopped(name);
      } else if (other && JSON.stringify(factsOf(other)) === JSON.stringify(factsOf(mount))) {
        Object.assign(other, mount, { label: other.label });
        return this.#save(record, false);
      } else if (other) {
        throw conflict(`a bucket at ${mount.path} would overlap ${other.path}`);
      } else if (before.length >= MOUNT_LIMIT) {
        throw conflict(`a sandbox can have at most ${MOUNT_LIMIT} buckets`);
      }
      record.mounts = [...before, mount];
      try {
        await this.container.mount(record, mount);
      } catch (error) {
        record.mounts = before;
        throw error;
      } finally {
        await this.#save(record, false);
      }
    });
  }

  unmount(name: string, path: string): Promise<void> {
    return this.#change(async () => {
      const record = this.record;
      const mount = record?.mounts?.find((each) => each.path === path);
      if (!record?.mounts || !mount) {
        throw notFound(`sandbox "${name}" has no bucket at ${path}`);
      }
      if (record.run) {
        await this.container.unmount(mount);
      }
      record.mounts = record.mounts.filter((each) => each !== mount);
      await this.#save(record, false);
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
      } else if (record?.run && Date.now() >= nextSnapshotAt(record, this.env)) {
        await this.#takeSnapshot(record, record.run).catch((error: unknown) => {
          record.snapshotFailure = `its recent changes are not saved yet. ${messageOf(error)}`;
        });
        await this.#save(record);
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
      record.loss = describeDeath(record);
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
    requireSnapshotInterval(this.env);
    const run: Run = {
      state: "starting",
      agentKey: randomId(AGENT_KEY_LENGTH),
      startedAt: Date.now(),
      activity: freshActivity(),
      progress: record.saved ? "restoring its files" : "starting its container",
    };
    // Stored first, with an alarm: if a deploy interrupts us, the alarm frees the reserved place.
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
      await this.container.start({ record, run, abandoned: () => this.#removing });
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
    const { saved } = record;
    if (saved) {
      saved.restoredAt = Date.now();
    }
    await this.#save(record);
    if (saved) {
      // Only the date that `snapshot ls` shows depends on this.
      await registryOf(this.env)
        .noteRestore(saved.id)
        .catch(() => undefined);
    }
  }

  async #takeSnapshot(record: SandboxRecord, run: Run, advice?: string): Promise<void> {
    try {
      record.saved = await this.container.snapshot(run);
      record.snapshotFailure = undefined;
      noteSnapshot(run.activity, record.saved.takenAt);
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
      const unsent = await this.container.flush(record);
      await this.#takeSnapshot(record, run, "it keeps running, and stops once a snapshot succeeds");
      run.filesSaved = true;
      await this.#save(record, false);
      // Someone may have come back while the snapshot was being taken.
      if (reason === "idle") {
        await measure(this.container.agent(run), run.activity);
      }
      if (reasonToStop(record, run)) {
        await this.container.destroy();
        record.loss =
          reason === "host-restart"
            ? `Cloudflare ended its container at ${timestamp(Date.now())}; its files were saved first`
            : undefined;
        record.loss = [record.loss, ...unsent].filter(Boolean).join("; ") || undefined;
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
    storeRecord(this.ctx.storage.kv, record);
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
    return this.ctx.storage.setAlarm(nextCheckAt(record, this.env));
  }
}
