import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { LRUCache } from 'lru-cache';
import type { Clock } from './clock.ts';
import type { CacheTerms } from './facilities.ts';
import { UnderWay } from './under-way.ts';

const MAX_LOCAL_CHARS = 32 * 1024 * 1024;
const RETRY_MS = 40;

interface Entry<T> {
  value: T;
  /** Business time, which Redis's own expiry does not follow. */
  untilMs: number;
}

/** Answers that are dear to get: across the fleet through Redis, and in this process whenever Redis is away. */
export class SharedCache {
  readonly #local = new LRUCache<string, string>({ maxSize: MAX_LOCAL_CHARS, sizeCalculation: (text) => text.length });
  readonly #loading = new UnderWay<unknown>();
  readonly #clock: Clock;
  readonly #redis?: Redis;
  readonly #prefix: string;

  constructor(clock: Clock, redis?: Redis, prefix = '') {
    this.#clock = clock;
    this.#redis = redis;
    this.#prefix = prefix;
  }

  /** Callers who ask at once share one `load`, which must answer JSON. What it throws is not kept. */
  get<T>(name: string, terms: CacheTerms, load: () => Promise<T>): Promise<T> {
    const key = `${this.#prefix}:${name}`;
    const flight = `${key}:${terms.refresh ? 'refreshing' : 'loading'}`;
    return this.#loading.join(flight, () => this.#fill(key, flight, terms, load)) as Promise<T>;
  }

  async #fill<T>(key: string, flight: string, { keepMs, loadMs, refresh }: CacheTerms, load: () => Promise<T>) {
    const deadlineMs = Date.now() + loadMs;
    let mine = false;
    try {
      while (!refresh) {
        // Read after taking the turn too, since whoever gave it up has just written.
        const kept = await this.#read<T>(key);
        if (kept) return kept.value;
        if (mine || Date.now() >= deadlineMs) break;
        mine = await this.#takeTurn(flight, loadMs);
        if (!mine) await sleep(RETRY_MS);
      }
      const value = await load();
      const text = JSON.stringify({ value, untilMs: this.#clock.nowMs() + keepMs } satisfies Entry<T>);
      this.#local.set(key, text);
      await this.#redis?.set(key, text, 'PX', keepMs).catch(() => {});
      return value;
    } finally {
      // A turn that cannot be given up runs out by itself.
      if (mine) await this.#redis?.del(flight).catch(() => {});
    }
  }

  async #read<T>(key: string): Promise<Entry<T> | undefined> {
    const text = (await this.#redis?.get(key).catch(() => undefined)) ?? this.#local.get(key);
    const entry: Entry<T> | undefined = text && JSON.parse(text);
    return entry && entry.untilMs > this.#clock.nowMs() ? entry : undefined;
  }

  async #takeTurn(flight: string, loadMs: number): Promise<boolean> {
    return (await this.#redis?.set(flight, '', 'PX', loadMs, 'NX').catch(() => undefined)) !== null;
  }
}
