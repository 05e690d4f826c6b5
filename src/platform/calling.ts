import { Agent, type Dispatcher } from 'undici';
import type { z } from 'zod';
import type { NotSent, Unknown } from './outcomes.ts';

/**
 * A request that got no whole reply. It has no `code` on purpose: Stripe's SDK silently resends after ECONNRESET, and
 * would then report only the second failure.
 */
export class TransportError extends Error {
  /** `unsent` is certain: no byte of the request was written. */
  readonly kind: 'unsent' | 'dropped' | 'timed_out';

  constructor(kind: TransportError['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

export interface HttpReply {
  status: number;
  headers: object;
  body: Buffer;
}

// Shared by every shop. Idle connections do not keep the process alive, so there is nothing to close.
const connections = new Agent({ keepAliveTimeout: 30_000 });

/** One request and its whole reply. Unlike `fetch`, it knows whether a request that failed had left. */
export function exchange(
  request: Dispatcher.DispatchOptions,
  timeoutMs: number,
  through: Dispatcher = connections,
  maxBytes = Infinity,
): Promise<HttpReply> {
  return new Promise((resolve, reject) => {
    let writing: Dispatcher.DispatchController | undefined;
    let expiry: TransportError | undefined;
    let head = { status: 0, headers: {} };
    const chunks: Buffer[] = [];
    let bytes = 0;

    const deadline = setTimeout(() => {
      expiry = new TransportError(writing ? 'timed_out' : 'unsent', `timed out after ${timeoutMs} ms`);
      reject(expiry);
      writing?.abort(expiry);
    }, timeoutMs);

    through.dispatch(request, {
      // Runs just before the first byte is written. A request already reported as unsent must stay so.
      onRequestStart(controller) {
        writing = controller;
        if (expiry) controller.abort(expiry);
      },
      onResponseStart(_controller, status, headers) {
        head = { status, headers };
      },
      onResponseData(controller, chunk) {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > maxBytes) controller.abort(new Error(`the reply has more than ${maxBytes} bytes`));
      },
      onResponseEnd() {
        clearTimeout(deadline);
        resolve({ status: head.status, headers: head.headers, body: Buffer.concat(chunks) });
      },
      onResponseError(_controller, error: NodeJS.ErrnoException) {
        clearTimeout(deadline);
        // A plain Error is one of ours, and says what was wrong.
        const cause = error.code ?? (error.name === 'Error' ? error.message : error.name);
        reject(new TransportError(writing ? 'dropped' : 'unsent', cause));
      },
    });
  });
}

/** One host of a provider, as one account calls it. */
export interface Api {
  title: string;
  origin: string;
  headers: Record<string, string>;
  timeoutMs: number;
  /** Struck out of whatever the provider says, before it becomes a cause. */
  secrets: string[];
  /** Matches a body that says no, whatever its HTTP status. */
  refusal: z.ZodType<{ code: string; message: string }>;
}

export interface ApiRequest {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  headers?: Record<string, string>;
  /** An object, or JSON that is already written. */
  json?: object | string;
  form?: Record<string, string>;
}

/** The provider read the request and said no. */
interface Refused {
  status: 'refused';
  code: string;
  cause: string;
}

export type Reading<T> = { status: 'answered'; reply: T } | NotSent | Unknown;
export type Answer<T> = Reading<T> | Refused;

const MAX_MESSAGE_LENGTH = 200;
const TURNED_AWAY = [401, 403, 429];
const UNDECIDED = [408, 409];

export const unknown = (cause: string, mayResend = true): Unknown => ({ status: 'unknown', cause, mayResend });

export const answered = <T>(reply: T): Reading<T> => ({ status: 'answered', reply });

/** For a call that changes nothing. Its refusal settles nothing: an id that is not found may be in another account. */
export const reading = <T>(answer: Answer<T>): Reading<T> =>
  answer.status === 'refused' ? unknown(answer.cause) : answer;

/** For a read that follows a write. The write did arrive, so the whole is never `not_sent`. */
export const afterWrite = <T extends { status: string }>(finding: T | NotSent): T | Unknown =>
  finding.status === 'not_sent' ? unknown((finding as NotSent).cause) : (finding as T);

export const basicAuth = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

const keepNumberAsText = (_key: string, value: unknown, context?: { source?: string }): unknown =>
  typeof value === 'number' ? context?.source : value;

/** Reads JSON with every number as its own text: a double can hold neither 19.99 nor an id of 18 digits. */
export function parseExactly(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString(), keepNumberAsText);
  } catch {
    return undefined;
  }
}

function encode({ json, form }: ApiRequest): { type?: string; body?: string } {
  if (form) return { type: 'application/x-www-form-urlencoded', body: String(new URLSearchParams(form)) };
  if (json) return { type: 'application/json', body: typeof json === 'string' ? json : JSON.stringify(json) };
  return {};
}

/** Sends once, whatever happens. */
export function send(api: Api, request: ApiRequest): Promise<HttpReply | TransportError> {
  const { type, body } = encode(request);
  const headers = { accept: 'application/json', 'content-type': type, ...api.headers, ...request.headers };
  const options = { origin: api.origin, method: request.method, path: request.path, headers, body };
  return exchange(options, api.timeoutMs).catch((error: TransportError) => error);
}

export function classify<T>(
  api: Pick<Api, 'title' | 'secrets' | 'refusal'>,
  result: HttpReply | TransportError,
  schema: z.ZodType<T>,
): Answer<T> {
  if (result instanceof Error) {
    if (result.kind === 'unsent')
      return { status: 'not_sent', cause: `Could not reach ${api.title}: ${result.message}` };
    return unknown(`No reply from ${api.title}: ${result.message}`);
  }
  const { status } = result;
  const body = parseExactly(result.body);
  const refusal = api.refusal.safeParse(body).data;
  const message = api.secrets.reduce((text, secret) => text.replaceAll(secret, '…'), refusal?.message ?? '');
  const cause = `${api.title} answered ${status} ${message.slice(0, MAX_MESSAGE_LENGTH)}`.trim();

  if (TURNED_AWAY.includes(status)) return { status: 'not_sent', cause };
  if (status >= 500 || UNDECIDED.includes(status)) return unknown(cause);
  if (refusal) return { status: 'refused', code: refusal.code, cause };
  const reply = schema.safeParse(body);
  return status < 300 && reply.success ? answered(reply.data) : unknown(`${cause}, in words that could not be read`);
}

/**
 * Makes one call, which must be safe to repeat, and sorts out what came of it. Never throws.
 * A dropped connection is most often an idle one that the provider had just closed, so it gets one more send at once.
 */
export async function call<T>(api: Api, request: ApiRequest, schema: z.ZodType<T>): Promise<Answer<T>> {
  const first = await send(api, request);
  if (!(first instanceof Error && first.kind === 'dropped')) return classify(api, first, schema);
  const second = classify(api, await send(api, request), schema);
  return second.status === 'not_sent'
    ? unknown(`The connection dropped, and the resend failed. ${second.cause}`)
    : second;
}
