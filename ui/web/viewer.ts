// The page behind a share link. Whatever comes from the session is only ever set as text.

import { Connection, type Listener } from "./connection.js";
import { Screen } from "./screen.js";
import { routeStylesThroughObjectModel } from "./styles.js";

const NOTICE_MS = 4000;
const ZOOM_STEP = 1.25;
const MAX_TITLE_LENGTH = 200;

function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

function showState(state: "connecting" | "live" | "over", text: string): void {
  element("state").dataset.state = state;
  element("state").textContent = text;
}

let lastingNotice = "";
let noticeTimer: number | undefined;

function showNotice(text: string): void {
  element("notice").textContent = text;
  element("notice").hidden = text === "";
  clearTimeout(noticeTimer);
  if (text !== lastingNotice) {
    noticeTimer = setTimeout(() => showNotice(lastingNotice), NOTICE_MS);
  }
}

function showEnd(why: string): void {
  showState("over", "Ended");
  lastingNotice = why;
  showNotice(why);
}

/** navigator.clipboard is missing on plain http, where a classroom's relay often is. */
function copy(text: string): boolean {
  const supply = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("copy", supply, true);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply, true);
  return copied;
}

function addControls(screen: Screen): void {
  const { terminal } = screen;
  element("smaller").onclick = (): void => screen.zoomBy(1 / ZOOM_STEP);
  element("larger").onclick = (): void => screen.zoomBy(ZOOM_STEP);
  element("latest").onclick = (): void => terminal.scrollToBottom();
  element("copy").onclick = (): void => {
    const what = terminal.hasSelection() ? "selection" : "screen";
    showNotice(copy(screen.text()) ? `Copied the ${what}.` : "The browser refused to copy.");
  };
  terminal.onRender(() => (element("latest").hidden = !screen.scrolledBack));
  terminal.onTitleChange((title) => {
    element("title").textContent = title.slice(0, MAX_TITLE_LENGTH);
  });
  // The browser keeps its keys for someone who only watches, and Ctrl-C copies a selection.
  terminal.attachCustomKeyEventHandler((event) =>
    screen.writable
      ? !(event.ctrlKey && event.key === "c" && terminal.hasSelection())
      : event.shiftKey && event.key.startsWith("Page"),
  );
}

function listenerFor(screen: Screen): Listener {
  return {
    session: ({ name, write }): void => {
      element("name").textContent = name;
      element("access").textContent = write ? "You can type" : "Watching";
      document.title = `${name} · dunemux`;
      screen.writable = write;
      screen.terminal.focus();
    },
    output: (bytes, done): void => screen.write(bytes, done),
    resize: (size): void => screen.resize(size, false),
    reset: (size, gap): void => {
      screen.resize(size, true);
      if (gap) {
        showNotice("Some output went by too fast for this connection, and was skipped.");
      }
    },
    live: (): void => showState("live", "Live"),
    retrying: (): void => showState("connecting", "Reconnecting…"),
    inputRefused: (): void => showNotice("Not connected: what you typed was not sent."),
    inputLost: (): void => showNotice("The link dropped: what you last typed may be lost."),
    over: (why): void => {
      screen.writable = false;
      element("access").textContent = "";
      showEnd(why);
    },
  };
}

function start(token: string): void {
  routeStylesThroughObjectModel();
  const screen = new Screen(element("stage"), element("terminal"));
  addControls(screen);
  const connection = new Connection(token, listenerFor(screen));
  screen.terminal.onData((text) => connection.type(new TextEncoder().encode(text)));
  screen.terminal.onBinary((text) =>
    connection.type(Uint8Array.from(text, (byte) => byte.charCodeAt(0))),
  );
}

// The token is the link's fragment, which browsers put in no request and no referrer.
addEventListener("hashchange", () => location.reload());
if (/^#[\w.~-]+$/.test(location.hash)) {
  start(location.hash.slice(1));
} else {
  showEnd("This link is not whole: the part after # is missing. Copy all of it.");
}
