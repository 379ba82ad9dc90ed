// The lines near the view, as ordinary text that the browser can select. An element stays with its
// line while that scrolls, and changes only with it, so output leaves a selection alone.

import type { Terminal as Xterm } from "@xterm/xterm";
import { blankCell, coreOf, lineAt } from "./internals.js";

const PLAIN_URL = /https?:\/\/[^\s<>"'`]*[^\s<>"'`.,;:!?)\]}]/g;
/** How far a wrapped URL is followed, each way. */
const MAX_URL_ROWS = 50;

export class Rows {
  readonly element = document.createElement("div");
  /** How many lines history has lost. With these counted, a line's number never changes. */
  dropped = 0;
  private readonly shown = new Map<number, HTMLElement>();
  private readonly renderer;

  constructor(private readonly terminal: Xterm) {
    const core = coreOf(terminal);
    this.renderer = core._renderService._renderer.value;
    // xterm.js would show the screen alone. Its styles, and its way to draw one line, serve us.
    this.renderer.renderRows = (): void => undefined;
    this.renderer._rowContainer.remove();
    this.element.className = "xterm-rows";
    terminal.element?.prepend(this.element);
    core.coreService.isCursorInitialized = true;
    core.buffers.normal.lines.onTrim((count) => (this.dropped += count));
  }

  /** Shows the lines from `first` up to `end`, and any others that are selected. */
  draw(first: number, end: number): void {
    const { terminal, renderer, dropped } = this;
    const { buffer, buffers } = coreOf(terminal);
    const { width, height } = renderer.dimensions.css.cell;
    const selected = new Set(this.selected().map(([number]) => number));
    for (const [number, row] of this.shown) {
      if (!selected.has(number) && (number < dropped + first || number >= dropped + end)) {
        row.remove();
        this.shown.delete(number);
      }
    }
    this.element.style.letterSpacing = renderer._rowContainer.style.letterSpacing;
    this.element.style.lineHeight = `${height}px`;
    const cursor = [terminal.options.cursorStyle, "block", Math.min(buffer.x, terminal.cols - 1)];
    for (let at = first, line; at < end && (line = lineAt(terminal, at)); at++) {
      const hasCursor = at === buffers.normal.ybase + buffer.y;
      const details = [at, hasCursor, ...cursor, false, width, renderer._widthCache, -1, -1];
      const spans = renderer._rowFactory.createRow(line, ...details);
      const row = this.shown.get(dropped + at) ?? this.add(dropped + at);
      const changed = spans.some((span, index) => !span.isEqualNode(row.children.item(index)));
      if (changed || spans.length !== row.children.length) {
        row.replaceChildren(...spans);
      }
    }
    for (const [number, row] of this.shown) {
      row.style.cssText = `top: ${(number - dropped) * height}px; height: ${height}px`;
    }
  }

  private add(number: number): HTMLElement {
    const row = document.createElement("div");
    const next = Math.min(...[...this.shown.keys()].filter((other) => other > number));
    this.element.insertBefore(row, this.shown.get(next) ?? null);
    this.shown.set(number, row);
    return row;
  }

  private selected(): [number, HTMLElement][] {
    const selection = getSelection();
    return selection && !selection.isCollapsed
      ? [...this.shown].filter(([, row]) => selection.containsNode(row, true))
      : [];
  }

  private cellsOf(at: number): string[] {
    const [line, cell] = [lineAt(this.terminal, at), blankCell(this.terminal)];
    return Array.from({ length: line ? this.terminal.cols : 0 }, (_, col) =>
      line?.loadCell(col, cell).getWidth() ? cell.getChars() || " " : "",
    );
  }

  /** Wrapped lines are joined. `part` may give something else than a line's whole text. */
  text(first: number, end: number, part?: (at: number) => string | undefined): string {
    let text = "";
    for (let at = first; at < end; at++) {
      const piece = part?.(at) ?? this.cellsOf(at).join("");
      text += lineAt(this.terminal, at + 1)?.isWrapped ? piece : `${piece.trimEnd()}\n`;
    }
    return text.trimEnd();
  }

  selectedText(): string {
    const lines = this.selected().map(([number]) => number - this.dropped);
    return this.text(Math.max(0, Math.min(...lines)), Math.max(...lines) + 1, (at) => {
      const [row, range] = [this.shown.get(at + this.dropped), getSelection()?.getRangeAt(0)];
      if (!row || !range) {
        return undefined;
      }
      const part = new Range();
      part.selectNodeContents(row);
      if (row.contains(range.startContainer)) {
        part.setStart(range.startContainer, range.startOffset);
      }
      if (row.contains(range.endContainer)) {
        part.setEnd(range.endContainer, range.endOffset);
      }
      return part.toString().replace(/\xa0/g, " ");
    });
  }

  /** The web address under the pointer: a program's link, or else a plain URL. */
  linkAt({ clientX, clientY }: MouseEvent): string | undefined {
    const { terminal } = this;
    const { left, top } = this.element.getBoundingClientRect();
    const { width, height } = this.renderer.dimensions.css.cell;
    const [at, col] = [Math.floor((clientY - top) / height), Math.floor((clientX - left) / width)];
    const inside = at >= 0 && col >= 0 && col < terminal.cols;
    const cell = inside && lineAt(terminal, at)?.loadCell(col, blankCell(terminal));
    if (!cell) {
      return undefined;
    }
    const id = cell.hasExtendedAttrs() && cell.extended.urlId;
    const address = coreOf(terminal)._oscLinkService.getLinkData(id)?.uri;
    if (address) {
      return /^https?:/.test(address) ? address : undefined;
    }
    let before = this.cellsOf(at).slice(0, col).join("");
    let after = this.cellsOf(at).slice(col).join("");
    for (let up = 0; up < Math.min(at, MAX_URL_ROWS) && lineAt(terminal, at - up)?.isWrapped; ) {
      before = this.cellsOf(at - ++up).join("") + before;
    }
    for (let down = 1; down < MAX_URL_ROWS && lineAt(terminal, at + down)?.isWrapped; down++) {
      after += this.cellsOf(at + down).join("");
    }
    return [...(before + after).matchAll(PLAIN_URL)].find(
      ({ 0: url, index }) => index <= before.length && before.length < index + url.length,
    )?.[0];
  }
}
