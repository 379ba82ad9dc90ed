// The shared session's stream (doc/protocol.md), over as many sockets as it takes.

export interface Session {
  name: string;
  write: boolean;
}

export interface Size {
  cols: number;
  rows: number;
}

export type State = "live" | "behind" | "reconnecting" | "unreachable";

export interface Listener {
  session(session: Session): void;
  /** These two call `done` once they have taken effect, and neither is called again before. */
  output(bytes: Uint8Array, done: () => void): void;
  /** If `fresh`, the output that follows paints a new terminal. */
  resize(size: Size, fresh: boolean, done: () => void): void;
  state(state: State): void;
  outputSkipped(): void;
  inputRefused(): void;
  inputLost(): void;
  over(why: string): void;
}

interface Frame {
  type?: unknown;
  [field: string]: unknown;
}

/** Something that has arrived, and waits for its turn on the screen. */
interface Step {
  arrived: number;
  /** In bytes, of output that a fresh screen could stand in for. */
  length: number;
  run(done: () => void): void;
}

const MAX_SIZE = 1000;
const MAX_SCREEN_BYTES = 64 << 20;
const MAX_UNPAINTED_BYTES = 16 << 20;
const PAINT_BYTES = 16 << 10;
const MAX_LAG_MS = 1000;
const UNREACHABLE_AFTER_ATTEMPTS = 6;
/** The two clocks, and the way between them, may differ by this much. */
const EXPIRY_SLACK_MS = 2000;
const INPUT_WINDOW = 256 << 10;
const OUTPUT_WINDOW = 1 << 20;
const CLOSE_POLICY = 1008;
const RETRY_LIMIT_MS = 5000;
const REQUEST_TIMEOUT_MS = 10_000;
const PROBE_INTERVAL_MS = 6000;
const SILENT_INTERVALS_LIMIT = 2;
/** The session's server answers this with an `error`, and does nothing else. */
const PROBE = JSON.stringify({ type: "resize", cols: 0, rows: 0 });
const EXPIRED = "This link has expired. Ask for a new one.";
const REVOKED = "This link was revoked by whoever shared it.";
const MISTYPED = "This link is mistyped or cut short. Copy all of it, or ask for a new one.";
const UNDELIVERED = "What you last typed may not have arrived.";

function count(value: unknown, max: number = Number.MAX_SAFE_INTEGER): number {
  if (typeof value !== "number" || !Number.isInteger(value) || value < 0 || value > max) {
    throw new RangeError("the server sent a bad number");
  }
  return value;
}

function sizeOf(frame: Frame): Size {
  const side = (value: unknown): number => Math.max(1, count(value, MAX_SIZE));
  return { cols: side(frame.cols), rows: side(frame.rows) };
}

function exitText(frame: Frame): string {
  const code = (frame.exit as { code?: unknown } | undefined)?.code;
  const status = typeof code === "number" && code > 0 ? ` with status ${code}` : "";
  return `The session has ended${status}.`;
}

export class Connection {
  private readonly client = crypto.getRandomValues(new BigUint64Array(2)).join("x");
  private socket: WebSocket | undefined;
  private ready = false;
  private finished = false;
  private attempts = 0;
  private position: number | undefined;
  private screen: { frame: Frame; pieces: Uint8Array[]; missing: number } | undefined;
  private steps: Step[] = [];
  private painting = false;
  private unpainted = 0;
  /** When the last step that cannot be skipped was done. Lag counts from there. */
  private settled = 0;
  private skipping = false;
  private expires = Infinity;
  private unacknowledged = 0;
  private silentIntervals = 0;
  private probing = false;
  /** Typed, and not yet acknowledged. It starts at the offset `inputTaken`. */
  private input: number[] = [];
  private inputTaken = 0;
  private inputSent = 0;

  constructor(
    private readonly token: string,
    private readonly listener: Listener,
  ) {
    void this.open();
    setInterval(() => this.checkSilence(), PROBE_INTERVAL_MS);
  }

  type(bytes: Uint8Array): void {
    if (!this.ready && !this.skipping) {
      this.listener.inputRefused();
      return;
    }
    bytes.forEach((byte) => this.input.push(byte));
    this.sendInput();
  }

