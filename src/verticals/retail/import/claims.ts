import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { MAX_ROWS } from '../../../spreadsheets/limits.ts';

const MAX_LOAD_FACTOR = 0.8;
const MAX_SLOT_COUNT = MAX_ROWS / MAX_LOAD_FACTOR;
const INITIAL_SLOT_COUNT = 1024;
const GROWTH_FACTOR = 8;

/**
 * Gives each name to the first that asks for it. This is a table of digests outside the heap, since a Map of a million
 * names doubles the memory that an import needs.
 */
export class Claims {
  /** Zero marks a free slot. */
  #fingerprints = new Float64Array(INITIAL_SLOT_COUNT);
  #owners = new Uint32Array(INITIAL_SLOT_COUNT);
  #size = 0;

  /** Answers the owner: `claimant`, unless another came first. */
  claim(name: string, claimant: number): number {
    const slotCount = this.#fingerprints.length;
    if (this.#size >= slotCount * MAX_LOAD_FACTOR && slotCount < MAX_SLOT_COUNT) this.#growTable();
    return this.#insertIfAbsent(Number.parseInt(hash('sha256', name).slice(0, 13), 16) + 1, claimant);
  }

  #insertIfAbsent(fingerprint: number, owner: number): number {
    const fingerprints = this.#fingerprints;
    let slot = fingerprint % fingerprints.length;
    while (fingerprints[slot] && fingerprints[slot] !== fingerprint) slot = (slot + 1) % fingerprints.length;
    if (!fingerprints[slot]) {
      fingerprints[slot] = fingerprint;
      this.#owners[slot] = owner;
      this.#size++;
    }
    return this.#owners[slot] ?? owner;
  }

  #growTable(): void {
    const [fingerprints, owners] = [this.#fingerprints, this.#owners];
    const slotCount = Math.min(fingerprints.length * GROWTH_FACTOR, MAX_SLOT_COUNT);
    this.#fingerprints = new Float64Array(slotCount);
    this.#owners = new Uint32Array(slotCount);
    this.#size = 0;
    fingerprints.forEach((fingerprint, slot) => {
      if (fingerprint) this.#insertIfAbsent(fingerprint, owners[slot] ?? 0);
    });
  }
}

/** Gives each SKU to the first variant read that has it. Any other variant with that SKU keeps its derived id. */
export class SkuClaims {
  readonly #skus = new Claims();

  idFor(sku: string, derivedId: string): string {
    const claimant = crc32(derivedId);
    return sku && this.#skus.claim(sku, claimant) === claimant ? sku : derivedId;
  }
}
