// What we use of xterm.js beyond its public interface. Its version is pinned, and the tests of the
// page cover each of these.

import type { IBufferCell, Terminal as Xterm } from "@xterm/xterm";

export type RawCell = IBufferCell & {
  content: number;
  fg: number;
  bg: number;
  extended: { urlId: number };
  hasExtendedAttrs(): number;
};

export interface Line {
  isWrapped: boolean;
  length: number;
  loadCell(col: number, cell: RawCell): RawCell;
  setCell(col: number, cell: RawCell): void;
}

/** `lines` has `ybase` lines of history, and then the screen. */
interface Buffer {
  x: number;
  y: number;
  savedY: number;
  ybase: number;
  ydisp: number;
  scrollTop: number;
  scrollBottom: number;
  lines: {
    get(row: number): Line | undefined;
    trimStart(count: number): void;
    onTrim(listener: (count: number) => void): void;
  };
}

interface Renderer {
  dimensions: { css: { cell: { width: number; height: number } } };
  handleResize(cols: number, rows: number): void;
  renderRows(): void;
  _rowContainer: HTMLElement;
  _rowFactory: { createRow(line: Line, ...details: unknown[]): HTMLElement[] };
  _widthCache: unknown;
}

interface Core {
  buffer: Buffer;
  buffers: { normal: Buffer };
  coreService: { isCursorHidden: boolean; isCursorInitialized: boolean };
  _bufferService: { scroll(erased: unknown): void };
  _inputHandler: { index(): void; fullReset(): void; _eraseAttrData(): unknown };
  _oscLinkService: { getLinkData(id: number): { uri: string } | undefined };
  _renderService: { _renderer: { value: Renderer } };
}

export function coreOf(terminal: Xterm): Core {
  return (terminal as unknown as { _core: Core })._core;
}

export function blankCell(terminal: Xterm): RawCell {
  return terminal.buffer.active.getNullCell() as RawCell;
}

/** Lines count from the oldest of history, which a full-screen program's screen follows too. */
export function lineAt(terminal: Xterm, number: number): Line | undefined {
  const { buffer, buffers } = coreOf(terminal);
  const row = number - buffers.normal.ybase;
  return row < 0
    ? buffers.normal.lines.get(number)
    : row < terminal.rows
      ? buffer.lines.get(buffer.ybase + row)
      : undefined;
}

/** The screen's rows, down to the last that has text, a colour or a picture. */
export function usedRows(terminal: Xterm): number {
  const { lines, ybase } = coreOf(terminal).buffer;
  const cell = blankCell(terminal);
  for (let row = terminal.rows; row > 0; row--) {
    for (let col = 0; col < terminal.cols; col++) {
      lines.get(ybase + row - 1)?.loadCell(col, cell);
      if (cell.getCode() || cell.fg || cell.bg) {
        return row;
      }
    }
  }
  return 0;
}
