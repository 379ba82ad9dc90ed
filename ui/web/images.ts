// Images as programs send them, within the limits of src/term/pictures/image.h.

export const MAX_BYTES = 16 << 20;
const MAX_SIDE = 16384;
const MAX_PIXELS = 32 << 20;

/** Numbered as in snapshots. The browser tells PNG, JPEG and GIF apart, so those are all `File`. */
export enum Format {
  File = 0,
  Sixel = 4,
  Rgb,
  Rgba,
  ZlibRgb,
  ZlibRgba,
}

export interface EncodedImage {
  format: Format;
  /** One character for each byte. */
  bytes: string;
  width: number;
  height: number;
}

function measureFile(bytes: string): [number, number] {
  const byte = (at: number): number => bytes.charCodeAt(at);
  const word = (at: number): number => byte(at) * 256 + byte(at + 1);
  if (bytes.startsWith("\x89PNG") && bytes.startsWith("IHDR", 12)) {
    return [word(16) * 65536 + word(18), word(20) * 65536 + word(22)];
  }
  if (bytes.startsWith("GIF8")) {
    return [byte(6) + byte(7) * 256, byte(8) + byte(9) * 256];
  }
  for (let at = 2; word(0) === 0xffd8 && byte(at) === 0xff; at += 2 + word(at + 2)) {
    if (byte(at + 1) >= 0xc0 && byte(at + 1) <= 0xc2) {
      return [word(at + 7), word(at + 5)];
    }
  }
  return [0, 0];
}

/** A Sixel colour's red, green and blue, from 0 to 255. */
function sixelColor([, system, first = 0, second = 0, third = 0]: number[]): number[] {
  if (system === 2) {
    return [first, second, third].map((percent) => percent * 2.55);
  }
  // Hue, lightness and saturation, with blue at 0 degrees.
  const spread = (third / 100) * Math.min(second, 100 - second);
  return [0, 8, 4].map((phase) => {
    const turn = (phase + (first + 240) / 30) % 12;
    return (second - spread * Math.max(-1, Math.min(turn - 3, 9 - turn, 1))) * 2.55;
  });
}

/** Returns the size, and paints on `target` if there is one. */
function readSixel(bytes: string, target?: ImageData): [number, number] {
  const palette = new Map<number | undefined, number[]>();
  let [width, height, x, y, repeat, painted] = [0, 0, 0, 0, 1, 0];
  let color = [255, 255, 255, 255];
  for (const [token] of bytes.matchAll(/[?-~]+|[$-]|[!"#][\d;]*/g)) {
    const numbers = token < "$" ? token.slice(1).split(";").map(Number) : [];
    if (token[0] === "!") {
      repeat = numbers[0] || 1;
    } else if (token[0] === '"') {
      width = Math.max(width, numbers[2] ?? 0);
      height = Math.max(height, numbers[3] ?? 0);
    } else if (token[0] === "#") {
      if (numbers.length > 4) {
        palette.set(numbers[0], [...sixelColor(numbers), 255]);
      }
      color = palette.get(numbers[0]) ?? color;
    } else if (token < "?") {
      x = 0;
      y += token === "-" ? 6 : 0;
    }
    for (let i = 0; token >= "?" && i < token.length; i++, x += repeat, repeat = 1) {
      const bits = token.charCodeAt(i) - 63;
      width = Math.max(width, x + repeat);
      painted += bits > 0 ? repeat : 0;
      for (let bit = 0; bits >> bit; bit++) {
        height = Math.max(height, y + bit + 1);
        for (let n = 0; target && (bits >> bit) & 1 && n < repeat; n++) {
          target.data.set(color, 4 * ((y + bit) * target.width + x + n));
        }
      }
    }
  }
  return painted > MAX_PIXELS ? [0, 0] : [width, height];
}

/** The size counts only for the RGB formats. Undefined if it is malformed, or past a limit. */
export function createImage(
  format: Format,
  bytes: string,
  width = 0,
  height = 0,
): EncodedImage | undefined {
  if (format <= Format.Sixel) {
    [width, height] = format === Format.Sixel ? readSixel(bytes) : measureFile(bytes);
  }
  const fits = Math.max(width, height) <= MAX_SIDE && width * height <= MAX_PIXELS;
  const valid = bytes.length > 0 && bytes.length <= MAX_BYTES && width > 0 && height > 0;
  return fits && valid ? { format, bytes, width, height } : undefined;
}

/** Stops after `size` bytes, however many the stream would give. */
async function inflate(blob: Blob, size: number): Promise<Uint8Array> {
  const reader = blob.stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const result = new Uint8Array(size);
  for (let at = 0; at < size; ) {
    const { value } = await reader.read();
    if (!value) {
      break;
    }
    result.set(value.subarray(0, size - at), at);
    at += value.length;
  }
  await reader.cancel();
  return result;
}

export async function decodeImage(image: EncodedImage): Promise<ImageBitmap> {
  const { format, width, height } = image;
  const bytes = new Uint8Array(image.bytes.length).map((_, at) => image.bytes.charCodeAt(at));
  if (format < Format.Sixel) {
    return createImageBitmap(new Blob([bytes]));
  }
  const pixels = new ImageData(width, height);
  if (format === Format.Sixel) {
    readSixel(image.bytes, pixels);
    return createImageBitmap(pixels);
  }
  const depth = format === Format.Rgb || format === Format.ZlibRgb ? 3 : 4;
  const size = width * height * depth;
  const raw = format >= Format.ZlibRgb ? await inflate(new Blob([bytes]), size) : bytes;
  pixels.data.fill(255);
  for (let at = 0; at < size; at++) {
    pixels.data[4 * Math.floor(at / depth) + (at % depth)] = raw[at] ?? 0;
  }
  return createImageBitmap(pixels);
}
