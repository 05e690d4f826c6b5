import type { Platform } from '../../../platform/platform.ts';
import type { Inquiry } from '../../port.ts';
import { timetableOf } from '../catalogue/shelves.ts';
import { missedConnection } from '../connections.ts';
import type { Flight, Leg } from '../model.ts';
import { flightOffers, readTerms } from '../offer-terms.ts';
import type { Timetable } from '../timetable.ts';
import { type FlightOffer, offering } from './offering.ts';
import { familiesOn } from './options.ts';

export interface Check {
  /** The same flights and fares, at today's price. */
  offer?: FlightOffer;
  wasMinor: number;
  /** Why there is no offer. */
  obstacle?: string;
  /** The same flights in the other fare families that have room, the cheapest first. */
  others: FlightOffer[];
}

export function obstacleTo(timetable: Timetable, ids: string[], nowMs: number): string | undefined {
  const flights = ids.map((id) => timetable.flight(id));
  const gone = flights.findIndex((flight) => !flight || !timetable.onSale(flight, nowMs));
  if (gone >= 0)
    return `${ids[gone]} ${flights[gone]?.status === 'scheduled' ? 'is no longer on sale' : 'has been canceled'}`;
  const missed = missedConnection(timetable.airline, flights as Flight[]);
  return missed && `There is no longer time to catch ${missed.id}`;
}

/** An offer's flights in one family. A leg that is not sold in it, on another carrier say, keeps the family it has. */
const inFamily = (legs: readonly Leg[], family: Leg['family']): Leg[] =>
  legs.map((leg) => (familiesOn(leg.flights).includes(family) ? { ...leg, family } : leg));

/** What an offer is now. One that has expired may be checked too, which renews it. */
export async function checkOffer(platform: Platform, inquiry: Inquiry, offerId: string): Promise<Check> {
  const timetable = await timetableOf(platform.prisma, inquiry.shop);
  const { airline } = timetable;
  const was = flightOffers(platform).read(inquiry.shop.id, offerId, 'offer_id');
  const terms = readTerms(was.terms);
  const wasMinor = was.totalMinor;
  const obstacle = obstacleTo(
    timetable,
    terms.legs.flatMap(({ flightIds }) => flightIds),
    inquiry.nowMs,
  );
  if (obstacle) return { wasMinor, obstacle, others: [] };

  const legs = terms.legs.flatMap(({ flightIds, familyId }) => {
    const flights = flightIds.map((id) => timetable.flight(id) as Flight);
    const family = familiesOn(flights).find(({ id }) => id === familyId);
    return family ? { flights, family } : [];
  });
  if (legs.length < terms.legs.length) return { wasMinor, obstacle: 'Its fare is no longer sold', others: [] };
  const cabins = legs.flatMap(({ flights }) => flights.flatMap((flight) => Object.values(flight.cabins)));
  const usedOf = await inquiry.usedOf(cabins.map(({ counterId }) => counterId));
  const offerOf = offering(platform, inquiry, airline, terms.party, usedOf);
  const offer = offerOf(legs);
  const others = [...new Set(legs.flatMap(({ flights }) => familiesOn(flights)))]
    .flatMap((family) => offerOf(inFamily(legs, family)) ?? [])
    .filter(({ id }) => id !== offer?.id)
    .sort((a, b) => a.totalMinor - b.totalMinor);
  return { offer, wasMinor, obstacle: offer ? undefined : 'It has too few seats left', others };
}
