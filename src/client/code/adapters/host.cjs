// A JavaScript or TypeScript context's session: it queues cells for kernel.cjs, draws them, and
// has a prompt. doc/code.md describes the requests and events. host.py is the same for Python.
const children = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");

const CELL_BYTES = 16 << 20;
const HISTORY_BYTES = 64 << 20;
const GRACE_MS = 3000;

/** @typedef {{type: string, [field: string]: any}} CellEvent */

/** Half of a surrogate pair is not valid in the reply. @param {CellEvent} event */
function encode(event) {
  /** @type {(key: string, value: unknown) => unknown} */
  const mend = (_, value) => (typeof value === "string" ? Buffer.from(value).toString() : value);
  return JSON.stringify(event, mend) + "\n";
}

class Cell {
  /** @type {fs.WriteStream[]} */ followers = [];
  /** @type {NodeJS.Timeout | undefined} */ timer;
  started = false;
  interrupted = false;
  timedOut = false;
  done = false;

  /** @param {string} code */
  constructor(code) {
    this.code = code;
    this.lines = [encode({ type: "cell", code })];
    this.size = code.length;
  }

  /** @param {CellEvent} event */
  add(event) {
    if (this.done) return;
    if (event.type !== "error" && event.type !== "done") {
      if (this.size > CELL_BYTES) return;
      this.size += Buffer.byteLength(encode(event));
      if (this.size > CELL_BYTES)
        event = { type: "stderr", text: "\n[the output past 16 MiB is left out]\n" };
    }
    const line = encode(event);
    this.lines.push(line);
    this.done = event.type === "done";
    for (const follower of this.followers) this.done ? follower.end(line) : follower.write(line);
    draw(event);
  }

  finish(name = "", message = "") {
    clearTimeout(this.timer);
    if (name) this.add({ type: "error", name, message, traceback: [`${name}: ${message}`] });
    this.add({ type: "done", timedOut: this.timedOut });
  }
}

/** @type {Map<string, Cell>} */ const cells = new Map();
/** @type {Cell[]} */ const waiting = [];
/** @type {Cell | undefined} */ let running;
let count = 0;
let historySize = 0;
let atLineStart = true;

/** @param {string} text */
function show(text) {
  if (text) atLineStart = text.endsWith("\n");
  process.stdout.write(text);
}

/** @param {string} text */
function showLines(text) {
  show(`${atLineStart ? "" : "\n"}${text}\n`);
}

/** @param {CellEvent} event */
function draw({ formats, traceback, text }) {
  const picture = formats?.png ?? formats?.jpeg;
  if (picture) showLines(`\x1b]1337;File=inline=1:${picture}\x07`);
  else if (formats) showLines(formats.text);
  else if (traceback) showLines(`\x1b[31m${traceback.join("\n")}\x1b[m`);
  else show(text ?? "");
}

function startNext() {
  if (running || !(running = waiting.shift())) return;
  const label = `[${++count}] `;
  const code = running.code.trimEnd().replace(/\n/g, "\n" + " ".repeat(label.length));
  show(`\r\x1b[K\x1b[32m${label}\x1b[m\x1b[1m${code}\x1b[m\n`);
  kernel.send({ code: running.code, count });
}

/** @param {string} key @param {string} code */
function submit(key, code, timeoutMs = 0) {
  const cell = new Cell(code);
  const timeOut = () => {
    cell.timedOut = true;
    interrupt(cell);
  };
  if (timeoutMs) cell.timer = setTimeout(timeOut, Math.min(timeoutMs, 2 ** 31 - 1));
  cells.set(key, cell);
  waiting.push(cell);
  startNext();
  return cell;
}

/** @param {NodeJS.Signals} signal */
function signalKernel(signal) {
  try {
    process.kill(-Number(kernel.pid), signal);
  } catch {
    kernel.kill(signal);
  }
}

/** @param {Cell | undefined} cell */
function interrupt(cell) {
  if (cell && waiting.includes(cell)) {
    waiting.splice(waiting.indexOf(cell), 1);
    cell.finish("Interrupted", "the cell had not started");
  } else if (cell && cell === running) {
    const giveUp = () =>
      cell.finish("StillRunning", "the cell did not stop, and later cells wait for it");
    cell.interrupted = true;
    clearTimeout(cell.timer);
    cell.timer = setTimeout(giveUp, GRACE_MS);
    if (!cell.started) return;
    signalKernel("SIGINT");
    kernel.send({ interrupted: true });
  }
}

