import type { Place } from '../verticals/places/resolve.ts';
import type { Reply } from './port.ts';

export interface PlaceSupply {
  /** The airports and cities that a traveller may mean by this, the likeliest first. */
  suggest(text: string, timeoutMs: number): Promise<Reply<Place[]>>;
}
