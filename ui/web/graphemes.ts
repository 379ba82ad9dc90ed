// Which characters share a cell, and how wide it is: the rules of src/base/width.c.

import type { IUnicodeVersionProvider, Terminal as Xterm } from "@xterm/xterm";

// xterm.js keeps one number about the last cell: JOINS, two bits of width, and then our own flags.
const JOINS = 1;
const WIDTH = 6;
const NARROW = 2;
const WIDE = 4;
const EMOJI = 8;
const AFTER_JOINER = 16;
const HALF_FLAG = 32;
const KEYCAP_BASE = 64;

const ZERO_WIDTH_JOINER = 0x200d;
const EMOJI_SELECTOR = 0xfe0f;

/** The browser's tables are newer than the add-on's, but do not say which ideographs are wide. */
function describe(code: number, tables: IUnicodeVersionProvider): number {
  const is = (pattern: RegExp): boolean => pattern.test(String.fromCodePoint(code));
  if (is(/\p{Regional_Indicator}/u)) {
    return NARROW | HALF_FLAG;
  }
  if (is(/[\p{Mc}\xad]/u)) {
    return NARROW;
  }
  if (is(/[\p{Mn}\p{Me}\p{Cf}]/u)) {
    return code === ZERO_WIDTH_JOINER ? AFTER_JOINER : 0;
  }
  return (
    (is(/\p{Emoji_Presentation}/u) ? WIDE : tables.wcwidth(code) * NARROW) |
    (is(/\p{Extended_Pictographic}/u) ? EMOJI : 0) |
    (is(/[#*0-9]/) ? KEYCAP_BASE : 0)
  );
}

function formsEmoji(last: number, code: number, next: number): boolean {
  if (code === EMOJI_SELECTOR) {
    return (last & (EMOJI | KEYCAP_BASE)) !== 0;
  }
  if (next & HALF_FLAG) {
    return (last & HALF_FLAG) !== 0;
  }
  const isSkinTone = code >= 0x1f3fb && code <= 0x1f3ff;
  return (last & EMOJI) !== 0 && (next & EMOJI ? (last & AFTER_JOINER) !== 0 : isSkinTone);
}

export function useOurGraphemes(terminal: Xterm): void {
  const register = (tables: IUnicodeVersionProvider): void => {
    const known = new Uint8Array(0x110000);
    terminal.unicode.register({
      version: "dunemux",
      wcwidth: (code) => tables.wcwidth(code),
      charProperties: (code, last) => {
        const next = (known[code] ||= describe(code, tables));
        const emoji = formsEmoji(last, code, next);
        return emoji || !(next & WIDTH)
          ? JOINS | (emoji ? WIDE : last & WIDTH) | (last & EMOJI) | (next & AFTER_JOINER)
          : next;
      },
    });
  };
  new Unicode11Addon.Unicode11Addon().activate({ unicode: { register } } as Xterm);
  terminal.unicode.activeVersion = "dunemux";
}
