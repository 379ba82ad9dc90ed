// What a sandbox's Durable Object stores, and how that is shown.

import { timestamp } from "../http";
import type { Activity } from "./activity";
import type { Settings } from "./settings";

export const RECORD_VERSION = 1;
export const SNAPSHOT_LIFE_MS = 30 * 24 * 60 * 60 * 1000;

export type StopReason = "request" | "idle" | "max-life" | "failure";

export interface Snapshot {
  id: string;
  size: number;
  takenAt: number;
}

/** One life of a container. */
export interface Run {
  state: "starting" | "running" | "stopping";
  agentKey: string;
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
  /** Absent while it is stopped. */
  run?: Run | undefined;
  /** What the next start resumes from. */
  saved?: Snapshot | undefined;
  stoppedBy?: StopReason | undefined;
  /** Files were lost, or it will not start. */
  loss?: string | undefined;
  snapshotFailure?: string | undefined;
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
  return {
    name: record.name,
    state: record.run?.state ?? "stopped",
    ...record.settings,
    startedAt: record.run?.startedAt,
    progress: record.run?.progress,
    savedAt: record.saved?.takenAt,
    stoppedBy: record.stoppedBy,
    notice: record.snapshotFailure ?? record.loss,
  };
}

export function hasExpired(takenAt: number): boolean {
  return Date.now() - takenAt > SNAPSHOT_LIFE_MS;
}

/** As clients get it, with what depends on the present time. */
export function toJson(summary: Summary): object {
  const { startedAt, savedAt } = summary;
  const expired = summary.state === "stopped" && savedAt !== undefined && hasExpired(savedAt);
  return {
    ...summary,
    startedAt: startedAt && timestamp(startedAt),
    uptime: startedAt && Date.now() - startedAt,
    savedAt: savedAt && timestamp(savedAt),
    notice: expired ? "its snapshot is over 30 days old, and has expired" : summary.notice,
  };
}
