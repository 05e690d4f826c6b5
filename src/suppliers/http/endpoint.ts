import { Webhook } from 'standardwebhooks';
import type { z } from 'zod';
import {
  afterWrite,
  answered,
  type HttpReply,
  type Reading,
  type TransportError,
  unknown,
} from '../../platform/calling.ts';
import { newId } from '../../platform/ids.ts';
import type { Targets } from '../../platform/targets.ts';
import { type CallName, CONTRACT, MAX_REPLY_BYTES, type Question, type ReplyOf } from './contract.ts';

const TURNED_AWAY = [401, 403, 429];

interface Connection {
  url: string;
  secret: string;
  shop: string;
  test: boolean;
  timeoutMs: number;
}

/** By the wall clock: the sandbox's business time would be stale to the backend. */
export function signed(secret: string, body: string, atMs = Date.now()): Record<string, string> {
  const id = newId('msg');
  return {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(atMs / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, new Date(atMs), body),
  };
}

function inWords({ path, message }: z.core.$ZodIssue): string {
  const field = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  return `${field.slice(1) || 'the body'}: ${message}`;
}

function parsed(body: Buffer): unknown {
  try {
    // Unlike `toString`, the decoder drops a byte order mark.
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}

/** Only a 200 in the contract's own words decides anything: a 404 may be a proxy's, and a 400 a bug after the write. */
export function readReply<Name extends CallName>(
  name: Name,
  result: HttpReply | TransportError,
): Reading<ReplyOf<Name>> {
  if (result instanceof Error) {
    if (result.kind === 'unsent')
      return { status: 'not_sent', cause: `Could not reach the backend: ${result.message}` };
    return unknown(`No whole reply to ${name} came: ${result.message}`);
  }
  const cause = `The backend answered ${name} with ${result.status}`;
  if (TURNED_AWAY.includes(result.status)) return { status: 'not_sent', cause };
  if (result.status !== 200) return unknown(cause);
  const body = parsed(result.body);
  if (body === undefined) return unknown(`The reply to ${name} is not JSON`);
  const { data, error } = CONTRACT[name].reply.safeParse(body);
  if (!error) return answered(data as ReplyOf<Name>);
  return unknown(`The reply to ${name} breaks the contract, at ${error.issues.slice(0, 3).map(inWords).join('; ')}`);
}

/** A merchant's one URL. The call's name is in the body, since the signature does not cover the path. */
export class Endpoint {
  readonly #targets: Targets;
  readonly connection: Connection;

  constructor(targets: Targets, connection: Connection) {
    this.#targets = targets;
    this.connection = connection;
  }

  bodyOf<Name extends CallName>(type: Name, question: Question<Name>): string {
    const { shop, test } = this.connection;
    return JSON.stringify({ type, shop, test, ...question });
  }

  post(
    body: string,
    signature = signed(this.connection.secret, body),
    timeoutMs = this.connection.timeoutMs,
  ): Promise<HttpReply | TransportError> {
    const headers = { 'content-type': 'application/json', 'user-agent': 'Tillgate', ...signature };
    return this.#targets.exchange(this.connection.url, { headers, body }, timeoutMs, MAX_REPLY_BYTES);
  }

  /** Sends once, whatever happens. */
  async send<Name extends CallName>(name: Name, question: Question<Name>): Promise<Reading<ReplyOf<Name>>> {
    return readReply(name, await this.post(this.bodyOf(name, question)));
  }

  /** A dropped connection is most often an idle one that the backend had just closed, so it gets one more send. */
  async call<Name extends CallName>(name: Name, question: Question<Name>): Promise<Reading<ReplyOf<Name>>> {
    const first = await this.post(this.bodyOf(name, question));
    const dropped = first instanceof Error && first.kind === 'dropped';
    return dropped ? afterWrite(await this.send(name, question)) : readReply(name, first);
  }
}
