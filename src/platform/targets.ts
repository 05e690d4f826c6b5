import { lookup } from 'node:dns';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Agent, type Dispatcher, request } from 'undici';
import { exchange, type HttpReply, TransportError } from './calling.ts';
import { MINUTE_MS, SECOND_MS } from './time.ts';

const CONNECT_TIMEOUT_MS = 5 * SECOND_MS;
const TIMEOUT_MS = 10 * SECOND_MS;
const MAX_REPLY_BYTES = 64 * 1024;
const DOWNLOAD_TIMEOUT_MS = 30 * MINUTE_MS;
const STALL_MS = 2 * MINUTE_MS;
const MAX_REDIRECTS = 5;

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const LOCAL_NAME = /^[^.]*$|\.(localhost|local|localdomain|internal|home\.arpa)$/;

const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$|\.+$/g, '');

export function isLoopback(url: URL): boolean {
  const host = hostOf(url);
  return isIP(host) ? ipaddr.process(host).range() === 'loopback' : host === 'localhost';
}

function mayReach(address: string, sandbox: boolean): boolean {
  const parsed = ipaddr.process(address);
  if (parsed.range() === 'loopback') return sandbox;
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

/** The scheme, and an address that is written out. Where a name leads is known only once it is looked up. */
function mayTry(url: URL, sandbox: boolean): boolean {
  if (sandbox && isLoopback(url)) return true;
  return url.protocol === 'https:' && (!isIP(hostOf(url)) || mayReach(hostOf(url), sandbox));
}

/** Where calls may go beside the public internet. The person who runs the server says, and never a shop. */
export interface Reach {
  sandbox: boolean;
  /** Each has its scheme and its port, so that nothing else on its host is opened up. */
  privateOrigins: readonly string[];
}

/** Why a URL that somebody typed may not be called, as far as its text tells. */
export function faultInTarget(
  target: string,
  sandbox: boolean,
  privateOrigins: readonly string[] = [],
): string | undefined {
  const url = new URL(target);
  if (url.username || url.password) return 'must not hold a user name or a password';
  if ((sandbox && isLoopback(url)) || privateOrigins.includes(url.origin)) return undefined;
  const host = hostOf(url);
  if (mayTry(url, sandbox) && (isIP(host) || !LOCAL_NAME.test(host))) return undefined;
  return `must be a public https URL${sandbox ? ', or a loopback one' : ''}`;
}

/** The same for a host that is reached by another protocol. */
export function faultInHost(host: string, sandbox: boolean): string | undefined {
  const url = `https://${isIP(host) === 6 ? `[${host}]` : host}`;
  if (URL.canParse(url) && !faultInTarget(url, sandbox)) return undefined;
  return `must be a public host${sandbox ? ', or a loopback one' : ''}`;
}

/** The socket connects to the very addresses that are checked here, so a name that moves in between gains nothing. */
const guardedLookup =
  (sandbox: boolean): LookupFunction =>
  (hostname, options, done) =>
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      if (found.every(({ address }) => mayReach(address, sandbox))) return done(null, found);
      done(new Error(`${hostname} is not at a public address`), []);
    });

/** Calls URLs that were typed into settings, without letting them lead into the network that we run in. */
export class Targets {
  readonly #connections: Agent;
  readonly #privateConnections = new Agent({ connect: { timeout: CONNECT_TIMEOUT_MS } });
  readonly #sandbox: boolean;
  readonly #privateOrigins: readonly string[];

  /** Only `exchange` reaches the private origins. */
  constructor(sandbox: boolean, privateOrigins: readonly string[] = []) {
    this.#sandbox = sandbox;
    this.#privateOrigins = privateOrigins;
    // With autoSelectFamily, Node asks the look-up for all of a name's addresses.
    const connect = { lookup: guardedLookup(sandbox), autoSelectFamily: true, timeout: CONNECT_TIMEOUT_MS };
    this.#connections = new Agent({ connect });
  }

  /** For a file. Each redirect is checked as the first address was, and `authorization` stays with its own origin. */
  async get(target: string, headers: Record<string, string>, stop: AbortSignal): Promise<Dispatcher.ResponseData> {
    const { authorization: _, ...publicHeaders } = headers;
    const signal = AbortSignal.any([stop, AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS)]);
    const options = { signal, headersTimeout: STALL_MS, bodyTimeout: STALL_MS, dispatcher: this.#connections };
    const first = this.#checked(target);
    for (let url = first, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const reply = await request(url, { ...options, headers: url.origin === first.origin ? headers : publicHeaders });
      const { location } = reply.headers;
      if (Math.floor(reply.statusCode / 100) !== 3 || typeof location !== 'string') return reply;
      await reply.body.dump({ limit: MAX_REPLY_BYTES, signal });
      url = this.#checked(new URL(location, url).href);
    }
    throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
  }

  /** Answers the reply's status. It follows no redirect, and discards the reply's body. */
  async post(target: string, headers: Record<string, string>, body: string): Promise<number> {
    const url = this.#checked(target);
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const reply = await request(url, { method: 'POST', headers, body, signal, dispatcher: this.#connections });
    await reply.body.dump({ limit: MAX_REPLY_BYTES, signal }).catch(() => {});
    return reply.statusCode;
  }

  /** One request, by default a POST, whose reply matters, as does whether it left. It follows no redirect. */
  async exchange(
    target: string,
    message: { method?: string; headers: Record<string, string>; body?: string },
    timeoutMs: number,
    maxBytes: number,
  ): Promise<HttpReply | TransportError> {
    try {
      const url = new URL(target);
      const listed = this.#privateOrigins.includes(url.origin);
      const { origin, pathname, search } = listed ? url : this.#checked(target);
      const options = { origin, path: pathname + search, method: 'POST', ...message };
      return await exchange(options, timeoutMs, listed ? this.#privateConnections : this.#connections, maxBytes);
    } catch (error) {
      return error instanceof TransportError ? error : new TransportError('unsent', (error as Error).message);
    }
  }

  /** For libraries that take a `fetch`, and read small documents with it. It follows no redirect. */
  async fetch(target: string, init: RequestInit = {}): Promise<Response> {
    const outgoing = new Request(this.#checked(target), {
      method: init.method,
      headers: init.headers,
      body: init.body,
    });
    const reply = await request(outgoing.url, {
      method: outgoing.method,
      headers: { ...Object.fromEntries(outgoing.headers), 'user-agent': 'Tillgate' },
      body: outgoing.body && (await outgoing.text()),
      signal: AbortSignal.timeout(TIMEOUT_MS),
      dispatcher: this.#connections,
    });
    let body = Buffer.alloc(0);
    for await (const chunk of reply.body) {
      body = Buffer.concat([body, chunk]);
      if (body.length > MAX_REPLY_BYTES) throw new Error(`The reply has more than ${MAX_REPLY_BYTES} bytes`);
    }
    const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return new Response(body.length > 0 ? body : null, { status: reply.statusCode, headers });
  }

  /** A connection for a protocol other than HTTP. */
  connect(host: string, port: number): Socket {
    if (isIP(host) && !mayReach(host, this.#sandbox)) throw new Error(`${host} is not a public address`);
    return connect({ host, port, lookup: guardedLookup(this.#sandbox), autoSelectFamily: true, noDelay: true });
  }

  #checked(target: string): URL {
    const url = new URL(target);
    if (!mayTry(url, this.#sandbox)) throw new Error(`${url.origin} is not a public https address`);
    return url;
  }
}
