// What keys, fingers and the mouse do: which go to the session, and which stay with the browser.

import type { Screen } from "./screen.js";

const KEYS: Record<string, string> = { escape: "\x1b", tab: "\t" };
const ARROWS: Record<string, string> = { up: "A", down: "B", right: "C", left: "D" };
const DELETE = "\x7f";

export interface InputListener {
  type(bytes: Uint8Array): void;
  copy(): void;
  readOnly(): void;
}

function hasSelection(): boolean {
  return getSelection()?.isCollapsed === false;
}

/** `handle` sees these events first, and xterm.js does not see those for which it returns true. */
function intercept<Type extends keyof HTMLElementEventMap>(
  { stage }: Screen,
  types: Type[],
  handle: (event: HTMLElementEventMap[Type]) => boolean,
): void {
  const options = { capture: true, passive: true };
  for (const type of types) {
    stage.addEventListener(type, (event) => handle(event) && event.stopPropagation(), options);
  }
}

function routePointer(screen: Screen): void {
  const { stage, terminal, rows } = screen;
  const isForProgram = (event: MouseEvent): boolean =>
    screen.following && terminal.modes.mouseTrackingMode !== "none" && !event.shiftKey;
  intercept(screen, ["touchstart", "touchmove"], () => true);
  intercept(screen, ["mousedown", "wheel"], (event) => !isForProgram(event));
  intercept(screen, ["contextmenu"], () => !screen.writable || hasSelection());
  stage.onmousemove = (event): void => {
    stage.style.cursor = rows.linkAt(event) ? "pointer" : "";
  };
  stage.onclick = (event): void => {
    const address = !hasSelection() && !isForProgram(event) && rows.linkAt(event);
    if (address && confirm(`Open this link from the session?\n\n${address}`)) {
      open(address, "_blank", "noopener,noreferrer");
    } else if (screen.writable && !hasSelection()) {
      terminal.focus();
    }
  };
}

function scrollDistance(screen: Screen, { key, shiftKey }: KeyboardEvent): number | undefined {
  const { clientHeight, scrollHeight } = screen.stage;
  const { height } = screen.cell;
  const page = clientHeight - height;
  const far = { PageUp: -page, PageDown: page, Home: -scrollHeight, End: scrollHeight };
  const near = { ArrowUp: -height, ArrowDown: height };
  const keys: Record<string, number> = screen.writable ? far : { ...far, ...near };
  return screen.writable && !shiftKey ? undefined : keys[key];
}

function routeKeys(screen: Screen, listener: InputListener): void {
  const { stage, terminal } = screen;
  const route = (event: KeyboardEvent): void => {
    const { key, ctrlKey, metaKey, altKey, target } = event;
    const isShortcut = (letter: string): boolean =>
      (navigator.platform.startsWith("Mac") ? metaKey : ctrlKey && !altKey) &&
      key.toLowerCase() === letter;
    const distance = scrollDistance(screen, event);
    if (distance) {
      stage.scrollTop += distance;
    } else if (isShortcut("c") && hasSelection()) {
      listener.copy();
    } else if (!screen.writable) {
      const types = /^(.|Enter|Backspace)$/u.test(key) && !ctrlKey && !metaKey;
      return types && !(target instanceof HTMLButtonElement) ? listener.readOnly() : undefined;
    } else if (isShortcut("v")) {
      terminal.focus();
      return event.stopPropagation();
    } else if (target === terminal.textarea || /^(Control|Shift|Alt|Meta)$/.test(key)) {
      return;
    } else {
      // The focus was elsewhere, as after selecting text.
      terminal.focus();
      if (terminal.textarea?.dispatchEvent(new KeyboardEvent("keydown", event))) {
        return;
      }
    }
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keydown", (event) => event.isTrusted && route(event), true);
}

/**
 * A soft keyboard composes whole words, and xterm.js would send each only at its end. An editor
 * needs every letter at once, so each change of the text is sent as deletions and new letters.
 */
function followSoftKeyboard(screen: Screen, field: HTMLTextAreaElement): void {
  const COMPOSING = 229;
  let before: string[] = [];
  intercept(screen, ["compositionstart", "compositionupdate", "compositionend"], () => true);
  intercept(screen, ["keydown", "keypress"], (key) => key.keyCode === COMPOSING || !!key.charCode);
  intercept(screen, ["beforeinput"], ({ inputType }) => {
    before = [...field.value];
    if (inputType === "deleteContentBackward" && before.length === 0) {
      screen.terminal.input(DELETE);
    }
    return true;
  });
  intercept(screen, ["input"], (event) => {
    const after = [...field.value];
    const differs = before.findIndex((letter, at) => letter !== after[at]);
    const kept = differs < 0 ? before.length : differs;
    const text = DELETE.repeat(before.length - kept) + after.slice(kept).join("");
    before = after;
    if (text && (event as InputEvent).inputType !== "insertFromPaste") {
      screen.terminal.input(text.replace(/\n/g, "\r"));
    }
    return true;
  });
}

/** navigator.clipboard is missing on plain http, and the reader may refuse it. */
async function readClipboard(): Promise<string> {
  try {
    return await navigator.clipboard.readText();
  } catch {
    return prompt("Paste here, to type it in the session:") ?? "";
  }
}

/** `keyRow` has a button for each key that a phone lacks. */
export function routeInput(screen: Screen, keyRow: HTMLElement, listener: InputListener): void {
  const { terminal } = screen;
  const field = terminal.textarea as HTMLTextAreaElement;
  const control = keyRow.querySelector("#control") as HTMLElement;
  const holdControl = (held: boolean): void => control.setAttribute("aria-pressed", String(held));
  const controlIsHeld = (): boolean => control.getAttribute("aria-pressed") === "true";
  routePointer(screen);
  routeKeys(screen, listener);
  if (matchMedia("(pointer: coarse)").matches) {
    followSoftKeyboard(screen, field);
  }
  keyRow.onclick = ({ target }): void => {
    const { id } = target as HTMLElement;
    const cursorKeys = terminal.modes.applicationCursorKeysMode ? "O" : "[";
    // This ends the word that is being composed, so the keyboard cannot correct it later.
    field.value = "";
    if (id === "control") {
      holdControl(!controlIsHeld());
      terminal.focus();
    } else if (id === "paste") {
      void readClipboard().then((text) => text && terminal.paste(text));
    } else if (ARROWS[id]) {
      terminal.input(`\x1b${controlIsHeld() ? "[1;5" : cursorKeys}${ARROWS[id]}`);
    } else if (KEYS[id]) {
      terminal.input(KEYS[id]);
    }
  };
  terminal.onData((text) => {
    if (controlIsHeld() && /^[ @-~]$/.test(text)) {
      text = String.fromCharCode(text.charCodeAt(0) & 0x1f);
      field.value = "";
    }
    holdControl(false);
    screen.follow();
    listener.type(new TextEncoder().encode(text));
  });
  terminal.onBinary((text) => listener.type(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
}
