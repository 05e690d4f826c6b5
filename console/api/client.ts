import type { Routes } from './generated.d.ts';

/** The path that the server is under, such as `/shop`, or nothing. Every script is in its `/console/_assets/`. */
export const BASE_PATH = new URL('../..', import.meta.url).pathname.slice(0, -1);

export type Route = keyof Routes;
export type Answer<R extends Route> = Routes[R]['answer'];
export type Body<R extends Route> = Routes[R]['body'];
export type Item<R extends Route> = Answer<R> extends { data: (infer Row)[] } ? Row : never;

export interface Parts<R extends Route> {
  /** What stands for each `{name}` in the route, in order. */
  at?: string[];
  query?: Routes[R]['query'];
  body?: Body<R> | File;
  /** The If-Match or If-None-Match of a write. */
  headers?: Record<string, string>;
}

export interface Versioned<R extends Route> {
  value: Answer<R>;
  etag: string;
}

/** The API's flat error. A status of 0 means that no answer came. */
export class Failure extends Error {
  readonly status: number;
  readonly field?: string;
  /** Whether the call may yet have taken effect, or would if it were sent again. */
  readonly passing: boolean;
  readonly details: Record<string, unknown>;

  constructor(message: string, status: number, field?: string, passing = false, details: Record<string, unknown> = {}) {
    super(message);
    this.status = status;
    this.field = field;
    this.passing = passing;
    this.details = details;
  }
}

export function urlOf<R extends Route>(route: R, shop: string, { at = [], query = {} }: Parts<R> = {}): string {
  const names = [...at];
  const path = route
    .replace(/^\w+ /, '')
    .replace('{s}', `/shops/${encodeURIComponent(shop)}`)
    .replace(/{\w+}/g, () => encodeURIComponent(names.shift() ?? ''));
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = String(
    new URLSearchParams(given.flatMap(([name, value]) => [value].flat().map((each) => [name, String(each)]))),
  );
  return `${BASE_PATH}/admin/v1${path}${search && `?${search}`}`;
}

async function sendRequest<R extends Route>(url: string, init: RequestInit): Promise<Versioned<R>> {
  const unanswered = (): never => {
    throw new Failure('The server did not answer. Check your connection.', 0, undefined, true);
  };
  const response = await fetch(url, init).catch(unanswered);
  const { status, headers } = response;
  if (response.ok) return { value: await response.json().catch(unanswered), etag: headers.get('etag') ?? '' };
  const { message = `The server answered ${status}.`, param, ...details } = await response.json().catch(() => ({}));
  const passing = status >= 500 || headers.has('retry-after');
  // That advice is for programs, and the console follows it by itself.
  const said = message.replace(/ Retry[^.]* same Idempotency-Key\./, '');
  throw new Failure(said, status, param?.replace(/^\$\.?/, ''), passing, details);
}

export const readVersioned = <R extends Route>(
  route: R,
  shop: string,
  parts?: Parts<R>,
  signal?: AbortSignal,
): Promise<Versioned<R>> => sendRequest<R>(urlOf(route, shop, parts), { signal });

export const read = async <R extends Route>(
  route: R,
  shop: string,
  parts?: Parts<R>,
  signal?: AbortSignal,
): Promise<Answer<R>> => (await readVersioned(route, shop, parts, signal)).value;

/** `crypto.randomUUID` is missing from pages served over plain HTTP. */
export const newKey = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');

/** The keys of writes whose outcome is not known. They outlive a dialog, so that asking again cannot refund twice. */
const unsettled = new Map<string, string>();

export async function write<R extends Route>(route: R, shop: string, parts: Parts<R> = {}): Promise<Answer<R>> {
  const [method] = route.split(' ');
  const url = urlOf(route, shop, parts);
  const file = parts.body instanceof File ? parts.body : undefined;
  const json = method === 'DELETE' ? undefined : JSON.stringify(parts.body ?? {});
  const request = [method, url, file ? [file.name, file.size, file.lastModified] : json].join(' ');
  const key = unsettled.get(request) ?? newKey();
  unsettled.set(request, key);
  const type = file ? 'application/octet-stream' : 'application/json';
  const headers = {
    ...parts.headers,
    'tillgate-console': '1',
    'idempotency-key': key,
    ...(json && { 'content-type': type }),
  };
  try {
    const { value } = await sendRequest<R>(url, { method, headers, body: file ?? json, keepalive: !json });
    unsettled.delete(request);
    return value;
  } catch (error) {
    if (!(error as Failure).passing) unsettled.delete(request);
    throw error;
  }
}
