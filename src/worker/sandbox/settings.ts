// What a user chooses about a sandbox.

import { BYTES, conflict, DURATION, field, type Fields, FLAG, invalid, TEXT, TEXTS } from "../http";

/** From the smallest. Cloudflare's types have "basic", but its documentation says it is refused. */
export const INSTANCES = [
  "lite",
  "basic",
  "standard-1",
  "standard-2",
  "standard-3",
  "standard-4",
] as const;
export const DEFAULT_INSTANCE = "standard-1";
const HOST_PATTERN = /^(\*|(\*\.)?[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63}){0,8})$/;
const ALLOWED_HOSTS_LIMIT = 100;
const MINUTE_MS = 60 * 1000;

export interface Settings {
  image: string;
  instance: (typeof INSTANCES)[number];
  internet: boolean;
  allowHosts: string[];
  /** 0 means never. */
  idle: number;
  maxLife: number;
  from?: string;
  /** The bytes that the records of its jobs may take. 0 is none, and absent the agent's default. */
  record?: number;
}

export type RequestedSettings = Partial<Settings>;

const DEFAULTS: Settings = {
  image: "default",
  instance: DEFAULT_INSTANCE,
  internet: false,
  allowHosts: [],
  idle: 15 * MINUTE_MS,
  maxLife: 24 * 60 * MINUTE_MS,
};

/** Not the image, which is part of its snapshot; nor the network, which its user relies on. */
const CHOSEN_AT_EACH_START: readonly string[] = ["instance", "idle", "maxLife", "record"];

export function readInstance(fields: Fields): Settings["instance"] | undefined {
  const wanted = field(fields, "instance", TEXT);
  const instance = INSTANCES.find((known) => known === wanted);
  if (wanted !== undefined && !instance) {
    throw invalid("there is no such instance size", `choose one of: ${INSTANCES.join(", ")}`);
  }
  return instance;
}

export function readHosts(fields: Fields): string[] | undefined {
  const hosts = field(fields, "allowHosts", TEXTS)?.map((host) => host.toLowerCase());
  if (hosts && hosts.length > ALLOWED_HOSTS_LIMIT) {
    throw invalid(`at most ${ALLOWED_HOSTS_LIMIT} hosts can be allowed`, "use *.example.com");
  }
  const malformed = hosts?.find((host) => !HOST_PATTERN.test(host));
  if (malformed !== undefined) {
    throw invalid(
      `"${malformed}" is not a host name`,
      "write it like example.com or *.example.com, with no scheme, port or path",
    );
  }
  return hosts && [...new Set(hosts)].sort();
}

export function readRequestedSettings(fields: Fields): RequestedSettings {
  const requested = {
    image: field(fields, "image", TEXT),
    instance: readInstance(fields),
    internet: field(fields, "internet", FLAG),
    allowHosts: readHosts(fields),
    idle: field(fields, "idle", DURATION),
    maxLife: field(fields, "maxLife", DURATION),
    record: field(fields, "record", BYTES),
    from: field(fields, "from", TEXT),
  };
  if (requested.maxLife === 0) {
    throw invalid("a sandbox's longest life cannot be 0");
  }
  if (requested.internet && requested.allowHosts?.length) {
    throw invalid("a sandbox has either the internet or a list of allowed hosts");
  }
  return Object.fromEntries(Object.entries(requested).filter(([, value]) => value !== undefined));
}

/** `inherited` is the image of the snapshot that it starts from, which need not be offered still. */
export function newSettings(
  requested: RequestedSettings,
  images: string[],
  inherited?: string,
): Settings {
  const settings = { ...DEFAULTS, image: inherited ?? DEFAULTS.image, ...requested };
  if (inherited !== undefined && settings.image !== inherited) {
    throw conflict(`that snapshot has the image "${inherited}"`, "leave --image out");
  }
  if (inherited === undefined && !images.includes(settings.image)) {
    throw invalid(`there is no image "${settings.image}"`, `choose one of: ${images.join(", ")}`);
  }
  return settings;
}

/** Each setting as the user would have asked for it. */
function describe(settings: Settings): Record<string, string> {
  const { image, instance, internet, allowHosts, idle, maxLife, from, record } = settings;
  const hosts = allowHosts.map((host) => `--allow-host ${host}`).join(" ");
  const network = internet ? "--internet" : hosts || "no network";
  const time = (ms: number) => (ms % MINUTE_MS ? `${ms / 1000}s` : `${ms / MINUTE_MS}m`);
  return {
    image: `--image ${image}`,
    instance: `--instance ${instance}`,
    internet: network,
    allowHosts: network,
    idle: `--idle ${idle ? time(idle) : "never"}`,
    maxLife: `--max-life ${time(maxLife)}`,
    from: from ? `--from ${from}` : "no --from",
    record: record === undefined ? "no --record" : `--record ${record || "off"}`,
  };
}

export function changedSettings(
  name: string,
  old: Settings,
  requested: RequestedSettings,
  stopped: boolean,
): Settings {
  for (const [key, value] of Object.entries(requested)) {
    const current = JSON.stringify(old[key as keyof Settings] ?? null);
    const changeable = CHOSEN_AT_EACH_START.includes(key);
    if (current !== JSON.stringify(value) && !(stopped && changeable)) {
      throw conflict(
        `sandbox "${name}" exists, with ${describe(old)[key]}`,
        changeable ? "stop it first" : "choose another name, or remove it first",
      );
    }
  }
  return { ...old, ...requested };
}
