import type { Platform } from '../../platform/platform.ts';
import type { Shop } from '../../shops/shop.ts';
import { askAll, type Unavailable } from '../supply.ts';
import { isKnownPlace, type Place, resolvePlace } from './resolve.ts';

/** Suppliers are asked only where our own data has nothing, or only a guess. Their places then come before it. */
export async function suggestPlaces(
  platform: Pick<Platform, 'log'>,
  shop: Shop,
  text: string,
): Promise<{ places: Place[]; unavailable: Unavailable[] }> {
  const ours = resolvePlace(text);
  if (isKnownPlace(text)) return { places: ours, unavailable: [] };
  const { answers, unavailable } = await askAll(platform, shop, ({ places }, timeoutMs) =>
    places?.suggest(text, timeoutMs),
  );
  const all = [...answers.flatMap(({ reply }) => reply), ...ours];
  const places = all.filter(
    (place, index) => index === all.findIndex(({ code, kind }) => code === place.code && kind === place.kind),
  );
  return { places, unavailable };
}
