// A bucket that a sandbox has as a folder.

import { field, type Fields, FLAG, invalid, TEXT } from "../http";
import { randomId } from "../names";

export const MOUNT_LIMIT = 16;
const LABEL_LENGTH = 24;
const PATH = /^(\/(?!\.\.?(\/|$))[^/\s=\\\p{Cc}]+)+$/u;
const PREFIX = /^(\/(?!\.\.?(\/|$))[^/,\p{Cc}]+)*$/u;

/** What clients are told of it. */
export interface MountFacts {
  path: string;
  bucket: string;
  /** "", or "/a/b". */
  prefix: string;
  /** Absent for AWS. */
  url: string | undefined;
  readOnly: boolean;
}

export interface Mount extends MountFacts {
  /** By which the sandbox's requests name it. */
  label: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
}

function readText(fields: Fields, name: string, pattern: RegExp): string {
  const text = field(fields, name, TEXT) ?? "";
  if (text.length > 1024 || !pattern.test(text)) {
    throw invalid(`a mount cannot have that "${name}"`);
  }
  return text;
}

export function readMount(fields: Fields): Mount {
  const path = readText(fields, "path", PATH);
  if (path === "/workspace") {
    throw invalid("a bucket cannot be at /workspace", "give it a folder of its own, such as /data");
  }
  return {
    path,
    bucket: readText(fields, "bucket", /^[\w-][\w.-]*$/),
    prefix: readText(fields, "prefix", PREFIX),
    url: readText(fields, "url", /^(https?:\/\/[^\s,@?#]+)?$/) || undefined,
    readOnly: field(fields, "readOnly", FLAG) ?? false,
    label: randomId(LABEL_LENGTH),
    region: "us-east-1",
    accessKeyId: readText(fields, "accessKeyId", /^[!-~]+$/),
    secretAccessKey: readText(fields, "secretAccessKey", /./),
  };
}

export function factsOf({ path, bucket, prefix, url, readOnly }: Mount): MountFacts {
  return { path, bucket, prefix, url, readOnly };
}
