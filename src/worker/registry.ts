// The one Durable Object that knows of every sandbox, token, snapshot and preview. Each sandbox
// reports to it, so listing wakes none. No terminal or file passes through it.

import { DurableObject } from "cloudflare:workers";

import { FULL_GRANT } from "./access/grants";
import type { Token } from "./access/tokens";
import type { Env } from "./env";
import { matches } from "./names";
import type { Snapshot, Summary } from "./sandbox/record";

const SCHEMA_VERSION = 3;
const DEFAULT_MAX_RUNNING = 50;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS sandboxes (name TEXT PRIMARY KEY, awake INTEGER, value TEXT);
  CREATE INDEX IF NOT EXISTS awake_sandboxes ON sandboxes (name) WHERE awake;
  CREATE TABLE IF NOT EXISTS snapshots (name TEXT PRIMARY KEY, value TEXT);
  CREATE TABLE IF NOT EXISTS previews (label TEXT PRIMARY KEY, sandbox TEXT);
  CREATE TABLE IF NOT EXISTS tokens (id TEXT PRIMARY KEY, value TEXT);
  CREATE TABLE IF NOT EXISTS token_uses (
    token TEXT REFERENCES tokens (id) ON DELETE CASCADE,
    sandbox TEXT,
    PRIMARY KEY (token, sandbox)
  );
