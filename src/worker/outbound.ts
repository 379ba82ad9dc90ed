// The only way out of a sandbox that has `--allow-host`, and the way to its buckets. It also adds
// the secret headers of OUTBOUND_HEADERS, which therefore never enter a container.

import { WorkerEntrypoint } from "cloudflare:workers";

import { GATEWAY_HOST, serveBucket } from "./buckets/gateway";
import type { Env } from "./env";
import { parseFields, TEXT } from "./http";
import { matches } from "./names";

export interface OutboundProps {
  allowHosts: string[];
  sandbox: string;
}

function refuse(status: number, reason: string): Response {
  return new Response(`dunemux: ${reason}\n`, { status });
}

/** Undefined if the setting is malformed. */
function secretHeaders(setting: string, host: string): [string, string][] | undefined {
  const hosts = parseFields(setting);
  const headers = hosts && Object.hasOwn(hosts, host) ? hosts[host] : {};
  if (!hosts || typeof headers !== "object" || headers === null) {
    return undefined;
  }
  return Object.values(headers).every(TEXT[1]) ? Object.entries(headers) : undefined;
}

export class Outbound extends WorkerEntrypoint<Env, OutboundProps> {
  override async fetch(request: Request): Promise<Response> {
    const url = new URL(request.url);
    if (url.hostname === GATEWAY_HOST) {
      const sandbox = this.env.SANDBOX.getByName(this.ctx.props.sandbox);
      return serveBucket(request, (label) => sandbox.findMount(label));
    }
    if (!this.ctx.props.allowHosts.some((pattern) => matches(pattern, url.hostname))) {
      return refuse(403, `this sandbox may not reach ${url.hostname}; see --allow-host`);
    }
    const secrets = secretHeaders(this.env.OUTBOUND_HEADERS ?? "{}", url.host);
    if (!secrets) {
      return refuse(500, 'OUTBOUND_HEADERS is not of the form {"HOST": {"NAME": "VALUE"}}');
    }
    // TRACE sends the request back, headers and all.
    if (secrets.length > 0 && (url.protocol !== "https:" || request.method === "TRACE")) {
      return refuse(403, `${url.host} gets a secret header, and so only ordinary https requests`);
    }
    // A redirect goes back to the sandbox, whose next request is checked like this one.
    const onward = new Request(request, { redirect: "manual" });
    onward.headers.delete("Host");
    for (const [name, value] of secrets) {
      onward.headers.set(name, value);
    }
    return fetch(onward);
  }
}
