// The published createTerminal bridge, unchanged.
import { RpcTarget } from 'cloudflare:workers';
import { bridge } from 'sandbox-next/bridge';
import { Container, eventsOf, fromBase64 } from './container.js';

export { WarmPool } from 'sandbox-next/bridge';
export default bridge({});

class Job extends RpcTarget {
  #sandbox;
  #route;

  constructor(sandbox, route) {
    super();
    this.#sandbox = sandbox;
    this.#route = route;
  }

  async status() {
    return (await this.#sandbox.request('GET', this.#route)).json();
  }

  getSnapshot() {
    return this.status();
  }

  authorizeConnection() {
    return 'token';
  }

  async terminate() {
    await this.#sandbox.request('POST', `${this.#route}/terminate`);
  }

  async kill(signal) {
    await this.#sandbox.request('POST', `${this.#route}/kill`, { signal });
  }

  async openLogs(options) {
    const query = new URLSearchParams(Object.entries(options).filter(([, v]) => v !== undefined));
    return new Logs(await this.#sandbox.request('GET', `${this.#route}/logs?${query}`));
  }
}

class Logs extends RpcTarget {
  #events;

  constructor(response) {
    super();
    this.#events = eventsOf(response);
  }

  async next() {
    const { done, value } = await this.#events.next();
    if (done) return { done };
    const event = JSON.parse(value.data);
    if ('data' in event) event.data = new Uint8Array(fromBase64(event.data));
    return { done, value: event };
  }

  cancel() {}
}

export class Sandbox extends Container {
  async #json(method, route, body) {
    const response = await this.request(method, route, body);
    return response.ok ? response.json() : null;
  }

  #terminal(snapshot) {
    if (!snapshot) return null;
    const capability = new Job(this, `/terminals/${snapshot.id}`);
    return { snapshot, runtimeIncarnationID: 'only', capability };
  }

  #process(status) {
    if (!status) return null;
    return { id: status.id, pid: status.pid, capability: new Job(this, `/processes/${status.id}`) };
  }

  async isRuntimeActive() {
    return (await this.#json('GET', '/running')).running;
  }

  async createTerminal({ command, ...options }) {
    return this.#terminal(await this.#json('POST', '/terminals', { argv: command, ...options }));
  }

  async getTerminal(id) {
    return this.#terminal(await this.#json('GET', `/terminals/${id}`));
  }

  async listTerminals() {
    return (await this.#json('GET', '/terminals')).map((snapshot) => this.#terminal(snapshot));
  }

  async exec(argv, options) {
    return this.#process(await this.#json('POST', '/processes', { argv, ...options }));
  }

  async getProcess(id) {
    return this.#process(await this.#json('GET', `/processes/${id}`));
  }

  listProcesses() {
    return this.#json('GET', '/processes');
  }

  fetch(request) {
    const { search, searchParams } = new URL(request.url);
    return this.upgrade(`/terminals/${searchParams.get('terminalId')}/connect${search}`);
  }
}
