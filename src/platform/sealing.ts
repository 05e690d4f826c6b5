import { createCipheriv, createDecipheriv, createSecretKey, hkdfSync, type KeyObject } from 'node:crypto';
import { randomHex } from './ids.ts';

const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;
const MARK_BYTES = 6;

interface SealingKey {
  /** How every value sealed with it begins, so that those can be found wherever they are, even inside JSON. */
  mark: string;
  key: KeyObject;
}

function keyFrom(secret: string): SealingKey {
  const derive = (purpose: string, bytes: number) =>
    Buffer.from(hkdfSync('sha256', secret, 'tillgate', purpose, bytes));
  return { mark: `~${derive('mark', MARK_BYTES).toString('base64url')}~`, key: createSecretKey(derive('seal', 32)) };
}

export const markOf = (secret: string): string => keyFrom(secret).mark;

function encrypt({ mark, key }: SealingKey, text: string): string {
  const iv = Buffer.from(randomHex().slice(0, IV_BYTES * 2), 'hex');
  const cipher = createCipheriv(CIPHER, key, iv);
  const body = cipher.update(text);
  return mark + Buffer.concat([iv, body, cipher.final(), cipher.getAuthTag()]).toString('base64url');
}

function decrypt({ mark, key }: SealingKey, sealed: string): string {
  const bytes = Buffer.from(sealed.slice(mark.length), 'base64url');
  const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
  const body = decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES));
  return Buffer.concat([body, decipher.final()]).toString();
}

/** Encrypts under `TILLGATE_SECRET`. During a rotation it opens what either secret sealed. */
export class Sealer {
  readonly #key: SealingKey;
  readonly #old: SealingKey | undefined;
  #inUse: SealingKey;

  constructor(secret: string, oldSecret?: string) {
    this.#key = keyFrom(secret);
    this.#old = oldSecret ? keyFrom(oldSecret) : undefined;
    this.#inUse = this.#key;
  }

  get mark(): string {
    return this.#key.mark;
  }

  /** Undefined unless the process was given an old secret. */
  get oldMark(): string | undefined {
    return this.#old?.mark;
  }

  seal(value: unknown): string {
    const text = JSON.stringify(value);
    return encrypt(this.#inUse, this.#inUse === this.#key ? this.reseal(text) : text);
  }

  unseal<T>(sealed: string): T {
    return JSON.parse(decrypt(this.#keyOf(sealed) ?? this.#key, sealed));
  }

  /** Goes over to the secret that this value is sealed under. Answers false if that is neither of ours. */
  sealLike(sealed: string): boolean {
    const key = this.#keyOf(sealed);
    this.#inUse = key ?? this.#inUse;
    return key !== undefined;
  }

  /** The text, with every value in it that the old secret sealed now sealed under the new one. */
  reseal(text: string): string {
    const old = this.#old;
    if (!old) return text;
    return text.replace(new RegExp(`${old.mark}[\\w-]+`, 'g'), (sealed) => {
      try {
        return encrypt(this.#key, this.reseal(decrypt(old, sealed)));
      } catch {
        // Someone's text that only looks sealed.
        return sealed;
      }
    });
  }

  #keyOf(sealed: string): SealingKey | undefined {
    if (sealed.startsWith(this.#key.mark)) return this.#key;
    return this.#old && sealed.startsWith(this.#old.mark) ? this.#old : undefined;
  }
}

/** Tells a sealed value from other text, whichever secret it is under. SQL's LIKE reads it. */
export const SEALED_LIKE = `~${'_'.repeat((MARK_BYTES * 4) / 3)}~%`;