/** @param {string} name */
function serve(name) {
  const stem = path.join(__dirname, name);
  const request = JSON.parse(fs.readFileSync(`${stem}.request`, "utf8"));
  fs.unlinkSync(`${stem}.request`);
  const reply = fs.createWriteStream(`${stem}.reply`);
  reply.on("open", () => fs.unlinkSync(`${stem}.reply`)).on("error", () => {});
  if (request.do === "run") {
    const cell = cells.get(request.id) ?? submit(request.id, request.code, request.timeoutMs);
    reply.write(cell.lines.join(""));
    if (cell.done) reply.end();
    else cell.followers.push(reply);
    return;
  }
  if (request.do === "interrupt") interrupt(cells.get(request.id));
  else for (const cell of cells.values()) if (cell.started) reply.write(cell.lines.join(""));
  reply.end(encode({ type: "end" }));
}

/** @param {Cell} newest */
function forgetOldOutput(newest) {
  historySize += newest.size;
  for (const cell of cells.values()) {
    if (historySize <= HISTORY_BYTES || cell === newest) break;
    if (!cell.done || !cell.size) continue;
    const note = encode({ type: "stderr", text: "[this output is no longer kept]\n" });
    cell.lines.splice(1, cell.lines.length - 2, note);
    historySize -= cell.size;
    cell.size = 0;
  }
}

/** @param {CellEvent} event */
function onEvent(event) {
  if (!running) {
    draw(event);
  } else if (event.type === "started") {
    running.started = true;
    // Not by a signal: Node loses one, or dies of it, while it sets up to run a cell.
    kernel.send({ interrupted: running.interrupted });
  } else if (event.type === "done") {
    running.finish();
    forgetOldOutput(running);
    running = undefined;
    showLines("");
    editor.prompt(true);
    startNext();
  } else {
    running.add(event);
  }
}

/** @param {string} code */
function isUnfinished(code) {
  const occurrences = (/** @type {RegExp} */ pattern) => code.split(pattern).length - 1;
  return occurrences(/[{([]/) > occurrences(/[})\]]/) || occurrences(/`/) % 2 === 1;
}

/** @type {string[]} */ let typed = [];
/** @type {NodeJS.Timeout | undefined} */ let pasteTimer;

function submitTyped() {
  const code = typed.join("\n");
  if (typed.at(-1) && isUnfinished(code)) {
    process.stdout.write("... ");
    return;
  }
  if (code.trim()) {
    show(`\x1b[${typed.length}A\x1b[J`);
    submit(`typed-${cells.size}`, code);
  } else {
    editor.prompt();
  }
  typed = [];
}

/** @param {number} status */
function leave(status) {
  signalKernel("SIGKILL");
  fs.rmSync(__dirname, { recursive: true, force: true });
  // An exit would wait for the thread that is reading the requests.
  fs.writeSync(requests, "\n");
  process.exit(status);
}

const requests = fs.openSync(path.join(__dirname, "requests"), "r+");
const kernel = children.fork(path.join(__dirname, "kernel.cjs"), [process.argv[2]], {
  stdio: ["ignore", "pipe", "pipe", "ipc"],
  detached: true,
});
for (const type of /** @type {const} */ (["stdout", "stderr"]))
  kernel[type]?.setEncoding("utf8").on("data", (text) => onEvent({ type, text }));
// Two turns of the loop read the output that was written before the event.
kernel.on("message", (/** @type {CellEvent} */ event) =>
  setImmediate(() => setImmediate(onEvent, event)),
);
kernel.on("exit", (code, signal) => {
  showLines(`JavaScript has ended, with status ${code ?? signal}.`);
  leave(signal ? 128 + os.constants.signals[signal] : Number(code));
});
process.on("SIGHUP", () => leave(129)).on("SIGTERM", () => leave(143));

const editor = readline.createInterface({ input: process.stdin, output: process.stdout });
editor.on("SIGINT", () => interrupt(running)).on("close", () => leave(0));
editor.on("line", (line) => {
  // The lines of a paste arrive together, and are one cell.
  typed.push(line);
  clearTimeout(pasteTimer);
  pasteTimer = setTimeout(submitTyped, 20);
});
editor.prompt();
readline.createInterface(fs.createReadStream("", { fd: requests })).on("line", serve);
