// The published 0.12 bridge, unchanged.
import { bridge } from 'sandbox-stable/bridge';
import { Container, eventsOf, fromBase64 } from './container.js';

export { WarmPool } from 'sandbox-stable/bridge';
export default bridge({});

export class Sandbox extends Container {
  // The bridge has quoted the argv into one line for bash.
  async execWithSessionToken(command, token, { onOutput, onComplete }) {
    const response = await this.request('POST', '/exec', { argv: ['/bin/bash', '-c', command] });
    for await (const { event, data } of eventsOf(response)) {
      if (event === 'exit') await onComplete({ exitCode: JSON.parse(data).exit_code });
      else await onOutput(event, fromBase64(data).toString());
    }
  }

  getSession(id) {
    return { id };
  }

  async deleteSession(id) {
    return (await this.request('DELETE', `/session/${id}`)).json();
  }

  fetch(request) {
    const { search, searchParams } = new URL(request.url);
    return this.upgrade(`/pty${search}&session=${searchParams.get('sessionId')}`);
  }
}
