import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { originOf } from '../../payments/settings.ts';
import {
  type Api,
  classify,
  type HttpReply,
  parseExactly,
  type Reading,
  send,
  type TransportError,
  unknown,
} from '../../platform/calling.ts';
import type { NotSent } from '../../platform/outcomes.ts';
import { isoTime, MINUTE_MS, SECOND_MS } from '../../platform/time.ts';
import type { Declined } from '../port.ts';
import { reasonFor } from './reasons.ts';
import type { DuffelSettings } from './settings.ts';

interface DuffelRequest {
  method: 'GET' | 'POST';
  path: string;
  query?: Record<string, string>;
  data?: object;
  timeoutMs?: number;
}

/** A port's Reply, with Duffel's code for a refusal. */
type DuffelReply<T> = Reading<T> | (Declined & { code: string });

type Result = HttpReply | TransportError | NotSent;

/** A rate limit that lifts this soon is waited out. */
const PATIENCE_MS = 2 * SECOND_MS;

const refusal = z
  .object({
    errors: z.tuple([z.object({ code: z.string(), message: z.string() })], z.unknown()),
    meta: z.object({ request_id: z.string() }).optional().catch(undefined),
  })
  .transform(({ errors: [{ code, message }], meta }) => ({
    code,
    // Duffel's support asks for the request's id, so it goes before what may be cut short.
    message: `${code}${meta ? ` (request ${meta.request_id})` : ''}: ${message}`,
  }));

const dataOf = <T>(schema: z.ZodType<T>) => z.object({ data: schema }).transform(({ data }) => data as T);

const statusOf = (result: Result): number | undefined => ('body' in result ? result.status : undefined);

export const declined = (reason: string, cause = reason): Declined => ({ status: 'declined', reason, cause });

/** For a look-up. Its refusal settles nothing: an id that is not found may be in another account. */
export const lookedUp = <T>(reply: DuffelReply<T>): Reading<T> =>
  reply.status === 'declined' ? unknown(reply.cause) : reply;

/** Duffel's API as one account calls it. The SDK has no timeout, and cannot tell whether a failed request had left. */
export class DuffelApi {
  readonly bookingTimeoutMs: number;
  /** Business time. */
  readonly nowMs: () => number;
  readonly #api: Api;
  /** By method and resource, so that a flood of searches does not hold up a booking. */
  readonly #limitedUntilMs = new Map<string, number>();

  constructor(settings: DuffelSettings, nowMs: () => number = Date.now) {
    this.nowMs = nowMs;
    this.bookingTimeoutMs = settings.booking_timeout_ms;
    this.#api = {
      title: 'Duffel',
      origin: originOf(settings, 'api.duffel.com'),
      // As its SDK does, it names a content type even where there is no body.
      headers: {
        authorization: `Bearer ${settings.access_token}`,
        'duffel-version': 'v2',
        'content-type': 'application/json',
      },
      timeoutMs: settings.timeout_ms,
      secrets: [settings.access_token],
      refusal,
    };
  }

  get<T>(path: string, schema: z.ZodType<T>, query?: Record<string, string>): Promise<DuffelReply<T>> {
    return this.ask({ method: 'GET', path, query }, schema);
  }

  /** For what is safe to repeat: a search, a quote, a look-up. `schema` reads the reply's `data`. */
  async ask<T>(request: DuffelRequest, schema: z.ZodType<T>): Promise<DuffelReply<T>> {
    return this.#read(await this.#insist(request), dataOf(schema));
  }

  /** One page of a list, and the cursor of the next. */
  async page<T>(path: string, item: z.ZodType<T>, query: Record<string, string>) {
    const page = z.object({ data: z.array(item), meta: z.object({ after: z.string().nullish() }) });
    return this.#read(await this.#insist({ method: 'GET', path, query }), page);
  }

  async #insist(request: DuffelRequest): Promise<Result> {
    const first = await this.#send(request);
    const again = statusOf(first) === 429 || (first instanceof Error && first.kind === 'dropped');
    return again ? this.#send(request) : first;
  }

  /** For what spends or returns money. Duffel has no idempotency key, so it is sent once, whatever happens. */
  async commit<T>(path: string, data: object | undefined, schema: z.ZodType<T>, secrets: string[] = []) {
    const result = await this.#send({ method: 'POST', path, data, timeoutMs: this.bookingTimeoutMs });
    const [status, reply] = [statusOf(result), this.#read(result, dataOf(schema), secrets)];
    // 202 is undecided. 200 without the object is done, with the details to follow.
    if (status === 202 || (status === 200 && reply.status !== 'answered')) return { status: 'pending' as const };
    if (reply.status !== 'unknown') return reply;
    // Duffel promises that these two booked nothing. A proxy's 502 or 503 has no code, and promises nothing.
    const code = 'body' in result ? refusal.safeParse(parseExactly(result.body)).data?.code : undefined;
    if (code === 'order_not_created') return { ...declined(reasonFor(code), reply.cause), code };
    return code && status === 503
      ? ({ status: 'not_sent', cause: reply.cause } satisfies NotSent)
      : unknown(reply.cause, false);
  }

  async #send({ method, path, query, data, timeoutMs = this.#api.timeoutMs }: DuffelRequest): Promise<Result> {
    const resource = `${method} ${path.split('/', 3).join('/')}`;
    const untilMs = this.#limitedUntilMs.get(resource) ?? 0;
    const waitMs = Math.max(untilMs - Date.now(), 0);
    if (waitMs > Math.min(PATIENCE_MS, timeoutMs / 2)) {
      return { status: 'not_sent', cause: `Duffel's rate limit is used up until ${isoTime(untilMs)}` };
    }
    if (waitMs > 0) await sleep(waitMs);

    const target = query ? `${path}?${new URLSearchParams(query)}` : path;
    const api = { ...this.#api, timeoutMs: timeoutMs - waitMs };
    const result = await send(api, { method, path: target, json: data && { data } });
    if (!(result instanceof Error) && result.status === 429) {
      // An HTTP date, and not a number of seconds.
      const resetMs = Date.parse(String((result.headers as Record<string, unknown>)['ratelimit-reset']));
      this.#limitedUntilMs.set(resource, Math.min(resetMs || 0, Date.now() + MINUTE_MS));
    }
    return result;
  }

  /** An airline's error may quote what it was sent, so the request's `secrets` are struck out of it like the token. */
  #read<T>(result: Result, schema: z.ZodType<T>, secrets: string[] = []): DuffelReply<T> {
    if (!(result instanceof Error) && result.status === 'not_sent') return result;
    const answer = classify({ ...this.#api, secrets: [...this.#api.secrets, ...secrets] }, result, schema);
    if (answer.status !== 'refused') return answer;
    return { ...declined(reasonFor(answer.code), answer.cause), code: answer.code };
  }
}
