// The sequences that carry pictures. They must take the cells that src/term/emulate gives them.

import type { Terminal as Xterm } from "@xterm/xterm";
import { createImage, type EncodedImage, Format, MAX_BYTES } from "./images.js";
import type { Box, Picture, Tiles } from "./tiles.js";

const ESC = 0x1b;
const OSC_ITERM2 = 1337;
const OSC_SNAPSHOT = 6973;
const OSC_KITTY = 6974; // stands for APC, which xterm.js has no handlers for
const MAX_COLS = 1000;
const MAX_ROWS = 256;
const MAX_IMAGES = 1024;

type Options = Map<string | undefined, string | undefined>;

function parseOptions(text: string, separator: string): Options {
  return new Map(text.split(separator).map((pair) => pair.split("=") as [string, string]));
}

function cut(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

export class Pictures {
  private cell = { width: 8, height: 16 };
  /** An image that is arriving in parts. */
  private upload?: { options: string; bytes: string };
  /** By "id:N" from a snapshot, or by the kitty protocol's "i:N" and "I:N". */
  private readonly images = new Map<string, EncodedImage>();
  private afterEscape = false;

  constructor(
    private readonly terminal: Xterm,
    private readonly tiles: Tiles,
  ) {
    const { parser } = terminal;
    const handler = (run: (text: string) => void) => (text: string) => (run(text), true);
    parser.registerOscHandler(OSC_ITERM2, handler(this.runIterm2.bind(this)));
    parser.registerOscHandler(OSC_SNAPSHOT, handler(this.restore.bind(this)));
    parser.registerOscHandler(OSC_KITTY, handler(this.runKitty.bind(this)));
    parser.registerDcsHandler({ final: "q" }, handler(this.runSixel.bind(this)));
  }

  /** All output must be written through this. It turns each APC into an OSC. */
  write(bytes: Uint8Array, done: () => void): void {
    const underscore = "_".charCodeAt(0);
    let start = 0;
    for (let at = -1; (at = bytes.indexOf(underscore, at + 1)) >= 0; ) {
      if (at > 0 ? bytes[at - 1] === ESC : this.afterEscape) {
        this.terminal.write(bytes.subarray(start, at));
        this.terminal.write(`]${OSC_KITTY};`);
        start = at + 1;
      }
    }
    this.afterEscape = bytes.length > 0 ? bytes[bytes.length - 1] === ESC : this.afterEscape;
    this.terminal.write(bytes.subarray(start), done);
  }

  private addPart(base64: string): void {
    try {
      if (this.upload && this.upload.bytes.length <= MAX_BYTES) {
        this.upload.bytes += atob(base64);
      }
    } catch {
      this.upload = undefined;
    }
  }

  private finishUpload(format: Format, width = 0, height = 0): EncodedImage | undefined {
    const bytes = this.upload?.bytes ?? "";
    this.upload = undefined;
    return createImage(format, bytes, width, height);
  }

  private keep(key: string, image: EncodedImage | undefined): void {
    this.images.delete(key);
    if (image) {
      this.images.set(key, image);
    }
    const kept = new Set<EncodedImage>();
    let [bytes, count] = [0, 0];
    for (const [oldKey, old] of [...this.images].reverse()) {
      bytes += kept.has(old) ? 0 : old.bytes.length;
      kept.add(old);
      if (++count > MAX_IMAGES || bytes > 2 * MAX_BYTES) {
        this.images.delete(oldKey);
      }
    }
  }

  /** As picture_lay_out does. `wanted` is in pixels, with zeros for what was not said. */
  private layOut(image: EncodedImage, crop: Box, wanted: Box, keepsShape: boolean): Picture {
    const [x, y] = [Math.min(crop[0], image.width - 1), Math.min(crop[1], image.height - 1)];
    const width = Math.min(crop[2] || Infinity, image.width - x);
    const height = Math.min(crop[3] || Infinity, image.height - y);
    let [across, down] = [wanted[2] / width, wanted[3] / height];
    if (!across || !down) {
      across = down = across + down || 1;
    } else if (keepsShape) {
      across = down = Math.min(across, down);
    }
    const { cell } = this;
    const left = Math.min(wanted[0], cell.width - 1);
    const top = Math.min(wanted[1], cell.height - 1);
    const shrink = Math.min(
      1,
      (MAX_COLS * cell.width - left) / (width * across),
      (MAX_ROWS * cell.height - top) / (height * down),
    );
    const pixels = (length: number): number => Math.max(1, Math.round(length * shrink));
    const target = this.inCells([left, top, pixels(width * across), pixels(height * down)]);
    return { image, source: [x, y, width, height], target };
  }

  private inCells([x, y, width, height]: Box, cell = this.cell): Box {
    return [x / cell.width, y / cell.height, width / cell.width, height / cell.height];
  }

  private runSixel(text: string): void {
    const image = createImage(Format.Sixel, text);
    if (image) {
      this.tiles.place(this.layOut(image, [0, 0, 0, 0], [0, 0, 0, 0], true), "below");
    }
  }

  private runIterm2(text: string): void {
    const [command, rest] = cut(text, "=");
    if (command === "File" || command === "MultipartFile") {
      const [options, data] = cut(rest, ":");
      this.upload = { options, bytes: "" };
      this.addPart(data);
    } else if (command === "FilePart") {
      this.addPart(rest);
    }
    const options = parseOptions(this.upload?.options ?? "", ";");
    const image = (command === "File" || command === "FileEnd") && this.finishUpload(Format.File);
    if (!image || options.get("inline") !== "1") {
      return;
    }
    const length = (name: string, cell: number, cells: number): number => {
      const [, digits, unit] = /^(\d{1,9})(px|%)?$/.exec(options.get(name) ?? "") ?? [];
      const scale = unit === "%" ? (cell * cells) / 100 : unit ? 1 : cell;
      return Math.floor(Number(digits ?? 0) * scale);
    };
    const { cols, rows, buffer } = this.terminal;
    const room = Math.max(1, cols - buffer.active.cursorX) * this.cell.width;
    const height = length("height", this.cell.height, rows);
    const width =
      length("width", this.cell.width, cols) || (height ? 0 : Math.min(image.width, room));
    const keepsShape = options.get("preserveAspectRatio") !== "0";
    this.tiles.place(
      this.layOut(image, [0, 0, 0, 0], [0, 0, width, height], keepsShape),
      options.get("doNotMoveCursor") === "1" ? "stays" : "right",
    );
  }

  private runKitty(text: string): void {
    if (!text.startsWith("G")) {
      return;
    }
    const [keys, data] = cut(text.slice(1), ";");
    if (!this.upload || /\b([fs]=|a=[dp])/.test(keys)) {
      this.upload = { options: keys, bytes: "" };
    }
    const options = parseOptions(this.upload.options, ",");
    this.addPart(data);
    if (/\bm=1/.test(keys)) {
      return;
    }
    const key = (name: string): number => Number(options.get(name)) >>> 0;
    const action = options.get("a") ?? "t";
    const raw = (key("f") === 24 ? Format.Rgb : Format.Rgba) + (options.has("o") ? 2 : 0);
    const sent = this.finishUpload(key("f") === 100 ? Format.File : raw, key("s"), key("v"));
    const name = key("i") ? `i:${key("i")}` : `I:${key("I")}`;
    const transmits = /^t$/i.test(action) && (options.get("t") ?? "d") === "d";
    const deletes = action === "d" ? (options.get("d") ?? "a").toLowerCase() : "";
    if (deletes === "a") {
      this.tiles.forget((picture) => picture.name !== undefined);
    } else if (key("i") && (deletes === "i" || transmits || (action === "p" && key("p")))) {
      this.tiles.forget((picture) => picture.name === key("i"));
    }
    if (transmits) {
      this.keep(name, sent);
    }
    const image = (action === "p" || (action === "T" && transmits)) && this.images.get(name);
    if (image && !key("U")) {
      const [width, height] = [key("c") * this.cell.width, key("r") * this.cell.height];
      const wanted: Box = [width ? 0 : key("X"), height ? 0 : key("Y"), width, height];
      const picture = this.layOut(image, [key("x"), key("y"), key("w"), key("h")], wanted, false);
      this.tiles.place({ ...picture, name: key("i") }, key("C") ? "stays" : "right");
    }
  }

  /** What src/term/snapshot_pictures.c writes. */
  private restore(text: string): void {
    const [kind, rest] = cut(text, ";");
    const numbers = rest.split(";", 32).map((field) => Number(field) >>> 0);
    const [first = 0, second = 0, third = 0, fourth = 0] = numbers;
    const image = this.images.get(`id:${kind === "name" ? third : second}`);
    if (kind === "cell" && first && second) {
      this.cell = { width: Math.min(first, 255), height: Math.min(second, 255) };
    } else if (kind === "tiles") {
      this.tiles.put(first, second, third, fourth);
    } else if (kind === "upload") {
      this.upload = { options: cut(rest, ";")[1], bytes: "" };
    } else if (kind === "data") {
      this.addPart(rest);
    } else if (kind === "image") {
      this.keep(`id:${fourth}`, this.finishUpload(first, second, third));
    } else if (kind === "name") {
      this.keep(`i:${first}`, image);
    } else if (kind === "picture" && image && numbers.length >= 16) {
      const [width = 1, height = 1, , , isKitty, name] = numbers.slice(10);
      this.tiles.define(first, {
        image,
        source: numbers.slice(2, 6) as Box,
        target: this.inCells(numbers.slice(6, 10) as Box, { width, height }),
        name: isKitty ? name : undefined,
      });
    }
  }
}
