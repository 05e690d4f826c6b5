import { z } from 'zod';
import { newId } from '../../platform/ids.ts';
import type { Targets } from '../../platform/targets.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { AcpReceiverSettings } from '../../shops/feed-settings.ts';
import { causeOf, DeliveryError } from '../context.ts';

const API_VERSION = '2026-04-17';
const MAX_QUOTED_CHARS = 300;
/** The statuses that blame the products, and not the moment or the key. */
const REFUSALS = [400, 413, 422];

const answerBody = z.object({ id: z.string().min(1).max(255), accepted: z.boolean(), message: z.string() }).partial();

interface Answer extends z.output<typeof answerBody> {
  status: number;
  retryAfterMs: number;
}

/** An agent platform's feed API. Every failure is a `DeliveryError`. */
export class Receiver {
  readonly #settings: AcpReceiverSettings;
  readonly #targets: Targets;

  constructor(settings: AcpReceiverSettings, targets: Targets) {
    this.#settings = settings;
    this.#targets = targets;
  }

  async createFeed(targetCountry: string, idempotencyKey: string): Promise<string> {
    const answer = await this.#call('POST', '', JSON.stringify({ target_country: targetCountry }), idempotencyKey);
    if (answer.status >= 300 || !answer.id) throw this.#failure(answer);
    return answer.id;
  }

  async hasFeed(feedId: string): Promise<boolean> {
    const answer = await this.#call('GET', `/${encodeURIComponent(feedId)}`);
    if (answer.status >= 300 && answer.status !== 404) throw this.#failure(answer);
    return answer.status !== 404;
  }

  /** Answers why the products were refused, or nothing if they were taken. */
  async upsert(feedId: string, products: string[]): Promise<string | undefined> {
    // An upsert may be repeated. A key made from the body would have a price that came back replayed, and not applied.
    const path = `/${encodeURIComponent(feedId)}/products`;
    const answer = await this.#call('PATCH', path, `{"products":[${products.join()}]}`, newId('feed'));
    if (answer.status < 300 && answer.accepted) return undefined;
    if (REFUSALS.includes(answer.status) || answer.accepted === false) return this.#failure(answer).message;
    throw this.#failure(answer);
  }

  #failure({ status, message = '', retryAfterMs }: Answer): DeliveryError {
    const said = message
      .replaceAll(this.#settings.api_key, '[api_key]')
      .replaceAll('\0', '')
      .slice(0, MAX_QUOTED_CHARS);
    const hint = status === 401 || status === 403 ? ' Check its api_key.' : '';
    const unlike = status < 400 ? ', without accepting the request' : '';
    return new DeliveryError(
      `The receiver answered ${status}${unlike}${said ? `: "${said}"` : ''}.${hint}`,
      retryAfterMs,
    );
  }

  async #call(method: string, path: string, body?: string, idempotencyKey?: string): Promise<Answer> {
    const url = new URL(this.#settings.url);
    url.pathname = `${url.pathname.replace(/(\/feeds)?\/*$/, '')}/feeds${path}`;
    const headers = {
      authorization: `Bearer ${this.#settings.api_key}`,
      'api-version': API_VERSION,
      ...(idempotencyKey && { 'content-type': 'application/json', 'idempotency-key': idempotencyKey }),
    };
    const reply = await this.#targets.fetch(url.href, { method, headers, body }).catch((error) => {
      throw new DeliveryError(`The receiver did not answer: ${causeOf(error)}.`);
    });
    const retryAfterMs = (Number(reply.headers.get('retry-after')) || 0) * SECOND_MS;
    return { ...answerBody.safeParse(await reply.json().catch(() => {})).data, status: reply.status, retryAfterMs };
  }
}
