// xterm.js, made to keep the same cells and history as the session's own terminal (src/term).

import type { Terminal as Xterm } from "@xterm/xterm";
import { useOurGraphemes } from "./graphemes.js";
import { coreOf, usedRows } from "./internals.js";

const MOUSE_MODES = [9, 1000, 1002, 1003, 1005, 1006, 1015, 1016];
const FOCUS_MODE = 1004;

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

function scrollIntoHistory(terminal: Xterm, count: number, bottom: number): void {
  const { buffer, _bufferService, _inputHandler } = coreOf(terminal);
  const { scrollTop, scrollBottom, ybase } = buffer;
  Object.assign(buffer, { scrollTop: 0, scrollBottom: bottom });
  for (let row = 0; row < Math.min(count, bottom + 1); row++) {
    _bufferService.scroll(_inputHandler._eraseAttrData());
  }
  Object.assign(buffer, { scrollTop, scrollBottom, savedY: buffer.savedY + buffer.ybase - ybase });
}

/** Left alone, xterm.js loses what a clear, a scroll or a reset takes off the screen. */
function keepHistory(terminal: Xterm): void {
  const core = coreOf(terminal);
  const keepScreen = (): void => scrollIntoHistory(terminal, usedRows(terminal), terminal.rows - 1);
  terminal.parser.registerCsiHandler({ final: "J" }, ([which]) => {
    const { normal } = core.buffers;
    if (which === 2 && core.buffer === normal) {
      keepScreen();
    } else if (which === 3) {
      normal.lines.trimStart(normal.ybase);
      normal.savedY = Math.max(0, normal.savedY - normal.ybase);
      normal.ybase = normal.ydisp = 0;
    }
    return false;
  });
  terminal.parser.registerCsiHandler({ final: "S" }, ([count]) => {
    const leavesTheTop = core.buffer === core.buffers.normal && core.buffer.scrollTop === 0;
    if (leavesTheTop) {
      scrollIntoHistory(terminal, Number(count) || 1, core.buffer.scrollBottom);
    }
    return leavesTheTop;
  });
  terminal.parser.registerEscHandler({ final: "c" }, () => {
    const { lines, ybase } = core.buffers.normal;
    core._inputHandler.fullReset();
    core.coreService.isCursorHidden = false;
    Object.assign(core.buffer, { lines, ybase, ydisp: ybase, savedY: ybase });
    keepScreen();
    return true;
  });
}

export function createEmulator(): Xterm {
  const terminal = new Terminal({
    allowProposedApi: true,
    disableStdin: true,
    scrollback: 10_000,
    cursorInactiveStyle: "block",
    fontFamily: 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace',
    theme: { background: "#16181d", foreground: "#d8dadf" },
  });
  useOurGraphemes(terminal);
  ignoreQueries(terminal);
  keepHistory(terminal);
  // Someone who only watches keeps the mouse, to scroll and select.
  const withholds = (mode: number): boolean =>
    mode === FOCUS_MODE || (!!terminal.options.disableStdin && MOUSE_MODES.includes(mode));
  terminal.parser.registerCsiHandler({ prefix: "?", final: "h" }, (modes) =>
    modes.every((mode) => withholds(Number(mode))),
  );
  return terminal;
}
