// Pictures as cells of xterm.js, which then scrolls and erases them, and a canvas that shows them.
// A tile is an empty cell in the default colours, whose unused colour bits say what it shows.

import type { Terminal as Xterm } from "@xterm/xterm";
import { decodeImage, type EncodedImage } from "./images.js";
import { blankCell, coreOf, lineAt } from "./internals.js";

const MAX_PICTURES = 1024;
const MAX_STORED_BYTES = 32 << 20;
const MAX_DECODED_PIXELS = 64 << 20;
const COLOR_BITS = 0xffffff;
const COLOR_MODE_BITS = 0x3000000;
const TILE_BITS = 10;

export type Box = [x: number, y: number, width: number, height: number];

export interface Picture {
  image: EncodedImage;
  source: Box;
  /** In cells, and fractions of them. */
  target: Box;
  /** Its image's id in the kitty protocol, or 0; undefined for other protocols. */
  name?: number;
}

export class Tiles {
  private readonly core;
  private readonly canvas = document.createElement("canvas");
  private readonly pictures = new Map<number, Picture>();
  /** Of the images in view. Undefined while one is being decoded, or if that failed. */
  private readonly decoded = new Map<EncodedImage, ImageBitmap | undefined>();
  private lastId = 0;

  /** `changed` asks for a call of `draw`. */
  constructor(
    private readonly terminal: Xterm,
    private readonly changed: () => void,
  ) {
    this.core = coreOf(terminal);
    this.canvas.id = "pictures";
    terminal.element?.append(this.canvas);
  }

  /** The oldest are forgotten first. */
  define(id: number, picture: Picture): void {
    this.pictures.delete(id & COLOR_BITS);
    this.pictures.set(id & COLOR_BITS, picture);
    const images = new Set<EncodedImage>();
    let [bytes, count] = [0, 0];
    for (const [key, { image }] of [...this.pictures].reverse()) {
      bytes += images.has(image) ? 0 : image.bytes.length;
      images.add(image);
      if (++count > MAX_PICTURES || bytes > MAX_STORED_BYTES) {
        this.pictures.delete(key);
      }
    }
    this.changed();
  }

  forget(matches: (picture: Picture) => boolean): void {
    this.pictures.forEach((picture, id) => matches(picture) && this.pictures.delete(id));
    this.changed();
  }

  /** A run of tiles, `down` rows below the cursor. */
  put(id: number, row: number, col: number, count: number, down = 0): void {
    const { x, y, ybase, lines } = this.core.buffer;
    const line = y + down < this.terminal.rows ? lines.get(ybase + y + down) : undefined;
    const cell = blankCell(this.terminal);
    cell.content = 1 << 22; // no character, and a width of one
    cell.fg = id & COLOR_BITS;
    for (let i = 0; line && i < Math.min(count, this.terminal.cols - x); i++) {
      cell.bg = ((row << TILE_BITS) + col + i) & COLOR_BITS;
      line.setCell(x + i, cell);
    }
  }

  /** At the cursor, which moves as in src/term/emulate/tiles.c. */
  place(picture: Picture, cursor: "stays" | "right" | "below"): void {
    const [left, top, width, height] = picture.target;
    const cols = Math.ceil(left + width);
    this.lastId = (this.lastId % COLOR_BITS) + 1;
    this.define(this.lastId, picture);
    for (let row = 0; row < top + height; row++) {
      if (row > 0 && cursor !== "stays") {
        this.core._inputHandler.index();
      }
      this.put(this.lastId, row, 0, cols, cursor === "stays" ? row : 0);
    }
    const { buffer } = this.core;
    const alternate = this.terminal.buffer.active.type === "alternate";
    if (cursor === "right") {
      buffer.x = Math.min(buffer.x + cols, this.terminal.cols - 1);
    } else if (cursor === "below" && !(alternate && buffer.y === this.terminal.rows - 1)) {
      this.core._inputHandler.index();
    }
  }

  private bitmapOf(image: EncodedImage): ImageBitmap | undefined {
    if (this.decoded.has(image)) {
      return this.decoded.get(image);
    }
    const held = [...this.decoded.keys(), image];
    if (held.reduce((sum, { width, height }) => sum + width * height, 0) <= MAX_DECODED_PIXELS) {
      this.decoded.set(image, undefined);
      decodeImage(image).then(
        (bitmap) => {
          this.decoded.set(image, bitmap);
          this.changed();
        },
        () => undefined, // a malformed image stays blank
      );
    }
    return undefined;
  }

  /** The cells in view, by their picture and where its top left corner is. */
  private findInView(
    first: number,
    end: number,
  ): Map<string, { picture: Picture; x: number; y: number; cells: Path2D }> {
    const found: ReturnType<Tiles["findInView"]> = new Map();
    const cell = blankCell(this.terminal);
    for (let row = 0; row < end - first; row++) {
      const line = lineAt(this.terminal, first + row);
      for (let col = 0; line && col < line.length; col++) {
        line.loadCell(col, cell);
        const picture = this.pictures.get(cell.fg & (COLOR_BITS | COLOR_MODE_BITS));
        if (picture && cell.getCode() === 0) {
          const [x, y] = [col - (cell.bg % (1 << TILE_BITS)), row - (cell.bg >> TILE_BITS)];
          const key = `${cell.fg},${x},${y}`;
          const shown = found.get(key) ?? { picture, x, y, cells: new Path2D() };
          shown.cells.rect(col, row, 1, 1);
          found.set(key, shown);
        }
      }
    }
    return found;
  }

  /** Covers the lines from `first` up to `end`. */
  draw(first: number, end: number, rowHeight: number): void {
    const { canvas, terminal } = this;
    const inView = this.pictures.size > 0 ? [...this.findInView(first, end).values()] : [];
    const images = new Set(inView.map(({ picture }) => picture.image));
    for (const [image, bitmap] of this.decoded) {
      if (!images.has(image)) {
        bitmap?.close();
        this.decoded.delete(image);
      }
    }
    canvas.hidden = inView.length === 0;
    const context = canvas.hidden ? null : canvas.getContext("2d");
    if (!context) {
      return;
    }
    canvas.style.cssText = `top: ${first * rowHeight}px; height: ${(end - first) * rowHeight}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    context.scale(canvas.width / terminal.cols, canvas.height / (end - first));
    for (const { picture, x, y, cells } of inView) {
      const bitmap = this.bitmapOf(picture.image);
      if (bitmap) {
        context.save();
        context.clip(cells);
        context.translate(x, y);
        context.drawImage(bitmap, ...picture.source, ...picture.target);
        context.restore();
      }
    }
  }
}
