import { hash, randomBytes } from 'node:crypto';

/** In Duffel's form: "off_0000" and 18 letters and digits. */
export const newId = (prefix: string): string => `${prefix}_0000${randomBytes(9).toString('hex')}`;

/** A whole number below `bound`, always the same for a seed, so that a route has the same flights at every search. */
export const hashToInteger = (seed: string, bound: number): number =>
  hash('sha256', seed, 'buffer').readUInt32BE() % bound;
