// Cloudflare's xterm.js add-on on a headless terminal. Arguments: the socket's URL and the key.
// Types "go" once, and prints every line as JSON when the session has ended.
import xterm from '@xterm/headless';
import { SandboxAddon } from 'sandbox-next/xterm';
import { WebSocket } from 'ws';

const [url, key] = process.argv.slice(2);
const terminal = new xterm.Terminal({ cols: 61, rows: 17, scrollback: 5000, allowProposedApi: true });
const errors = [];
let connections = 0;

// What a browser would provide.
globalThis.location = new URL(url);
globalThis.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address, { headers: { Authorization: `Bearer ${key}` } });
    this.on('error', () => {});
  }
};
terminal.focus = () => {};

function report() {
  const { active } = terminal.buffer;
  const lines = Array.from({ length: active.length }, (_, row) =>
    active.getLine(row).translateToString(true));
  process.stdout.write(JSON.stringify({ lines, errors, connections }), () => process.exit());
}

const addon = new SandboxAddon({
  getWebSocketUrl: ({ cursor }) => (cursor ? `${url}?cursor=${cursor}` : url),
  onStateChange(state, error) {
    if (error) errors.push(error.message);
    if (error?.message.startsWith('Session exited')) terminal.write('', report);
    else if (state === 'connected' && !error && ++connections === 1) {
      setImmediate(() => terminal.input('go\r'));
    }
  },
});
terminal.loadAddon(addon);
addon.connect({ sandboxId: 'box', terminalId: 'only' });
