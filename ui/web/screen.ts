// History and the screen as one tall sheet, which the browser itself scrolls. It has the
// presenter's columns, and follows the cursor until the reader scrolls back.

import type { Size } from "./connection.js";
import { createEmulator } from "./emulator.js";
import { coreOf, usedRows } from "./internals.js";
import { Pictures } from "./pictures.js";
import { Rows } from "./rows.js";
import { Tiles } from "./tiles.js";

const SMALLEST_FITTED_FONT = 12;
const LARGEST_FITTED_FONT = 32;
/** The page's header, and the room around the text, in pixels. */
const HEADER_HEIGHT = 50;
const MARGIN = 6;
/** Drawn above and below the view, so that a swipe meets no blank. */
const SPARE_ROWS = 30;
const SPARE_COLS = 4;

/** A browser may refuse storage. The zoom then lasts as long as the page. */
function storedZoom(zoom?: number): number {
  try {
    if (zoom) {
      localStorage.setItem("zoom", String(zoom));
    }
    return Number(localStorage.getItem("zoom")) || 1;
  } catch {
    return zoom ?? 1;
  }
}

export class Screen {
  readonly terminal = createEmulator();
  readonly rows: Rows;
  following = true;
  onDraw = (): void => undefined;
  private readonly tiles: Tiles;
  private readonly pictures: Pictures;
  private zoom = storedZoom();
  private scheduled = false;
  /** As of the last drawing. `top` and `liveTop` are values of the stage's scrollTop. */
  private drawn = { top: 0, liveTop: 0, rowHeight: 1, dropped: 0, cursor: "" };

  constructor(
    readonly stage: HTMLElement,
    private readonly sheet: HTMLElement,
  ) {
    this.terminal.open(sheet);
    this.rows = new Rows(this.terminal);
    this.tiles = new Tiles(this.terminal, () => this.schedule());
    this.pictures = new Pictures(this.terminal, this.tiles);
    this.terminal.onWriteParsed(() => this.schedule());
    stage.addEventListener("scroll", () => this.schedule());
    new ResizeObserver(() => this.fit()).observe(stage, { box: "border-box" });
  }

  get writable(): boolean {
    return !this.terminal.options.disableStdin;
  }

  set writable(writable: boolean) {
    this.terminal.options.disableStdin = !writable;
    document.body.classList.toggle("writable", writable);
  }

  get cell(): { width: number; height: number } {
    return coreOf(this.terminal)._renderService._renderer.value.dimensions.css.cell;
  }

  write(bytes: Uint8Array, done: () => void): void {
    this.pictures.write(bytes, done);
  }

  resize({ cols, rows }: Size, fresh: boolean, done: () => void): void {
    // CAN ends a half-received sequence. The rest resets the terminal, and clears its history.
    this.terminal.write(fresh ? "\x18\x1bc\x1b[3J" : "", () => {
      if (fresh) {
        this.drawn.dropped = this.rows.dropped;
      }
      this.terminal.resize(cols, rows);
      this.fit();
      done();
    });
  }

  zoomBy(factor: number): void {
    this.zoom = storedZoom(Math.min(8, Math.max(0.25, this.zoom * factor)));
    this.fit();
  }

  follow(): void {
    this.following = true;
    this.drawn.top = this.stage.scrollTop;
    this.drawn.cursor = "";
    this.schedule();
  }

  textInView(): string {
    return this.rows.text(...this.linesInView(0));
  }

  private linesInView(spare: number): [first: number, end: number] {
    const { scrollTop, clientHeight } = this.stage;
    const count = this.terminal.buffer.normal.baseY + this.terminal.rows;
    return [
      Math.max(0, Math.round(scrollTop / this.cell.height) - spare),
      Math.min(count, Math.round((scrollTop + clientHeight) / this.cell.height) + spare),
    ];
  }

  /** Cells are whole pixels, so the font's size is found by measuring and not by one division. */
  private fit(): void {
    const { options, cols, rows } = this.terminal;
    coreOf(this.terminal)._renderService._renderer.value.handleResize(cols, rows);
    const room = (): number =>
      Math.min(
        (this.stage.clientWidth - 2 * MARGIN) / (cols * this.cell.width),
        (document.body.offsetHeight - HEADER_HEIGHT - MARGIN) / (rows * this.cell.height),
      );
    let size = Math.min(LARGEST_FITTED_FONT, 1.1 * (options.fontSize ?? 1) * room() || 0);
    do {
      options.fontSize = size = Math.max(SMALLEST_FITTED_FONT, Math.floor(size * 4) / 4);
      size -= 0.25;
    } while (room() < 1 && options.fontSize > SMALLEST_FITTED_FONT);
    options.fontSize *= this.zoom;
    this.drawn.cursor = "";
    this.schedule();
  }

  private schedule(): void {
    if (!this.scheduled) {
      this.scheduled = true;
      requestAnimationFrame(() => this.draw());
    }
  }

  private draw(): void {
    const { stage, terminal, drawn } = this;
    const { width, height } = this.cell;
    const { dropped } = this.rows;
    this.scheduled = false;
    // Only the reader moves the view away from the end: a new layout can only clamp it there.
    const top = stage.scrollTop;
    if (top !== drawn.top) {
      this.following = top >= Math.min(drawn.liveTop, stage.scrollHeight - stage.clientHeight) - 2;
    }
    this.sheet.style.width = `${terminal.cols * width}px`;
    this.sheet.style.height = `${(terminal.buffer.normal.baseY + terminal.rows) * height}px`;
    drawn.liveTop = this.liveTop();
    if (this.following) {
      this.showCursor();
    } else if (dropped !== drawn.dropped || height !== drawn.rowHeight) {
      stage.scrollTop = (top / drawn.rowHeight - (dropped - drawn.dropped)) * height;
    }
    Object.assign(drawn, { top: stage.scrollTop, rowHeight: height, dropped });
    this.rows.draw(...this.linesInView(SPARE_ROWS));
    this.tiles.draw(...this.linesInView(2), height);
    this.onDraw();
  }

  /** Shows the whole screen if that fits. Otherwise the end of its text, but the cursor first. */
  private liveTop(): number {
    const { stage, terminal } = this;
    const { height } = this.cell;
    const { cursorY } = terminal.buffer.active;
    const end = Math.max(usedRows(terminal), cursorY + 1) * height + MARGIN - stage.clientHeight;
    const cursor = coreOf(terminal).coreService.isCursorHidden ? Infinity : (cursorY - 1) * height;
    const top = terminal.buffer.normal.baseY * height + Math.max(0, Math.min(end, cursor));
    return Math.min(top, stage.scrollHeight - stage.clientHeight);
  }

  /** While the cursor rests, the reader may look around. */
  private showCursor(): void {
    const { stage, terminal, drawn } = this;
    const { cursorX, cursorY } = terminal.buffer.active;
    const cursor = [cursorX, cursorY, drawn.liveTop].join();
    if (cursor === drawn.cursor) {
      return;
    }
    drawn.cursor = cursor;
    stage.scrollTop = drawn.liveTop;
    const left = (cursorX - SPARE_COLS) * this.cell.width;
    const least = (cursorX + SPARE_COLS) * this.cell.width - stage.clientWidth;
    const inView = least <= stage.scrollLeft && stage.scrollLeft <= left;
    if (!inView && !coreOf(terminal).coreService.isCursorHidden) {
      stage.scrollLeft = least;
    }
  }
}
