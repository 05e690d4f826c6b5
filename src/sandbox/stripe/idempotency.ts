import { hash } from 'node:crypto';
import stableStringify from 'safe-stable-stringify';
import { BoundedMap } from '../bounded-map.ts';
import type { Reply } from '../faults.ts';
import { ApiError, errorReply, invalidRequest } from './errors.ts';

const MAX_KEY_LENGTH = 255;

interface Use {
  fingerprint: string;
  sends: number;
  /** Absent while the first request is still running. */
  reply?: Reply;
}

export class IdempotencyKeys {
  readonly #uses: BoundedMap<string, Use>;

  constructor(capacity: number) {
    this.#uses = new BoundedMap(capacity);
  }

  /**
   * Runs `execute` once for a key, and replays whatever it answered, a 402 or a 500 included.
   * If it throws, the request never began and the key stays free.
   */
  async once(key: string, request: object, execute: () => Promise<Reply>): Promise<Reply> {
    if (key.length > MAX_KEY_LENGTH) throw invalidRequest(`A key has at most ${MAX_KEY_LENGTH} characters.`);
    const fingerprint = hash('sha256', `${stableStringify(request)}`, 'base64');
    const earlier = this.#uses.get(key);
    if (earlier) return this.#repeat(earlier, fingerprint);

    const use: Use = { fingerprint, sends: 1 };
    this.#uses.set(key, use);
    try {
      use.reply = await execute();
      return use.reply;
    } catch (error) {
      this.#uses.delete(key);
      throw error;
    }
  }

  sendsUnder(key: string): number {
    return this.#uses.get(key)?.sends ?? 0;
  }

  forget(): void {
    this.#uses.clear();
  }

  #repeat(use: Use, fingerprint: string): Reply {
    use.sends += 1;
    if (use.fingerprint !== fingerprint) {
      throw new ApiError(400, { type: 'idempotency_error', message: 'This key was first used with other parameters.' });
    }
    return use.reply ? { ...use.reply, headers: { 'idempotent-replayed': 'true' } } : errorReply(409);
  }
}
