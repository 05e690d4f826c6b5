import { displayMoney } from '../../core/display-money.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Shop } from '../../shops/shop.ts';
import { type Offer, Offers } from '../offers.ts';
import { UNKNOWN_KM } from '../places/distance.ts';
import type { Inquiry } from '../port.ts';
import { suppliedRooms } from '../supplied-stays/search.ts';
import { anySupplier, isForeign, takesLimit, type Unavailable } from '../supply.ts';
import { checkLength } from './calendar.ts';
import { STAYS, staysShelf } from './inventory.ts';
import { ownRooms } from './own-rooms.ts';
import { type Candidate, type Finds, orReason, type StayQuery, some } from './query.ts';

export interface StayOffer extends Candidate {
  offer: Offer;
}

export const sellsStays = (shop: Shop): boolean => shop.shelves.has(STAYS) || anySupplier(shop, ({ stays }) => stays);

/** The cheapest first. Nothing is converted, so other currencies follow the shop's, and pass no limit that is in it. */
function withinLimits(shop: Shop, candidates: Candidate[], query: StayQuery): Candidate[] {
  const { refundableOnly, maxTotalMinor, maxNightlyMinor } = query;
  const rank = ({ currency }: Candidate) => (isForeign(shop, currency) ? currency : '');
  const allowed = some(
    candidates.filter(({ stay }) => !refundableOnly || stay.freeUntil),
    () => 'No room there can be canceled for free on those dates. Leave out refundable_only.',
  ).sort((a, b) => rank(a).localeCompare(rank(b)) || a.totalMinor - b.totalMinor);
  if (maxTotalMinor === undefined && maxNightlyMinor === undefined) return allowed;
  const cheapest = allowed[0] as Candidate;
  return some(
    allowed.filter(
      ({ currency, totalMinor, part }) =>
        takesLimit(shop, currency) &&
        totalMinor <= (maxTotalMinor ?? Infinity) &&
        (part.nightlyMinor ?? 0) <= (maxNightlyMinor ?? Infinity),
    ),
    () =>
      `Nothing is within that price. The cheapest stay comes to ${displayMoney(cheapest.totalMinor, cheapest.currency)}.`,
  );
}

/** Each hotel's cheapest, then each hotel's next, so that one hotel does not fill the page. */
function inTurns(cheapestFirst: Candidate[]): Candidate[] {
  const seen = new Map<string, number>();
  const turns = cheapestFirst.map((candidate) => {
    const { id } = candidate.stay.property;
    const turn = seen.get(id) ?? 0;
    seen.set(id, turn + 1);
    return { candidate, turn };
  });
  return turns.sort((a, b) => a.turn - b.turn).map(({ candidate }) => candidate);
}

const ORDERS: Record<StayQuery['sort'], (cheapestFirst: Candidate[]) => Candidate[]> = {
  best: inTurns,
  price: (found) => found,
  distance: (found) => found.sort((a, b) => (a.distanceKm ?? UNKNOWN_KM) - (b.distanceKm ?? UNKNOWN_KM)),
  stars: (found) => found.sort((a, b) => (b.stay.property.stars ?? 0) - (a.stay.property.stars ?? 0)),
};

const together = (...reasons: (string | false | undefined)[]) => reasons.filter(Boolean).join(' ') || undefined;

/** The shop's own rooms and its suppliers', as one list. Suppliers are not asked about one of the shop's own hotels. */
async function allRooms(
  platform: Platform,
  inquiry: Inquiry,
  query: StayQuery,
): Promise<Finds & { unavailable?: Unavailable[] }> {
  const { shop } = inquiry;
  const shelf = await staysShelf(platform.prisma).read(shop);
  const own = await ownRooms([...(shelf?.values() ?? [])], query, inquiry).catch(orReason);
  if (query.contracted || shelf?.has(query.propertyId ?? '') || !anySupplier(shop, ({ stays }) => stays)) return own;
  const theirs = await suppliedRooms(platform, inquiry, query);
  const candidates = [...own.candidates, ...theirs.candidates];
  const explains = theirs.candidates.length > 0 || candidates.length === 0;
  const reason = together(own.candidates.length > 0 && own.reason, explains && theirs.reason);
  return { candidates, reason, unavailable: theirs.unavailable };
}

/** One page of what can be booked, or why there is nothing. It writes nothing. */
export async function findStays(
  platform: Platform,
  inquiry: Inquiry,
  query: StayQuery,
  { skip, limit }: { skip: number; limit: number },
): Promise<{ offers: StayOffer[]; count: number; reason?: string; unavailable?: Unavailable[] }> {
  const { shop, nowMs } = inquiry;
  checkLength(query);
  const { candidates, ...notes } = await allRooms(platform, inquiry, query);
  if (candidates.length === 0) return { ...notes, offers: [], count: 0 };
  try {
    const ranked = ORDERS[query.sort](withinLimits(shop, candidates, query));
    const offers = ranked.slice(skip, skip + limit).map((found) => ({
      ...found,
      offer: new Offers(platform.secrets, found.prefix).make(shop.id, found.terms, found.totalMinor, nowMs),
    }));
    return { ...notes, offers, count: ranked.length };
  } catch (error) {
    return { ...notes, offers: [], count: 0, reason: together(orReason(error).reason, notes.reason) };
  }
}
