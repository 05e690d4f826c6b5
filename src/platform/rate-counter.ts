import type { Redis } from 'ioredis';
import { type RateLimiterAbstract, RateLimiterMemory, RateLimiterRedis } from 'rate-limiter-flexible';

/** Counts calls in one-minute windows: across processes through Redis, and in this process while Redis is unreachable. */
export class RateCounter {
  readonly #limiter: RateLimiterAbstract;

  constructor(redis?: Redis, keyPrefix?: string) {
    // Callers compare the count with their own limits.
    const window = { points: Number.MAX_SAFE_INTEGER, duration: 60, keyPrefix };
    const local = new RateLimiterMemory(window);
    this.#limiter = redis ? new RateLimiterRedis({ ...window, storeClient: redis, insuranceLimiter: local }) : local;
  }

  async increment(key: string): Promise<{ count: number; resetsInMs: number }> {
    const { consumedPoints, msBeforeNext } = await this.#limiter.consume(key);
    return { count: consumedPoints, resetsInMs: msBeforeNext };
  }
}
