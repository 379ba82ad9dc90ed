// Error replies, JSON bodies and tables of routes.

const BODY_LIMIT = 64 * 1024;

/**
 * Thrown anywhere below `respond`, which makes a JSON error reply of it. Advice is never a whole
 * command: without the user's name for this endpoint, it would act on another one's sandbox.
 */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly advice?: string,
  ) {
    super(message);
  }
}

export function invalid(message: string, advice?: string): HttpError {
  return new HttpError(400, "invalid_request", message, advice);
}

export function notFound(message: string, advice?: string): HttpError {
  return new HttpError(404, "not_found", message, advice);
}

export function conflict(message: string, advice?: string): HttpError {
  return new HttpError(409, "conflict", message, advice);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function json(value: unknown, status = 200): Response {
  return Response.json(value, { status, headers: { "Cache-Control": "no-store" } });
}

export function noContent(): Response {
  return new Response(null, { status: 204 });
}

export function noRoute(): Response {
  return new Response("404 Not Found", { status: 404 });
}

/** A thrown HttpError would lose its class in RPC, so Durable Objects answer through this too. */
export async function respond(work: () => Response | Promise<Response>): Promise<Response> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof HttpError)) {
      throw error;
    }
    return json({ error: error.message, code: error.code, advice: error.advice }, error.status);
  }
}

export function wantsSocket(request: Request): boolean {
  return request.headers.get("Upgrade")?.toLowerCase() === "websocket";
}

export type Fields = Record<string, unknown>;

/** The JSON object in `text`, or undefined. */
export function parseFields(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
    return isObject ? (value as Fields) : undefined;
  } catch {
    return undefined;
  }
}

/** A body, which is never read past `limit`. */
export async function readText(body: ReadableStream | null, limit: number): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const piece of body ?? []) {
    text += decoder.decode(piece as Uint8Array, { stream: true });
    if (text.length > limit) {
      throw new HttpError(413, "payload_too_large", `a body may have at most ${limit} bytes`);
    }
  }
  return text;
}

/** The JSON object in a body. An empty body has no fields. */
export async function readFields(message: Request | Response, limit = BODY_LIMIT): Promise<Fields> {
  const text = await readText(message.body, limit);
  const fields = text ? parseFields(text) : {};
  if (!fields) {
    throw invalid("Invalid JSON body");
  }
  return fields;
}

/** A field that is absent gives undefined, and one of the wrong kind throws. */
export function field<T>(
  fields: Fields,
  name: string,
  [description, test]: readonly [string, (value: unknown) => value is T],
): T | undefined {
  const value = fields[name];
  if (value !== undefined && !test(value)) {
    throw invalid(`"${name}" must be ${description}`);
  }
  return value;
}

const TEN_YEARS_MS = 10 * 365 * 24 * 60 * 60 * 1000;

export const TEXT = [
  "a string",
  (value: unknown): value is string => typeof value === "string",
] as const;
export const FLAG = [
  "true or false",
  (value: unknown): value is boolean => typeof value === "boolean",
] as const;
export const TEXTS = [
  "a list of strings",
  (value: unknown): value is string[] => Array.isArray(value) && value.every(TEXT[1]),
] as const;
export const DURATION = [
  "a whole number of milliseconds, up to ten years",
  (value: unknown): value is number =>
    typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= TEN_YEARS_MS,
] as const;

export const BYTES = [
  "a whole number of bytes",
  (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0,
] as const;

export function timestamp(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

/** A pattern is a regular expression over "METHOD path". Its groups become arguments. */
export type Routes<Context> = readonly (readonly [
  pattern: string,
  handler: (context: Context, ...groups: string[]) => Response | Promise<Response>,
])[];

export async function dispatch<Context>(
  routes: Routes<Context>,
  context: Context,
  method: string,
  path: string,
): Promise<Response> {
  for (const [pattern, handler] of routes) {
    const match = new RegExp(`^${pattern}$`).exec(`${method} ${path}`);
    if (match) {
      return handler(context, ...match.slice(1));
    }
  }
  return noRoute();
}