  /** A browser never learns why a socket was refused, so the token is tried over HTTP first. */
  private async askForSession(): Promise<Session | undefined> {
    try {
      const reply = await fetch("session", {
        headers: { Authorization: `Bearer ${this.token}` },
        cache: "no-store",
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      });
      if (reply.ok) {
        const session = (await reply.json()) as Partial<Session> & { expiresIn?: number };
        this.expires = Date.now() + (session.expiresIn ?? Infinity);
        return { name: String(session.name ?? ""), write: session.write === true };
      }
      if (reply.status === 401 || reply.status === 403) {
        const { code } = (await reply.json()) as { code?: string };
        this.finish(code === "expired" ? EXPIRED : code === "revoked" ? REVOKED : MISTYPED);
      } else if (reply.status === 404 || reply.status === 410) {
        this.finish("The session has ended.");
      }
    } catch {
      // The network is down, which the caller takes as any other failure.
    }
    return undefined;
  }

  private async open(): Promise<void> {
    const session = await this.askForSession();
    if (!session) {
      this.retry();
      return;
    }
    this.listener.session(session);
    const url = new URL(`socket?stream=1&client=${this.client}`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    if (this.position !== undefined) {
      url.searchParams.set("position", String(this.position));
    }
    // A page cannot set a socket's headers, and a token in the URL would end up in logs.
    const socket = new WebSocket(url, ["dunemux", `token.${this.token}`]);
    socket.binaryType = "arraybuffer";
    socket.onmessage = (event: MessageEvent<ArrayBuffer | string>): void =>
      this.receive(event.data);
    socket.onclose = (event: CloseEvent): void =>
      event.code === CLOSE_POLICY
        ? this.finish(Date.now() > this.expires - EXPIRY_SLACK_MS ? EXPIRED : REVOKED)
        : this.retry();
    this.socket = socket;
  }

  /** Only an answer on this very socket shows that it still leads to the session. */
  private checkSilence(): void {
    if (!this.socket) {
      return;
    }
    if (this.silentIntervals++ >= SILENT_INTERVALS_LIMIT) {
      this.retry();
    } else if (this.ready && !this.probing) {
      this.probing = true;
      this.socket.send(PROBE);
    }
  }

  private drop(): void {
    if (this.socket) {
      this.socket.onmessage = this.socket.onclose = null;
      this.socket.close();
    }
    this.socket = this.screen = undefined;
    this.ready = this.probing = false;
    this.silentIntervals = 0;
  }

  private retry(): void {
    this.drop();
    this.skipping = false;
    if (Date.now() > this.expires) {
      this.finish(EXPIRED);
    }
    if (this.finished) {
      return;
    }
    this.listener.state(
      this.attempts < UNREACHABLE_AFTER_ATTEMPTS ? "reconnecting" : "unreachable",
    );
    const ceiling = Math.min(RETRY_LIMIT_MS, 250 * (2 ** this.attempts++ - 1));
    setTimeout(() => void this.open(), ceiling * (0.5 + Math.random() / 2));
  }

  private finish(why: string): void {
    this.drop();
    if (!this.finished) {
      this.finished = true;
      this.skipping = false;
      this.listener.over(this.input.length > 0 ? `${why} ${UNDELIVERED}` : why);
    }
  }

  private receive(message: ArrayBuffer | string): void {
    this.silentIntervals = 0;
    try {
      if (typeof message === "string") {
        this.receiveFrame(JSON.parse(message) as Frame);
      } else {
        this.receiveBytes(new Uint8Array(message));
        this.acknowledgeOutput(message.byteLength);
      }
    } catch {
      this.startOver();
    }
  }

  private startOver(): void {
    this.position = undefined;
    this.retry();
  }

  private receiveFrame(frame: Frame): void {
    switch (frame.type) {
      case "ready":
        this.ready = true;
        this.skipping = false;
        this.acknowledgeInput(count(frame.input), true);
        break;
      case "ack":
        this.acknowledgeInput(count(frame.input), false);
        break;
      case "screen":
        this.screen = { frame, pieces: [], missing: count(frame.byteLength, MAX_SCREEN_BYTES) };
        this.receiveBytes(new Uint8Array());
        break;
      case "size":
        this.resize(sizeOf(frame), false);
        this.advance(1);
        break;
      case "skip":
        this.advance(count(frame.byteLength));
        break;
      case "live":
        this.attempts = 0;
        this.queue(0, (done) => {
          if (this.ready) {
            this.listener.state("live");
          }
          done();
        });
        break;
      case "exit":
        this.finish(exitText(frame));
        break;
      case "error":
        if (this.probing && !frame.code) {
          this.probing = false;
        } else {
          this.startOver();
        }
        break;
    }
  }

  private advance(distance: number): void {
    this.position = (this.position ?? 0) + distance;
  }

  private receiveBytes(bytes: Uint8Array): void {
    const screen = this.screen;
    if (!screen) {
      this.advance(bytes.length);
      for (let at = 0; at < bytes.length; at += PAINT_BYTES) {
        const piece = bytes.subarray(at, at + PAINT_BYTES);
        this.queue(piece.length, (done) => this.listener.output(piece, done));
      }
      return;
    }
    screen.pieces.push(bytes);
    screen.missing -= bytes.length;
    if (screen.missing <= 0) {
      this.screen = undefined;
      this.position = count(screen.frame.position);
      this.steps = [];
      this.unpainted = 0;
      this.resize(sizeOf(screen.frame), true);
      screen.pieces.forEach((piece) => this.queue(0, (done) => this.listener.output(piece, done)));
      if (screen.frame.gap === true) {
        this.listener.outputSkipped();
      }
    }
  }

  private resize(size: Size, fresh: boolean): void {
    this.queue(0, (done) => this.listener.resize(size, fresh, done));
  }

  private queue(length: number, run: Step["run"]): void {
    this.steps.push({ arrived: performance.now(), length, run });
    this.unpainted += length;
    if (!this.painting) {
      this.paint();
    }
  }

  private paint(): void {
    const oldest = this.steps[0];
    const lag = oldest?.length ? performance.now() - Math.max(oldest.arrived, this.settled) : 0;
    const limit = lag > MAX_LAG_MS ? PAINT_BYTES : MAX_UNPAINTED_BYTES;
    if (this.ready && this.unpainted > limit) {
      this.skipToPresent();
    }
    const step = this.steps.shift();
    this.painting = step !== undefined;
    this.unpainted -= step?.length ?? 0;
    step?.run(() => {
      this.settled = step.length ? this.settled : performance.now();
      this.paint();
    });
  }

  /** Keys are held meanwhile: one of them may be the Ctrl-C that ends the flood. */
  private skipToPresent(): void {
    this.drop();
    this.steps = [];
    this.unpainted = 0;
    this.position = undefined;
    this.skipping = true;
    this.listener.state("behind");
    this.listener.outputSkipped();
    void this.open();
  }

  /** A Worker cannot see a socket back up, so it drops a viewer that acknowledges nothing. */
  private acknowledgeOutput(length: number): void {
    this.unacknowledged += length;
    if (this.unacknowledged >= OUTPUT_WINDOW / 4) {
      this.sendAcknowledgement();
    }
  }

  private sendAcknowledgement(): void {
    if (this.ready && this.position !== undefined) {
      this.unacknowledged = 0;
      const frame = { type: "ack", position: this.position, window: OUTPUT_WINDOW };
      this.socket?.send(JSON.stringify(frame));
    }
  }

  private acknowledgeInput(taken: number, resend: boolean): void {
    // If the server has lost count: a command that ran twice is worse than one that did not.
    const lostCount = taken < this.inputTaken;
    const gone = this.input.splice(0, (lostCount ? this.inputSent : taken) - this.inputTaken);
    if (lostCount && gone.length > 0) {
      this.listener.inputLost();
    }
    this.inputTaken = taken;
    if (resend) {
      this.inputSent = taken;
    }
    this.sendInput();
  }

  private sendInput(): void {
    const next = this.input.slice(this.inputSent - this.inputTaken, INPUT_WINDOW);
    if (this.ready && next.length > 0) {
      this.socket?.send(Uint8Array.from(next));
      this.inputSent += next.length;
    }
  }
}
