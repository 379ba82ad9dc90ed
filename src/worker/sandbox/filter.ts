// A terminal's socket for someone who may only watch, or only type. The agent is told the same, but
// is not trusted with it, so every message is decided here.

import { parseFields } from "../http";

/** "none" passes everything on, for a Durable Object that only needs to hold both ends. */
export type Restriction = "watch" | "type" | "none";

/**
 * A Worker can neither pause a socket nor see its queue. So it counts what the other side has not
 * acknowledged, and closes the connection before that can fill its memory. Clients resume.
 */
const OUTPUT_LIMIT = 4 << 20;
const INPUT_LIMIT = 1 << 20;
const FIRST_SCREEN_LIMIT = 16 << 20;
const FRAME_LIMIT = 4096;

/** The agent answers this with an `error`, and does nothing else: see doc/protocol.md. */
const PROBE = JSON.stringify({ type: "resize", cols: 0, rows: 0 });
const UNANSWERED_PROBE_LIMIT = 4;

const CLOSE_NORMAL = 1000;
const CLOSE_POLICY = 1008;
const CLOSE_ERROR = 1011;
const CLOSE_TRY_AGAIN = 1013;

type Message = string | ArrayBuffer;

function sizeOf(message: Message): number {
  return typeof message === "string" ? message.length : message.byteLength;
}

function frameOf(message: Message): Record<string, unknown> {
  return (
    (typeof message === "string" && message.length <= FRAME_LIMIT && parseFields(message)) || {}
  );
}

/** Bytes that were passed on, less those that the receiver has counted since. */
class Backlog {
  #bytes = 0;
  #acknowledged = 0;

  constructor(private limit: number) {}

  /** Whether there is room for them. */
  add(bytes: number): boolean {
    return (this.#bytes += bytes) <= this.limit;
  }

  widen(bytes: number): void {
    this.limit += bytes;
  }

  startAt(count: unknown): void {
    this.#acknowledged = typeof count === "number" ? count : 0;
  }

  acknowledge(count: unknown): void {
    if (typeof count === "number" && count > this.#acknowledged) {
      this.#bytes = Math.max(0, this.#bytes - (count - this.#acknowledged));
      this.#acknowledged = count;
    }
  }
}

class Filter {
  readonly #output = new Backlog(OUTPUT_LIMIT);
  readonly #input = new Backlog(INPUT_LIMIT);
  readonly #revoked = (): void => this.#close(CLOSE_POLICY, "Access has ended");
  #hadScreen = false;
  #unansweredProbes = 0;
  #closed = false;

  constructor(
    private readonly client: WebSocket,
    private readonly agent: WebSocket,
    private readonly restriction: Restriction,
    private readonly lease: AbortSignal,
  ) {
    for (const socket of [client, agent]) {
      socket.binaryType = "arraybuffer";
      socket.accept();
      socket.addEventListener("close", ({ code, reason }) => this.#passClose(socket, code, reason));
      socket.addEventListener("error", () => this.#close(CLOSE_ERROR, "Connection lost"));
    }
    client.addEventListener("message", ({ data }) => this.#fromClient(data as Message));
    agent.addEventListener("message", ({ data }) => this.#fromAgent(data as Message));
    lease.addEventListener("abort", this.#revoked);
    if (lease.aborted) {
      this.#revoked();
    }
  }

  #fromClient(message: Message): void {
    if (typeof message === "string") {
      const frame = frameOf(message);
      this.#output.acknowledge(frame.type === "ack" && frame.position);
      if (this.restriction === "none" && !this.#closed) {
        this.agent.send(message);
      } else if (message === PROBE) {
        this.#probe();
      }
    } else if (this.restriction !== "watch") {
      this.#pass(message, this.agent, this.#input);
    }
  }

  #probe(): void {
    if (this.#unansweredProbes < UNANSWERED_PROBE_LIMIT && !this.#closed) {
      this.#unansweredProbes++;
      this.agent.send(PROBE);
    }
  }

  #fromAgent(message: Message): void {
    const frame = frameOf(message);
    if (frame.type === "ready") {
      this.#input.startAt(frame.input);
      this.#output.startAt(frame.position);
    } else if (frame.type === "ack") {
      this.#input.acknowledge(frame.input);
    } else if (frame.type === "error") {
      this.#unansweredProbes = Math.max(0, this.#unansweredProbes - 1);
    } else if (frame.type === "screen" && !this.#hadScreen) {
      // A screen cannot be resumed half way, so one must always fit.
      this.#hadScreen = true;
      this.#output.widen(Math.min(Number(frame.byteLength) || 0, FIRST_SCREEN_LIMIT));
    }
    this.#pass(message, this.client, this.#output);
  }

  #pass(message: Message, receiver: WebSocket, backlog: Backlog): void {
    // Even an empty message takes room in a queue.
    if (!backlog.add(Math.max(1, sizeOf(message)))) {
      this.#close(CLOSE_TRY_AGAIN, "Terminal client backpressure");
    } else if (!this.#closed) {
      receiver.send(message);
    }
  }

  /** The agent hears nothing of the client's choosing, not even a reason. */
  #passClose(from: WebSocket, code: number, reason: string): void {
    if (from === this.client) {
      this.#close(CLOSE_NORMAL, "");
    } else {
      this.#close(code === CLOSE_NORMAL ? code : CLOSE_ERROR, reason);
    }
  }

  #close(code: number, reason: string): void {
    if (this.#closed) {
      return;
    }
    this.#closed = true;
    this.lease.removeEventListener("abort", this.#revoked);
    for (const socket of [this.client, this.agent]) {
      try {
        socket.close(code, reason);
      } catch {
        // It has closed already.
      }
    }
  }
}

/** Takes the agent's end, and returns the one to hand to the client. */
export function restrict(
  agent: WebSocket,
  restriction: Restriction,
  lease: AbortSignal,
): WebSocket {
  const { 0: outer, 1: inner } = new WebSocketPair();
  new Filter(inner, agent, restriction, lease);
  return outer;
}
