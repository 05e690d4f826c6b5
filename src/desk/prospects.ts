import type { Context } from '../checkout/context.ts';
import type { Turn } from '../checkout/perform.ts';
import { examinerFor, type Prospect as Judged } from '../checkout/policy/checking.ts';
import type { Verdict } from '../core/judging.ts';
import { dayOf, type FlightBooking, finalOf, firstOf } from '../verticals/flights/booking/booking.ts';
import { ageOn } from '../verticals/flights/booking/party.ts';
import { tripPartOf } from '../verticals/flights/booking/ticketing.ts';
import { displayLeg, listed } from '../verticals/flights/booking/wording.ts';
import { FLIGHTS } from '../verticals/flights/catalogue/shelves.ts';
import type { Passage } from '../verticals/flights/model.ts';
import type { FlightQuery } from '../verticals/flights/search/query.ts';
import type { Offer } from '../verticals/offers.ts';
import type { Point } from '../verticals/places/distance.ts';
import { STAYS } from '../verticals/stays/inventory.ts';
import type { StayQuery } from '../verticals/stays/query.ts';
import { findStays } from '../verticals/stays/search.ts';
import type { Lodging } from '../verticals/stays/stay.ts';
import { flightFinder } from '../verticals/supplied-flights/searching.ts';
import { isForeign } from '../verticals/supply.ts';
import type { Wanted } from './actions.ts';
import type { Dossier } from './dossier.ts';

const MAX_FLIGHTS_JUDGED = 50;

/** Something on sale, and how the credential's policy stands to it before anyone is named. */
export interface Prospect {
  wanted: Wanted;
  title: string;
  /** 0 in policy, 1 in need of approval, 2 denied. */
  gravity: number;
}

export const isDenied = ({ gravity }: Pick<Prospect, 'gravity'>): boolean => gravity === 2;

const gravityOf = (verdict?: Verdict): number =>
  Math.max(0, ...(verdict?.reasons ?? []).map(({ effect }) => (effect === 'deny' ? 2 : 1)));

const wantedOf = ({ id, terms, totalMinor }: Offer): Wanted => ({
  prefix: id.slice(0, id.indexOf('_')),
  terms,
  totalMinor,
});

/** Those in policy come first, and otherwise they keep their order. */
async function judged(
  context: Context,
  turn: Turn,
  found: (Judged & Omit<Prospect, 'gravity'>)[],
): Promise<Prospect[]> {
  const verdicts = await (await examinerFor(context, turn))?.judgeOffers(found);
  return found
    .map(({ wanted, title }, index) => ({ wanted, title, gravity: gravityOf(verdicts?.[index]) }))
    .sort((a, b) => a.gravity - b.gravity);
}

export async function roomsFor(context: Context, turn: Turn, query: StayQuery): Promise<Prospect[]> {
  const { offers } = await findStays(context, turn, query, { skip: 0, limit: Infinity });
  const found = offers
    .filter(({ currency }) => !isForeign(turn.shop, currency))
    .map(({ offer, stay, part, distanceKm = 0 }) => {
      const away = distanceKm >= 1 ? `, ${Math.round(distanceKm)} km away` : '';
      const conditions = `${query.contracted ? 'contracted, ' : ''}${stay.freeUntil ? 'refundable' : 'not refundable'}`;
      const title = `${stay.room.name} at ${stay.property.name}${away} (${conditions})`;
      return { wanted: wantedOf(offer), title, vertical: STAYS, totalMinor: offer.totalMinor, parts: [part] };
    });
  return judged(context, turn, found);
}

export async function flightsFor(context: Context, turn: Turn, query: FlightQuery): Promise<Prospect[]> {
  const { offers } = await (await flightFinder(context, turn, query)).find(query, {
    skip: 0,
    limit: MAX_FLIGHTS_JUDGED,
  });
  const found = offers
    .filter(({ supplied }) => !supplied || !(supplied.notBookable || isForeign(turn.shop, supplied.currency)))
    .map((offer) => ({
      wanted: wantedOf(offer),
      title: listed(offer.legs.map((leg) => `${displayLeg(leg)} in ${leg.family.name}`)),
      vertical: FLIGHTS,
      totalMinor: offer.totalMinor,
      parts: offer.legs.map(tripPartOf),
    }));
  return judged(context, turn, found);
}

/** The same journey in any fare that policy does not deny: in the cabin that was asked for, or else in economy. */
export async function allowedFlightsFor(context: Context, turn: Turn, query: FlightQuery): Promise<Prospect[]> {
  const examiner = await examinerFor(context, turn);
  const admits = (leg: Passage) => !isDenied({ gravity: gravityOf(examiner?.judgePart(FLIGHTS, tripPartOf(leg))) });
  for (const cabin of new Set([query.cabin, 'economy' as const])) {
    const found = await flightsFor(context, turn, { ...query, cabin, filters: { admits }, sort: 'price' });
    const allowed = found.filter((prospect) => !isDenied(prospect));
    if (allowed.length > 0) return allowed;
  }
  return [];
}

const deniedBookingOf = ({ found, session }: Dossier) =>
  found.kind === 'policy_mismatch' ? session?.quote.booking : undefined;

/** The search that found nothing, or one for what the denied purchase was. */
export function stayQueryOf(dossier: Dossier): StayQuery | undefined {
  const booking = deniedBookingOf(dossier);
  if (booking?.vertical !== STAYS) return dossier.matter.stays;
  const { property, checkIn, checkOut, rooms, guests } = booking as Lodging;
  // A supplier's hotel keeps no coordinates.
  const { latitude, longitude } = property as Partial<Point>;
  const where = latitude === undefined || longitude === undefined ? property.city : { latitude, longitude };
  return { where, checkIn, checkOut, rooms, adults: guests, childAges: [], sort: 'distance' };
}

export function flightQueryOf(dossier: Dossier): FlightQuery | undefined {
  const booking = deniedBookingOf(dossier);
  if (booking?.vertical !== FLIGHTS) return dossier.matter.flights;
  const { legs, travellers } = booking as FlightBooking;
  const [first] = legs;
  if (!first) return undefined;
  const ofType = (type: string) => travellers.filter((traveller) => traveller.type === type);
  return {
    legs: legs.map((leg) => ({
      origin: firstOf(leg).origin.code,
      destination: finalOf(leg).destination.code,
      day: dayOf(leg),
      fields: { origin: 'origin', destination: 'destination', day: 'day' },
    })),
    party: {
      adults: ofType('adult').length,
      childAges: ofType('child').flatMap(({ dateOfBirth }) => (dateOfBirth ? ageOn(dateOfBirth, dayOf(first)) : [])),
      infants: ofType('infant').length,
    },
    cabin: first.family.cabin,
    filters: {},
    sort: 'price',
  };
}
