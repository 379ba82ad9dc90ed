// When a running sandbox is next checked, saved and stopped.

import type { Env } from "../env";
import { HttpError } from "../http";
import { expiryOf, type Run, type SandboxRecord, type StopReason } from "./record";

const MINUTE_MS = 60_000;
const DEFAULT_SNAPSHOT_MINUTES = 15;
const SHORTEST_CHECK_MS = 250;
/** Also the longest that the platform's SIGTERM goes unnoticed. */
const LONGEST_CHECK_MS = 20_000;
const CHECKS_PER_LIMIT = 4;
/** A running sandbox whose snapshot has only this long left gets a new one, changed or not. */
const RENEWAL_MS = 7 * 24 * 60 * MINUTE_MS;

function snapshotMinutes(env: Env): number {
  return Number(env.SNAPSHOT_MINUTES ?? DEFAULT_SNAPSHOT_MINUTES);
}

/** For a start. Sandboxes that are running already go on with the default. */
export function requireSnapshotInterval(env: Env): void {
  if (!(snapshotMinutes(env) > 0)) {
    throw new HttpError(
      501,
      "not_configured",
      `this Worker's SNAPSHOT_MINUTES is ${JSON.stringify(env.SNAPSHOT_MINUTES)}`,
      "set it to a number above 0 in its wrangler.jsonc",
    );
  }
}

function snapshotInterval(env: Env): number {
  const minutes = snapshotMinutes(env);
  return (minutes > 0 ? minutes : DEFAULT_SNAPSHOT_MINUTES) * MINUTE_MS;
}

/** Infinity if none is due. */
export function nextSnapshotAt({ run, saved }: SandboxRecord, env: Env): number {
  const forChanges = (run?.activity.unsavedSince ?? Infinity) + snapshotInterval(env);
  return Math.min(forChanges, saved ? expiryOf(saved) - RENEWAL_MS : Infinity);
}

export function nextCheckAt(record: SandboxRecord, env: Env): number {
  const { idle, maxLife } = record.settings;
  const limit = Math.min(idle || Infinity, maxLife, snapshotInterval(env));
  const pause = Math.max(SHORTEST_CHECK_MS, Math.min(LONGEST_CHECK_MS, limit / CHECKS_PER_LIMIT));
  const deadlines = [(record.run?.startedAt ?? 0) + maxLife, nextSnapshotAt(record, env)];
  return Math.min(Date.now() + pause, ...deadlines.filter((time) => time > Date.now()));
}

export function reasonToStop({ settings }: SandboxRecord, run: Run): StopReason | undefined {
  if (run.stopWanted) {
    return "request";
  }
  if (run.activity.terminating) {
    return "host-restart";
  }
  if (Date.now() - run.startedAt >= settings.maxLife) {
    return "max-life";
  }
  return settings.idle && Date.now() - run.activity.activeAt >= settings.idle ? "idle" : undefined;
}
