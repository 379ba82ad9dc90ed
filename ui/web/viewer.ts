// The page behind a share link. Whatever comes from the session is only ever set as text.

import { Connection, type Listener, type State } from "./connection.js";
import { routeInput } from "./input.js";
import { Screen } from "./screen.js";
import { routeStylesThroughObjectModel } from "./styles.js";

const NOTICE_MS = 4000;
const ZOOM_STEP = 1.25;
const MAX_TITLE_LENGTH = 200;
const STATES = {
  live: "Live",
  scrolled: "Scrolled back",
  behind: "Catching up…",
  connecting: "Connecting…",
  reconnecting: "Reconnecting…",
  unreachable: "Disconnected",
  over: "Ended",
};
const UNREACHABLE =
  "The session cannot be reached: the lesson has ended, or the network is down. " +
  "If it comes back, so will this page.";

function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

let state: State | "connecting" | "over" = "connecting";

function showState(following: boolean): void {
  const shown = state === "live" && !following ? "scrolled" : state;
  element("latest").hidden = following;
  if (element("state").dataset.state !== shown) {
    element("state").dataset.state = shown;
    element("state").textContent = STATES[shown];
  }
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

function setState(next: typeof state, following: boolean, notice = ""): void {
  state = next;
  showState(following);
  if (notice !== lastingNotice) {
    lastingNotice = notice;
    showNotice(notice);
  }
}

/** navigator.clipboard is missing on plain http, where a classroom's relay often is. */
function copy(screen: Screen): void {
  const what = screen.rows.selectedText() ? "selection" : "screen";
  showNotice(document.execCommand("copy") ? `Copied the ${what}.` : "The browser refused to copy.");
  getSelection()?.removeAllRanges();
}

function addControls(screen: Screen): void {
  element("smaller").onclick = (): void => screen.zoomBy(1 / ZOOM_STEP);
  element("larger").onclick = (): void => screen.zoomBy(ZOOM_STEP);
  element("latest").onclick = (): void => screen.follow();
  element("copy").onclick = (): void => copy(screen);
  // A button takes neither the focus nor the selection.
  for (const bar of document.querySelectorAll("nav")) {
    bar.onmousedown = (event): void => event.preventDefault();
  }
  document.addEventListener("copy", (event) => {
    event.clipboardData?.setData("text/plain", screen.rows.selectedText() || screen.textInView());
    event.preventDefault();
  });
  screen.onDraw = (): void => showState(screen.following);
  screen.terminal.onTitleChange((title) => {
    element("title").textContent = title.slice(0, MAX_TITLE_LENGTH);
  });
  // Ctrl-W deletes a word in a shell, and no page can take it from the browser.
  addEventListener("beforeunload", (event) => screen.writable && event.preventDefault());
  // Safari lays its keyboard over the page, where others make the page shorter.
  const view = visualViewport;
  view?.addEventListener("resize", () => {
    document.body.style.height = `${view.height * view.scale}px`;
  });
}

function listenerFor(screen: Screen): Listener {
  return {
    session: ({ name, write }): void => {
      element("name").textContent = name;
      element("access").textContent = write ? "You can type" : "Watching";
      document.title = `${name} · dunemux`;
      if (write && !screen.writable) {
        screen.writable = true;
        screen.terminal.focus();
      }
    },
    output: (bytes, done): void => screen.write(bytes, done),
    resize: (size, fresh, done): void => screen.resize(size, fresh, done),
    state: (next): void =>
      setState(next, screen.following, next === "unreachable" ? UNREACHABLE : ""),
    outputSkipped: (): void => showNotice("Some output went by too fast, and was skipped."),
    inputRefused: (): void => showNotice("Not connected: what you typed was not sent."),
    inputLost: (): void => showNotice("The link dropped: what you last typed may be lost."),
    over: (why): void => {
      screen.writable = false;
      element("access").textContent = "";
      setState("over", screen.following, why);
    },
  };
}

function start(token: string): void {
  routeStylesThroughObjectModel();
  const screen = new Screen(element("stage"), element("terminal"));
  addControls(screen);
  const connection = new Connection(token, listenerFor(screen));
  routeInput(screen, element("keys"), {
    type: (bytes) => connection.type(bytes),
    copy: () => copy(screen),
    readOnly: () => {
      if (state === "live") {
        showNotice("This link is read-only. To type, ask for one that is made with --write.");
      }
    },
  });
}

// The token is the link's fragment, which browsers put in no request and no referrer. Whatever
// follows it came along from a chat or a slide.
addEventListener("hashchange", () => location.reload());
const token = /^#(\w+)/.exec(location.hash)?.[1];
if (token) {
  start(token);
} else {
  setState("over", true, "This link is not whole: the part after # is missing. Copy all of it.");
}