`;

export interface NamedSnapshot extends Snapshot {
  name: string;
  sandbox: string;
  image: string;
}

export class Registry extends DurableObject<Env> {
  readonly #sql = this.ctx.storage.sql;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    const version = ctx.storage.kv.get<number>("version") ?? SCHEMA_VERSION;
    if (version > SCHEMA_VERSION) {
      throw new Error("the registry was written by a newer dunemux Worker: deploy that again");
    }
    ctx.storage.kv.put("version", SCHEMA_VERSION);
    this.#sql.exec(SCHEMA);
    // In version 1 a token that wrote could choose anything, and its holder may depend on that.
    if (version === 1) {
      this.#sql.exec(
        `UPDATE tokens SET value = json_set(value, '$.grant', json(?))
         WHERE value ->> 'write' AND value ->> 'session' IS NULL`,
        JSON.stringify(FULL_GRANT),
      );
    }
  }

  *#values<T>(query: string, ...bindings: SqlStorageValue[]): Generator<T, undefined> {
    for (const row of this.#sql.exec<{ value: string }>(query, ...bindings)) {
      yield JSON.parse(row.value) as T;
    }
  }

  publish(summary: Summary): void {
    const awake = Number(summary.state !== "stopped");
    const value = JSON.stringify(summary);
    this.#sql.exec("REPLACE INTO sandboxes VALUES (?, ?, ?)", summary.name, awake, value);
  }

  /** Publishes a sandbox that is about to start, or else returns the cap that forbids it. */
  reserve(summary: Summary): number | undefined {
    const cap = Number(this.env.MAX_RUNNING ?? DEFAULT_MAX_RUNNING);
    const query = "SELECT count(*) AS others FROM sandboxes WHERE awake AND name != ?";
    const { others } = this.#sql.exec<{ others: number }>(query, summary.name).one();
    if (others < cap) {
      this.publish(summary);
      return undefined;
    }
    return cap;
  }

  forget(sandbox: string): void {
    this.#sql.exec("DELETE FROM sandboxes WHERE name = ?", sandbox);
    this.#sql.exec("DELETE FROM previews WHERE sandbox = ?", sandbox);
    this.#sql.exec("DELETE FROM token_uses WHERE sandbox = ?", sandbox);
    this.#sql.exec(
      "DELETE FROM tokens WHERE value ->> 'pattern' = ? AND value ->> 'session' NOT NULL",
      sandbox,
    );
  }

  listSandboxes(pattern: string, after: string, limit: number): Summary[] {
    const page: Summary[] = [];
    const query = "SELECT value FROM sandboxes WHERE name > ? ORDER BY name";
    for (const summary of this.#values<Summary>(query, after)) {
      if (matches(pattern, summary.name) && page.push(summary) === limit) {
        break;
      }
    }
    return page;
  }

  /** False if the name is taken. */
  addSnapshot(snapshot: NamedSnapshot): boolean {
    const query = "INSERT OR IGNORE INTO snapshots VALUES (?, ?)";
    return this.#sql.exec(query, snapshot.name, JSON.stringify(snapshot)).rowsWritten > 0;
  }

  findSnapshot(name: string): NamedSnapshot | undefined {
    return [...this.#values<NamedSnapshot>("SELECT value FROM snapshots WHERE name = ?", name)][0];
  }

  listSnapshots(pattern: string): NamedSnapshot[] {
    const all = [...this.#values<NamedSnapshot>("SELECT value FROM snapshots ORDER BY name")];
    return all.filter((snapshot) => matches(pattern, snapshot.sandbox));
  }

  /** Each restore renews a snapshot's 30 days. */
  noteRestore(id: string): void {
    this.#sql.exec(
      "UPDATE snapshots SET value = json_set(value, '$.restoredAt', ?) WHERE value ->> 'id' = ?",
      Date.now(),
      id,
    );
  }

  forgetSnapshot(name: string): void {
    this.#sql.exec("DELETE FROM snapshots WHERE name = ?", name);
  }

  addPreview(label: string, sandbox: string): void {
    this.#sql.exec("REPLACE INTO previews VALUES (?, ?)", label, sandbox);
  }

  findPreview(label: string): string | undefined {
    const query = "SELECT sandbox FROM previews WHERE label = ?";
    return this.#sql.exec<{ sandbox: string }>(query, label).toArray()[0]?.sandbox;
  }

  forgetPreview(label: string): void {
    this.#sql.exec("DELETE FROM previews WHERE label = ?", label);
  }

  /** False if its parent was revoked meanwhile. */
  addToken(token: Token): boolean {
    this.#sql.exec("DELETE FROM tokens WHERE value ->> 'expiresAt' <= ?", Date.now());
    if (token.parent && !this.useToken(token.parent)) {
      return false;
    }
    this.#sql.exec("INSERT INTO tokens VALUES (?, ?)", token.id, JSON.stringify(token));
    return true;
  }

  /** Remembers the sandbox that it is used on, so that revoking it knows whom to tell. */
  useToken(id: string, sandbox?: string): Token | undefined {
    const query = "SELECT value FROM tokens WHERE id = ? AND value ->> 'revoked' IS NULL";
    const [token] = this.#values<Token>(query, id);
    const usedOn = token?.session ? token.pattern : sandbox;
    if (token && usedOn && matches(token.pattern, usedOn)) {
      const use = "INSERT OR IGNORE INTO token_uses SELECT ?, name FROM sandboxes WHERE name = ?";
      this.#sql.exec(use, id, usedOn);
    }
    return token;
  }

  listTokens(): Token[] {
    const query = "SELECT value FROM tokens WHERE value ->> 'expiresAt' > ? ORDER BY rowid";
    return [...this.#values<Token>(query, Date.now())];
  }

  /**
   * Refuses a token and its links from now on, and returns where they may still be connected. They
   * stay listed until forgetToken, so that a revocation that failed half way can be repeated.
   */
  revokeToken(id: string): { token: string; sandbox: string }[] {
    const family = "SELECT id FROM tokens WHERE ?1 IN (id, value ->> 'parent')";
    this.#sql.exec(
      `UPDATE tokens SET value = json_set(value, '$.revoked', 1) WHERE id IN (${family})`,
      id,
    );
    const open = "SELECT name FROM sandboxes WHERE awake UNION SELECT sandbox FROM previews";
    const query = `SELECT * FROM token_uses WHERE token IN (${family}) AND sandbox IN (${open})`;
    return this.#sql.exec<{ token: string; sandbox: string }>(query, id).toArray();
  }

  forgetToken(id: string): void {
    this.#sql.exec("DELETE FROM tokens WHERE ? IN (id, value ->> 'parent')", id);
  }
}
