import rateLimit, { type FastifyRateLimitStore, normalizeIP } from '@fastify/rate-limit';
import type { FastifyError, FastifyRequest } from 'fastify';
import type { Credential } from '../../authority/callers.ts';
import { Refusal } from '../../core/refusal.ts';
import type { RateCounter } from '../../platform/rate-counter.ts';
import type { App } from '../door.ts';

export interface RateLimit {
  /** The first part of the counter's key. */
  name: string;
  maxPerMinute: number;
  /** Counts each IPv4 address, and each IPv6 /64, separately. */
  perNetwork?: true;
}

/** The fixed limits of the HTTP API. Keys and shops configure the others. */
export const RATE_LIMITS = {
  unauthenticated: { name: 'ip', maxPerMinute: 600, perNetwork: true },
  publicSearch: { name: 'search', maxPerMinute: 30, perNetwork: true },
  clientRegistration: { name: 'register', maxPerMinute: 30, perNetwork: true },
  signInCode: { name: 'codes', maxPerMinute: 20, perNetwork: true },
  passwordByNetwork: { name: 'guess', maxPerMinute: 60, perNetwork: true },
  /** The lowest of the three, so that attempts from one network do not lock the operator out on another. */
  passwordByNetworkAndAccount: { name: 'guess', maxPerMinute: 10, perNetwork: true },
  passwordByAccount: { name: 'guess', maxPerMinute: 30 },
  /** Counted after the link's secret is verified, so that a caller without the secret cannot exhaust it. */
  link: { name: 'link', maxPerMinute: 300 },
  orderEmail: { name: 'order-email', maxPerMinute: 5 },
  /** Each PDF is rendered on a thread that all shops share. */
  orderDownload: { name: 'documents', maxPerMinute: 10 },
  /** The refresh rate of the return page. Above it the page is still served, without polling the provider. */
  paymentPoll: { name: 'return', maxPerMinute: 30 },
  /** Bounds the trace entries that a revoked or unauthorized key can write. */
  deniedRequestTrace: { name: 'barred', maxPerMinute: 60 },
} as const satisfies Record<string, RateLimit>;

/** The plugin's own Redis store fails or stops counting during an outage, whereas `counter` continues per process. */
export async function registerRateLimits(app: App, counter: RateCounter): Promise<void> {
  class CounterStore implements FastifyRateLimitStore {
    incr(key: string, callback: Parameters<FastifyRateLimitStore['incr']>[1]): void {
      counter
        .increment(key)
        .then(({ count, resetsInMs }) => callback(null, { current: count, ttl: resetsInMs }), callback);
    }

    child(): FastifyRateLimitStore {
      return this;
    }
  }
  await app.register(rateLimit, { global: false, store: CounterStore });
}

/**
 * Counts `request` against `limit`, separately for each `subject`, such as an order id.
 * @returns The 429 error if the limit is exceeded.
 */
export async function checkRateLimit(
  request: FastifyRequest,
  { name, maxPerMinute, perNetwork }: RateLimit,
  subject?: string,
): Promise<Refusal | undefined> {
  const keyGenerator = (): string => [name, perNetwork && normalizeIP(request.ip), subject].filter(Boolean).join(':');
  const result = await request.server.createRateLimit({ max: maxPerMinute, keyGenerator })(request);
  if (result.isAllowed || !result.isExceeded) return undefined;
  const retryAfterSeconds = Math.max(1, result.ttlInSeconds);
  const message = `More than ${maxPerMinute} requests in a minute. Try again in ${retryAfterSeconds} s.`;
  return new Refusal('rate_limited', 'too_many_requests', message, undefined, retryAfterSeconds);
}

/** As `checkRateLimit`, but throws the error. */
export async function enforceRateLimit(request: FastifyRequest, limit: RateLimit, subject?: string): Promise<void> {
  const error = await checkRateLimit(request, limit, subject);
  if (error) throw error;
}

/** For a request without a valid credential. It can be used as an `onRequest` hook. */
export const limitUnauthenticated = (request: FastifyRequest): Promise<void> =>
  enforceRateLimit(request, RATE_LIMITS.unauthenticated);

/** Counts a failed unauthenticated request. Returns the error to send: 429 above the limit, or else `error`. */
export const countFailedRequest = async (request: FastifyRequest, error: FastifyError): Promise<FastifyError> =>
  (await checkRateLimit(request, RATE_LIMITS.unauthenticated)) ?? error;

export async function limitCredential(request: FastifyRequest, { id, settings }: Credential): Promise<void> {
  const maxPerMinute = settings.rate_limit_per_minute;
  if (maxPerMinute) await enforceRateLimit(request, { name: id, maxPerMinute });
}
