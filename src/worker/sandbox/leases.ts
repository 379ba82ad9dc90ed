// Connections that must end when their token or preview does.

/** Long enough for a request that was admitted just before a revocation to have arrived. */
const REVOCATION_MEMORY_MS = 5 * 60 * 1000;

export class Leases {
  readonly #open = new Map<string, { controller: AbortController; timer: number | null }>();
  readonly #revokedAt = new Map<string, number>();

  /** Shared by all connections of one holder. It fires on revocation, and at `expiresAt`. */
  signalFor(holder: string, expiresAt?: number): AbortSignal {
    if (this.#revokedAt.has(holder)) {
      return AbortSignal.abort();
    }
    const lease = this.#open.get(holder) ?? {
      controller: new AbortController(),
      timer: expiresAt ? setTimeout(() => this.revoke(holder), expiresAt - Date.now()) : null,
    };
    this.#open.set(holder, lease);
    return lease.controller.signal;
  }

  revoke(holder: string): void {
    for (const [old, revokedAt] of this.#revokedAt) {
      if (Date.now() - revokedAt > REVOCATION_MEMORY_MS) {
        this.#revokedAt.delete(old);
      }
    }
    this.#revokedAt.set(holder, Date.now());
    const lease = this.#open.get(holder);
    this.#open.delete(holder);
    clearTimeout(lease?.timer ?? null);
    lease?.controller.abort();
  }

  /** Call once the container has ended: a pending timer keeps the Durable Object billed. */
  clear(): void {
    this.#open.forEach((lease) => clearTimeout(lease.timer));
    this.#open.clear();
  }
}
