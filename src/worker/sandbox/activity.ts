// Whether a sandbox is in use. Only what happens inside counts, so watching keeps nothing awake.

import type { Agent } from "../agent";
import { readFields } from "../http";

/** Of one core. The smallest instance has a sixteenth of one, and a prompt uses none. */
const BUSY_CPU_SHARE = 0.01;
const TIMEOUT_MS = 10_000;

export interface Activity {
  activeAt: number;
  /** The agent's counters, as last read. */
  measuredAt: number;
  bytes: number;
  cpuMs: number;
}

export function freshActivity(): Activity {
  return { activeAt: Date.now(), measuredAt: Date.now(), bytes: 0, cpuMs: 0 };
}

/** An agent that does not answer, or answers nonsense, is idle. */
export async function measure(agent: Agent, activity: Activity): Promise<void> {
  const { bytes, cpuMs } = await agent
    .get("/v1/activity", TIMEOUT_MS)
    .then(readFields)
    .catch(() => ({ bytes: undefined, cpuMs: undefined }));
  if (typeof bytes !== "number" || typeof cpuMs !== "number") {
    return;
  }
  const now = Date.now();
  const computed = cpuMs - activity.cpuMs > (now - activity.measuredAt) * BUSY_CPU_SHARE;
  const activeAt = computed || bytes !== activity.bytes ? now : activity.activeAt;
  Object.assign(activity, { activeAt, measuredAt: now, bytes, cpuMs });
}
