// Whether a sandbox is in use, and whether its files may have changed. Only what happens inside
// counts, so watching keeps nothing awake.

import type { Agent } from "../agent";
import { type Fields, readFields } from "../http";

/** Of one core. The smallest instance has a sixteenth of one, and a prompt uses none. */
const BUSY_CPU_SHARE = 0.01;
const TIMEOUT_MS = 10_000;

export interface Activity {
  activeAt: number;
  /** When a change was last noticed. */
  changedAt?: number;
  /** The earliest time at which a change that is in no snapshot can have been made. */
  unsavedSince?: number | undefined;
  /** The platform has sent SIGTERM, and will end the container within 15 minutes. */
  terminating?: boolean;
  /** The agent's counters, as last read. doc/protocol.md describes them. */
  measuredAt: number;
  bytes: number;
  cpuMs: number;
  changes?: number;
}

export function freshActivity(): Activity {
  return { activeAt: Date.now(), measuredAt: Date.now(), bytes: 0, cpuMs: 0, changes: 0 };
}

/** Files may have changed between `since` and now. */
export function noteChange(activity: Activity, since: number): void {
  activity.changedAt = Date.now();
  activity.unsavedSince ??= since;
}

/** A snapshot that was begun at `takenAt` has succeeded. It may lack what was noticed later. */
export function noteSnapshot(activity: Activity, takenAt: number): void {
  activity.unsavedSince = (activity.changedAt ?? 0) > takenAt ? takenAt : undefined;
}

/** An agent that does not answer, or answers nonsense, is idle, and its files may have changed. */
export async function measure(agent: Agent, activity: Activity): Promise<void> {
  const { bytes, cpuMs, changes, terminating } = await agent
    .get("/v1/activity", TIMEOUT_MS)
    .then(readFields)
    .catch((): Fields => ({}));
  if (typeof bytes !== "number" || typeof cpuMs !== "number") {
    noteChange(activity, activity.measuredAt);
    return;
  }
  const now = Date.now();
  const computed = cpuMs - activity.cpuMs > (now - activity.measuredAt) * BUSY_CPU_SHARE;
  const active = computed || bytes !== activity.bytes;
  // A sandbox that has run since before a deploy may have an agent that does not count changes.
  const counter = typeof changes === "number" ? changes : cpuMs;
  if (active || counter !== activity.changes) {
    noteChange(activity, activity.measuredAt);
  }
  Object.assign(activity, {
    activeAt: active ? now : activity.activeAt,
    terminating: terminating === true,
    measuredAt: now,
    bytes,
    cpuMs,
    changes: counter,
  });
}
