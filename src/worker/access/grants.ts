// What a token may choose for a sandbox. Size costs money, and an allowed host may come with the
// Worker's secret headers.

import { field, type Fields, FLAG, HttpError, invalid } from "../http";
import { matches } from "../names";
import {
  DEFAULT_INSTANCE,
  INSTANCES,
  readHosts,
  readInstance,
  type RequestedSettings,
  type Settings,
} from "../sandbox/settings";

/** `instance` is the largest size. `internet` does not include `allowHosts`. */
export type Grant = Pick<Settings, "instance" | "internet" | "allowHosts">;

export const FULL_GRANT: Grant = { instance: "standard-4", internet: true, allowHosts: ["*"] };

/** Undefined for a read-only token, which can choose nothing. */
export function readGrant(fields: Fields, write: boolean): Grant | undefined {
  const [instance, allowHosts = []] = [readInstance(fields), readHosts(fields)];
  const internet = field(fields, "internet", FLAG) ?? false;
  if (!write && (instance || internet || allowHosts.length > 0)) {
    throw invalid("a read-only token starts nothing, so it has no size or network", "add --write");
  }
  return write ? { instance: instance ?? DEFAULT_INSTANCE, internet, allowHosts } : undefined;
}

function beyondGrant(message: string, flag: string): HttpError {
  const advice = `ask whoever holds the Worker's key for a token that was created with ${flag}`;
  return new HttpError(403, "forbidden", message, advice);
}

/**
 * The settings that a token's request leads to. What an existing sandbox has was chosen by someone
 * who was allowed to, and may be asked for again. A new one is never larger than the grant.
 */
export function applyGrant(
  grant: Grant,
  requested: RequestedSettings,
  old: Settings | undefined,
): RequestedSettings {
  const isTooLarge = (size: Settings["instance"]) =>
    INSTANCES.indexOf(size) > INSTANCES.indexOf(grant.instance);
  const { instance, internet, allowHosts = [] } = requested;
  if (instance && instance !== old?.instance && isTooLarge(instance)) {
    throw beyondGrant(`this token allows sizes up to ${grant.instance}`, `--instance ${instance}`);
  }
  if (internet && !old?.internet && !grant.internet) {
    throw beyondGrant("this token does not allow the internet", "--internet");
  }
  const allowed = [...grant.allowHosts, ...(old?.allowHosts ?? [])];
  const host = allowHosts.find((each) => !allowed.some((pattern) => matches(pattern, each)));
  if (host) {
    throw beyondGrant(`this token does not allow the host ${host}`, `--allow-host ${host}`);
  }
  return !old && isTooLarge(DEFAULT_INSTANCE)
    ? { instance: grant.instance, ...requested }
    : requested;
}
