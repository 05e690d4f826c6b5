import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { Dispatcher } from 'undici';
import { parseDocument } from 'yaml';
import { unquoteEtag } from '../core/precondition.ts';
import { readNote } from '../platform/data-dir.ts';
import { DEFAULT_DATA_DIR, DEFAULT_PORT, DEMO_DATA_DIR } from '../platform/defaults.ts';
import { SetupError } from '../platform/setup-error.ts';

/** What every command that calls the admin API may be given. */
export interface Options {
  url?: string;
  shop?: string;
  json?: boolean;
  /** Sent as the Idempotency-Key header. */
  idempotencyKey?: string;
  /** Sent as the If-Match header of a write. */
  ifMatch?: string;
  /** Sends `If-None-Match: *` with a write. */
  new?: boolean;
}

export interface List<T> {
  data: T[];
  next_cursor: string | null;
}

export type Query = Record<string, string | undefined>;

/** Flags that were not given are left out. */
export const queryOf = (fields: Query) =>
  new URLSearchParams(Object.entries(fields).filter((pair): pair is [string, string] => Boolean(pair[1])));

/** The folder of the server that started last: each writes its address there. */
function dataDir({ TILLGATE_DATA_DIR }: NodeJS.ProcessEnv): string {
  const startedAtMs = (dir: string) => statSync(join(dir, 'url'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return (
    TILLGATE_DATA_DIR || (startedAtMs(DEMO_DATA_DIR) > startedAtMs(DEFAULT_DATA_DIR) ? DEMO_DATA_DIR : DEFAULT_DATA_DIR)
  );
}

/** The server to call, and its data folder if it is the one on this machine. What that holds is sent to no other. */
export function locateServer(named: string | undefined, env: NodeJS.ProcessEnv): { url: string; dataDir?: string } {
  const dir = dataDir(env);
  const noted = env.DATABASE_URL ? undefined : readNote(dir, 'url');
  const local = noted ?? `http://127.0.0.1:${env.PORT || DEFAULT_PORT}`;
  const url = (named || env.TILLGATE_URL || local).replace(/\/+$/, '');
  return { url, dataDir: url === noted ? dir : undefined };
}

export const unreachable = (url: string, cause?: string): SetupError =>
  new SetupError(
    `Cannot reach Tillgate at ${url} (${cause}). Start it with \`tillgate demo\` or \`tillgate serve\`, or set TILLGATE_URL.`,
  );

/** Every command goes through a running server, since only one process may open the embedded database. */
export class AdminClient {
  readonly url: string;
  /** The ETag of the last response, without its quotes. */
  lastEtag: string | undefined;
  readonly #key: string | undefined;
  readonly #connection: Options;

  constructor(connection: Options, env = process.env) {
    this.#connection = connection;
    const server = locateServer(connection.url, env);
    this.url = server.url;
    this.#key = env.TILLGATE_ADMIN_KEY || (server.dataDir && readNote(server.dataDir, 'admin-key'));
  }

  async call<T>(method: string, path: string, body?: object): Promise<T> {
    return this.#answerOf(await this.#send(method, path, body));
  }

  /** A file under the shop, with its bytes left to stream. */
  async download(path: string): Promise<Dispatcher.ResponseData> {
    const response = await this.#send('GET', await this.#underShop(path));
    if (response.statusCode !== 200) await this.#answerOf(response);
    return response;
  }

  /** For a call under the shop that answers in lines of JSON as it goes. */
  async linesFrom(method: string, path: string, body?: object): Promise<Readable> {
    const response = await this.#send(method, await this.#underShop(path), body, 'application/x-ndjson');
    if (response.statusCode !== 200) await this.#answerOf(response);
    return response.body;
  }

  async #send(method: string, path: string, body?: object, accept = '*/*'): Promise<Dispatcher.ResponseData> {
    const { request } = await import('undici');
    const { idempotencyKey } = this.#connection;
    const { ifMatch, new: mustBeNew }: Options = method === 'GET' ? {} : this.#connection;
    const isFile = body !== undefined && 'pipe' in body;
    return request(`${this.url}/admin/v1${path}`, {
      method,
      headers: {
        accept,
        authorization: `Bearer ${this.#key ?? ''}`,
        'content-type': isFile ? 'application/octet-stream' : 'application/json',
        ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
        ...(ifMatch !== undefined && { 'if-match': `"${unquoteEtag(ifMatch)}"` }),
        ...(mustBeNew && { 'if-none-match': '*' }),
      },
      body: isFile ? (body as Readable) : JSON.stringify(body),
      headersTimeout: 0,
      bodyTimeout: 0,
    }).catch((error: NodeJS.ErrnoException) => {
      throw unreachable(this.url, error.code);
    });
  }

  async #answerOf<T>(response: Dispatcher.ResponseData): Promise<T> {
    const answer = await json(response.body).catch(() => {
      throw new SetupError(
        `${this.url} answered ${response.statusCode}, and not as Tillgate does. Check TILLGATE_URL.`,
      );
    });
    if (response.statusCode === 401)
      throw new SetupError(`${this.url} refused the admin key. Set TILLGATE_ADMIN_KEY to the server's.`);
    if (response.statusCode >= 400) throw new SetupError((answer as { message: string }).message);
    const { etag } = response.headers;
    this.lastEtag = typeof etag === 'string' ? unquoteEtag(etag) : undefined;
    return answer as T;
  }

  /** Calls a path under the shop: the one named by --shop, or by ./shop.yaml, or the server's only one. */
  async inShop<T>(method: string, path: string, body?: object): Promise<T> {
    return this.call(method, await this.#underShop(path), body);
  }

  async #underShop(path: string): Promise<string> {
    this.#connection.shop ??= await this.#defaultShop();
    return `/shops/${encodeURIComponent(this.#connection.shop)}${path}`;
  }

  async #defaultShop(): Promise<string> {
    const { data: shops } = await this.call<List<{ id: string }>>('GET', '/shops');
    const ids = shops.map((shop) => shop.id);
    // Only the id is wanted, so a fault elsewhere in the file is left for `apply` to report.
    const local = existsSync('shop.yaml') ? parseDocument(readFileSync('shop.yaml', 'utf8')).get('id') : undefined;
    if (typeof local === 'string' && ids.includes(local)) return local;
    if (local !== undefined || ids.length === 0)
      throw new SetupError('Create the shop first: tillgate apply shop.yaml (or name another with --shop).');
    if (ids.length > 1) throw new SetupError(`Name the shop with --shop: ${ids.join(', ')}.`);
    return ids[0] as string;
  }
}
