// Sandbox names, their ids on the wire, and patterns, by the rules of src/proto/target.h.

import { invalid } from "./http";

const ENCODED_PREFIX = "dmx2";
const BASE32 = "abcdefghijklmnopqrstuvwxyz234567";
const ID = /^[a-z2-7]{1,128}$/;
const PLAIN_NAME = /^[a-z0-9][a-z0-9-]{0,62}$/;

export function isSandboxName(name: string): boolean {
  return (PLAIN_NAME.test(name) || ID.test(name)) && !name.startsWith(ENCODED_PREFIX);
}

export function checkPlainName(name: string | undefined, what: string): string {
  if (name === undefined || !PLAIN_NAME.test(name)) {
    throw invalid(`that is not a name for a ${what}`, "use up to 63 of a-z, 0-9 and -");
  }
  return name;
}

function decodeBase32(text: string): string {
  const bits = [...text].map((digit) => BASE32.indexOf(digit).toString(2).padStart(5, "0"));
  const bytes = bits.join("").match(/.{8}/g) ?? [];
  return String.fromCharCode(...bytes.map((byte) => parseInt(byte, 2)));
}

export function nameOfId(id: string): string {
  const name = id.startsWith(ENCODED_PREFIX) ? decodeBase32(id.slice(ENCODED_PREFIX.length)) : id;
  if (!ID.test(id) || !isSandboxName(name)) {
    throw invalid("Invalid sandbox ID format");
  }
  return name;
}

export function randomId(length: number): string {
  const bytes = crypto.getRandomValues(new Uint8Array(length));
  return [...bytes].map((byte) => BASE32[byte % BASE32.length]).join("");
}

export function checkPattern(pattern: string | undefined): string {
  if (pattern === undefined || !/^[a-z0-9*-]{1,128}$/.test(pattern)) {
    throw invalid("that is not a pattern of sandbox names", "use a-z, 0-9, - and *");
  }
  return pattern;
}

/** Not by a regular expression, which many stars would make slow. */
export function matches(pattern: string, name: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) {
    return name === pattern;
  }
  let at = name.startsWith(first) ? first.length : -1;
  for (const part of middle) {
    const found = at < 0 ? -1 : name.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && name.length - last.length >= at && name.endsWith(last);
}
