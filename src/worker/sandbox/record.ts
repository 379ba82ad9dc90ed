// What a sandbox's Durable Object stores, and how that is shown.

import type { Mount } from "../buckets/mount";
import { timestamp } from "../http";
import { type Activity, noteChange } from "./activity";
import type { Settings } from "./settings";

export const RECORD_VERSION = 2;
const SNAPSHOT_LIFE_MS = 30 * 24 * 60 * 60 * 1000;

export type StopReason = "request" | "idle" | "max-life" | "host-restart" | "failure";

export interface Snapshot {
  id: string;
  size: number;
  takenAt: number;
  restoredAt?: number | undefined;
  /** These two are those of the Run that it was taken of. */
  agentImage?: string | undefined;
  certificate?: string | undefined;
}

/** From a start to the next stop. */
export interface Run {
  state: "starting" | "running" | "stopping";
  agentKey: string;
  /** The platform's reference to the image that its agent came from, if that is known. */
  agentImage?: string | undefined;
  /** The checksum of the intercepting certificate on its disk. */
  certificate?: string | undefined;
  startedAt: number;
  activity: Activity;
  progress?: string | undefined;
  /** A stop that was asked for, and has not yet succeeded. */
  stopWanted?: boolean;
  /** While it is stopping: its last snapshot has been taken. */
  filesSaved?: boolean;
}

export interface SandboxRecord {
  version: number;
  name: string;
  settings: Settings;
  /** Names the folder of its jobs' records, so that a fork does not find them. */
  recordsId?: string;
  /** Its buckets, with their keys. */
  mounts?: Mount[];
  /** Absent while it is stopped. */
  run?: Run | undefined;
  /** What the next start resumes from. */
  saved?: Snapshot | undefined;
  stoppedBy?: StopReason | undefined;
  /** These three are for the user. `loss` says how its last run ended, if not as planned. */
  loss?: string | undefined;
  snapshotFailure?: string | undefined;
  agentFailure?: string | undefined;
}

/** Reads a record of any version so far, and gives it as the present one. */
export function loadRecord(kv: SyncKvStorage): SandboxRecord | undefined {
  const record = kv.get<SandboxRecord>("record");
  if (record && record.version > RECORD_VERSION) {
    throw new Error("this sandbox was written by a newer dunemux Worker: deploy that again");
  }
  // Version 1 did not track changes.
  if (record?.version === 1 && record.run) {
    noteChange(record.run.activity, record.run.startedAt);
  }
  return record && { ...record, version: RECORD_VERSION };
}

export function storeRecord(kv: SyncKvStorage, record: SandboxRecord): void {
  kv.put("record", record);
}

/** The part that the registry keeps. It holds no secret. */
export interface Summary extends Settings {
  name: string;
  state: Run["state"] | "stopped";
  startedAt: number | undefined;
  progress: string | undefined;
  savedAt: number | undefined;
  stoppedBy: StopReason | undefined;
  notice: string | undefined;
}

export function summarize(record: SandboxRecord): Summary {
  const notices = [record.snapshotFailure, record.loss, record.agentFailure];
  return {
    name: record.name,
    state: record.run?.state ?? "stopped",
    ...record.settings,
    startedAt: record.run?.startedAt,
    progress: record.run?.progress,
    savedAt: record.saved?.takenAt,
    stoppedBy: record.stoppedBy,
    notice: notices.filter(Boolean).join("; ") || undefined,
  };
}

/** By the platform's documented rule. Only a failed restore shows that a snapshot is really gone. */
export function expiryOf({ takenAt, restoredAt }: Snapshot): number {
  return (restoredAt ?? takenAt) + SNAPSHOT_LIFE_MS;
}

/** As clients get it, with what depends on the present time. */
export function toJson(summary: Summary): object {
  const { startedAt, savedAt } = summary;
  return {
    ...summary,
    startedAt: startedAt && timestamp(startedAt),
    uptime: startedAt && Date.now() - startedAt,
    savedAt: savedAt && timestamp(savedAt),
  };
}
