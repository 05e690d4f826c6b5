import { createHmac, createSecretKey, hash, type KeyObject, randomBytes, timingSafeEqual } from 'node:crypto';
import { Sealer } from './sealing.ts';

/** Everything that depends on `TILLGATE_SECRET`. The hashing key is only sealed under it, and so outlasts a rotation. */
export class Secrets extends Sealer {
  readonly #hashingKey: KeyObject;

  constructor(sealedHashingKey: string, secret: string, oldSecret?: string) {
    super(secret, oldSecret);
    this.sealLike(sealedHashingKey);
    this.#hashingKey = createSecretKey(this.unseal<string>(sealedHashingKey), 'utf8');
  }

  /** For text that may hold a card number, whose plain hash could be found by trying them all. */
  keyedHash(text: string): string {
    return createHmac('sha256', this.#hashingKey).update(text).digest('base64url');
  }
}

export const sha256 = (text: string): string => hash('sha256', text, 'base64url');

/** 132 bits of it, for a name that has to stay short. */
export const shortHash = (text: string): string => sha256(text).slice(0, 22);

export const newSecret = (prefix: string): string => `${prefix}_${randomBytes(24).toString('hex')}`;

export const sameSecret = (given: string, expected: string): boolean =>
  timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', expected, 'buffer'));
