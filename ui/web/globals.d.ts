// xterm.js is served as npm ships it: plain scripts that define these globals.
declare const Terminal: typeof import("@xterm/xterm").Terminal;
declare const Unicode11Addon: typeof import("@xterm/addon-unicode11");
