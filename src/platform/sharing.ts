import type { Facilities } from './facilities.ts';
import { takeNote } from './notes.ts';
import type { Platform } from './platform.ts';
import type { RateCounter } from './rate-counter.ts';
import type { SharedCache } from './shared-cache.ts';

export const facilitiesOn =
  (platform: Platform, cache: SharedCache, rateCounter: RateCounter) =>
  (owner: string): Facilities => ({
    takeNote: (key, terms) => takeNote(platform, `${owner}/${key}`, terms),
    cached: (key, terms, load) => cache.get(`${owner}/${key}`, terms, load),
    affords: async (budget, perMinute) => (await rateCounter.increment(`${owner}/${budget}`)).count <= perMinute,
  });
