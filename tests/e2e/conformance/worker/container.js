// What both published bridges need of a sandbox's Durable Object. The container behind it is the
// Python stand-in, reached through the CONTAINERS binding.
import { DurableObject } from 'cloudflare:workers';

export const fromBase64 = (text) => Buffer.from(text, 'base64');

// Yields the fields of each server-sent event.
export async function* eventsOf(response) {
  let pending = '';
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const blocks = (pending + text).split('\n\n');
    pending = blocks.pop();
    for (const block of blocks) {
      yield Object.fromEntries(block.split('\n').map((line) => line.split(/: (.*)/s, 2)));
    }
  }
}

export class Container extends DurableObject {
  // The stand-in takes only letters and 2 to 7 in an id.
  #id = this.ctx.id.toString().replace(/\d/g, (digit) => 'ghijklmnop'[digit]);

  forward(route, { headers, ...init } = {}) {
    return this.env.CONTAINERS.fetch(`http://containers/v1/sandbox/${this.#id}${route}`, {
      ...init,
      headers: { Authorization: `Bearer ${this.env.SANDBOX_API_KEY}`, ...headers },
    });
  }

  async request(method, route, json) {
    const headers = { 'Content-Type': 'application/json' };
    const response = await this.forward(route, { method, headers, body: JSON.stringify(json) });
    if (!response.ok && response.status !== 404) throw new Error((await response.json()).error);
    return response;
  }

  upgrade(route) {
    return this.forward(route, { headers: { Upgrade: 'websocket' } });
  }

  configure() {}
  renewActivityTimeout() {}

  getState() {
    return { status: 'healthy' };
  }

  async startAndWaitForPorts() {
    await (await this.request('POST', '/persist')).arrayBuffer();
  }

  async destroy() {
    await this.request('DELETE', '');
  }

  async mountBucket(bucket, mountPath, options) {
    await this.request('POST', '/mount', { bucket, mountPath, options });
  }

  async writeFile(path, base64) {
    const response = await this.forward(`/file${path}`, { method: 'PUT', body: fromBase64(base64) });
    if (!response.ok) throw new Error((await response.json()).error);
  }

  async readFileStream(path) {
    const bytes = Buffer.from(await (await this.forward(`/file${path}`)).arrayBuffer());
    const events = [
      { type: 'metadata', size: bytes.length, isBinary: true, encoding: 'base64' },
      { type: 'chunk', data: bytes.toString('base64') },
      { type: 'complete' },
    ];
    return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')).body;
  }
}
