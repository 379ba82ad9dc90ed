// The terminal on the page: it has the presenter's size, and its text is scaled to fit.

import type { Terminal as Xterm } from "@xterm/xterm";
import type { Size } from "./connection.js";
import { Pictures } from "./pictures.js";

const MOUSE_MODES = [9, 1000, 1002, 1003, 1005, 1006, 1015, 1016];
const FOCUS_MODE = 1004;
const SMALLEST_FONT = 2;
const LARGEST_FITTED_FONT = 32;
const STAGE_PADDING = 12;

function openLink(_: MouseEvent, address: string): void {
  if (/^https?:/.test(address) && confirm(`Open this link from the session?\n\n${address}`)) {
    open(address, "_blank", "noopener,noreferrer");
  }
}

/** The session has its answer already. A second one would land at the shell's prompt. */
function ignoreQueries(terminal: Xterm): void {
  const { parser } = terminal;
  const handled = (): boolean => true;
  for (const id of [
    { final: "c" },
    { prefix: ">", final: "c" },
    { final: "n" },
    { prefix: "?", final: "n" },
    { intermediates: "$", final: "p" },
    { prefix: "?", intermediates: "$", final: "p" },
  ]) {
    parser.registerCsiHandler(id, handled);
  }
  parser.registerDcsHandler({ intermediates: "$", final: "q" }, handled);
  for (const color of [4, 10, 11, 12]) {
    parser.registerOscHandler(color, (text) => text.includes("?"));
  }
}

export class Screen {
  readonly terminal = new Terminal({
    allowProposedApi: true,
    disableStdin: true,
    scrollback: 10_000,
    cursorInactiveStyle: "block",
    fontFamily: 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace',
    theme: { background: "#16181d", foreground: "#d8dadf", selectionBackground: "#46598099" },
    linkHandler: { activate: openLink },
  });
  private readonly pictures: Pictures;
  private zoom = 1;

  constructor(
    private readonly stage: HTMLElement,
    private readonly holder: HTMLElement,
  ) {
    this.terminal.loadAddon(new Unicode11Addon.Unicode11Addon());
    this.terminal.unicode.activeVersion = "11";
    ignoreQueries(this.terminal);
    this.terminal.parser.registerCsiHandler({ prefix: "?", final: "h" }, (modes) =>
      modes.every((mode) => this.withholds(Number(mode))),
    );
    this.terminal.open(holder);
    this.pictures = new Pictures(this.terminal);
    new ResizeObserver(() => this.fit()).observe(stage, { box: "border-box" });
  }

  /** Someone who only watches keeps the mouse, to scroll and select. */
  private withholds(mode: number): boolean {
    return mode === FOCUS_MODE || (!this.writable && MOUSE_MODES.includes(mode));
  }

  get writable(): boolean {
    return !this.terminal.options.disableStdin;
  }

  set writable(writable: boolean) {
    this.terminal.options.disableStdin = !writable;
    // Otherwise a tap opens a phone's keyboard for nothing.
    this.terminal.textarea?.setAttribute("inputmode", writable ? "text" : "none");
  }

  write(bytes: Uint8Array, done: () => void): void {
    this.pictures.write(bytes, done);
  }

  /** Takes effect after the output that is still queued. */
  resize({ cols, rows }: Size, fresh: boolean): void {
    // CAN ends a half-received sequence, and RIS resets the terminal and its history.
    this.terminal.write(fresh ? "\x18\x1bc" : "", () => {
      this.terminal.resize(cols, rows);
      this.fit();
    });
  }

  zoomBy(factor: number): void {
    this.zoom = Math.min(8, Math.max(0.25, this.zoom * factor));
    this.fit();
  }

  get scrolledBack(): boolean {
    const buffer = this.terminal.buffer.active;
    return buffer.viewportY < buffer.baseY;
  }

  /** The selection, or else all that is in view. */
  text(): string {
    if (this.terminal.hasSelection()) {
      return this.terminal.getSelection();
    }
    const buffer = this.terminal.buffer.active;
    let text = "";
    for (let row = buffer.viewportY; row < buffer.viewportY + this.terminal.rows; row++) {
      const continues = buffer.getLine(row + 1)?.isWrapped === true;
      text += (buffer.getLine(row)?.translateToString(!continues) ?? "") + (continues ? "" : "\n");
    }
    return text.trimEnd();
  }

  /** Cells are whole pixels, so the font's size is found by measuring and not by one division. */
  private fit(): void {
    const grid = this.holder.querySelector<HTMLElement>(".xterm-screen");
    if (!grid || grid.offsetWidth === 0) {
      return;
    }
    const room = (): number =>
      Math.min(
        (this.stage.offsetWidth - STAGE_PADDING) / grid.offsetWidth,
        (this.stage.offsetHeight - STAGE_PADDING) / grid.offsetHeight,
      );
    const { options } = this.terminal;
    let size = Math.min(LARGEST_FITTED_FONT, (options.fontSize ?? 1) * room());
    do {
      options.fontSize = size = Math.max(SMALLEST_FONT, size);
      size *= 0.98;
    } while (room() < 1 && options.fontSize > SMALLEST_FONT);
    options.fontSize *= this.zoom;
  }
}
