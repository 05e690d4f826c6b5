import { randomUUID } from 'node:crypto';

/** 30 random hex digits: a UUID without its version and variant. `randomUUID` is the one source that Node buffers. */
export function randomHex(): string {
  const uuid = randomUUID();
  return uuid.slice(0, 8) + uuid.slice(9, 13) + uuid.slice(15, 18) + uuid.slice(20, 23) + uuid.slice(24);
}

/** Sorts before every id made at this time or later. */
export const firstIdAt = (prefix: string, atMs: number): string =>
  `${prefix}_${Math.max(0, atMs).toString(16).padStart(12, '0')}`;

/** Time-ordered, so that inserts land at the end of an index, with 80 random bits so that nobody can guess one. */
export const newId = (prefix: string, atMs = Date.now()): string => firstIdAt(prefix, atMs) + randomHex().slice(0, 20);
