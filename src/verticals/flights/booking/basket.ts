import type { Traveller, Wishes } from '../../../core/booking.ts';
import { portion, WHOLE_PPM } from '../../../core/money.ts';
import type { Basket } from '../../../core/pricing.ts';
import { Refusal } from '../../../core/refusal.ts';
import { type Offer, priceNotice } from '../../offers.ts';
import { localDay } from '../../places/local-time.ts';
import type { Inquiry } from '../../port.ts';
import { cabinCounters, type Used } from '../availability.ts';
import { FLIGHTS } from '../catalogue/shelves.ts';
import { readTerms } from '../offer-terms.ts';
import { obstacleTo } from '../search/checking.ts';
import type { Timetable } from '../timetable.ts';
import { addonSlotsOf, takeAddons } from './addons.ts';
import {
  type BookedLeg,
  dayOf,
  type FlightBooking,
  firstOf,
  goesAbroad,
  legIdAt,
  routeOf,
  segmentOf,
} from './booking.ts';
import { bucketsFor, type Fare, faresOf, type NamedLeg, partsOfFares } from './fares.ts';
import { goodsOf } from './parts.ts';
import { labelOf, partyProblems, riderOn, travellersOf } from './party.ts';
import { dgcaTermsOf } from './rules.ts';
import { countersOfSlots, seatingOn, seatPart, slotsOf, takeSeats } from './seats.ts';
import { displayLeg } from './wording.ts';

/** An offer as things stand, with nothing added. */
interface Trip {
  booking: FlightBooking;
  fares: Fare[];
  /** Why it can no longer be bought. */
  obstacle?: string;
}

function legsOf(timetable: Timetable, offer: Offer): NamedLeg[] {
  return readTerms(offer.terms).legs.map(({ flightIds, familyId }, index) => {
    const family = timetable.airline.families.get(familyId);
    const flights = flightIds
      .flatMap((id) => timetable.flight(id) ?? [])
      .filter(({ families, cabins }) => family && families.includes(family) && cabins[family.cabin]);
    if (family && flights.length === flightIds.length) return { id: legIdAt(index), flights, family };
    const message = 'A flight of this offer is no longer on sale. Search again.';
    throw new Refusal('conflict', 'offer_unavailable', message, 'items[0].id');
  });
}

/** A hold's fares stand for as long as the party is of the same ages, in whatever order it is listed. */
function atKeptPrices(fares: Fare[], { coupons }: BookedLeg): Fare[] | undefined {
  const unclaimed = [...coupons];
  const kept = fares.flatMap(({ rider, fare, charges }) => {
    const at = unclaimed.findIndex(({ type }) => type === rider.type);
    return (at < 0 ? [] : unclaimed.splice(at, 1)).map(({ fareMinor, chargesMinor }) => ({
      rider,
      fare: { ...fare, unitMinor: fareMinor },
      charges: { ...charges, unitMinor: chargesMinor },
    }));
  });
  return kept.length === fares.length ? kept : undefined;
}

function priceLeg({ airline }: Timetable, leg: NamedLeg, travellers: Traveller[], usedOf: Used, held?: BookedLeg) {
  const riders = travellers.map((traveller) => riderOn(traveller, dayOf(leg)));
  const buckets = bucketsFor(airline, leg, riders, usedOf);
  // What is sold out cannot be paid for, but is still shown, at the dearest bucket's fare.
  const dearest = () =>
    leg.flights
      .flatMap(({ cabins }) => cabins[leg.family.cabin] ?? [])
      .map(({ counterId, fareMinor }) => ({
        counterId,
        limit: 0,
        baseMinor: portion(fareMinor, airline.buckets.at(-1)?.farePpm ?? WHOLE_PPM, WHOLE_PPM),
      }));
  const todays = faresOf(airline, leg, riders, buckets ?? dearest());
  const kept = held && atKeptPrices(todays, held);
  const fares = kept ?? todays;
  const booked: BookedLeg = {
    ...leg,
    flights: leg.flights.map(segmentOf),
    included: leg.family.includes.flatMap((id) => airline.addons.get(id)?.name ?? []),
    coupons: fares.map(({ rider, fare, charges }) => ({
      ...rider,
      fareMinor: fare.unitMinor,
      chargesMinor: charges.unitMinor,
      seats: {},
      addons: [],
    })),
  };
  return { booked, fares, soldOut: !buckets && !kept };
}

export async function tripOf(timetable: Timetable, offer: Offer, wishes: Wishes, inquiry: Inquiry): Promise<Trip> {
  const legs = legsOf(timetable, offer);
  const first = legs[0] as NamedLeg;
  const today = localDay(firstOf(first).origin.timeZone, inquiry.nowMs);
  const travellers = travellersOf(readTerms(offer.terms).party, wishes.travellers ?? [], dayOf(first), today);
  const usedOf = await inquiry.usedOf(legs.flatMap(({ flights, family }) => cabinCounters(flights, family.cabin)));
  const held = inquiry.keptOf(offer.id) as FlightBooking | undefined;
  const priced = legs.map((leg, index) => priceLeg(timetable, leg, travellers, usedOf, held?.legs[index]));
  const full = priced.find(({ soldOut }) => soldOut)?.booked;
  const flightIds = legs.flatMap(({ flights }) => flights.map(({ id }) => id));
  const obstacle =
    obstacleTo(timetable, flightIds, inquiry.nowMs) ?? (full && `${displayLeg(full)} has too few seats left`);
  const booking: FlightBooking = {
    vertical: FLIGHTS,
    travellers,
    asks: ['dateOfBirth', ...(legs.some(goesAbroad) ? (['passport'] as const) : []), 'frequentFlyer', 'requests'],
    currency: inquiry.shop.priceList.currency,
    legs: priced.map(({ booked }) => booked),
    dgca: dgcaTermsOf(legs),
  };
  return { booking, fares: priced.flatMap(({ fares }) => fares), obstacle: obstacle && `${obstacle}. Search again.` };
}

/** A search knows ages only on the first day. */
function birthdayNotes({ travellers, legs }: FlightBooking): string[] {
  return travellers.flatMap((traveller) => {
    const leg = legs.find((each) => riderOn(traveller, dayOf(each)).type !== traveller.type);
    if (!leg) return [];
    const fare = traveller.type === 'infant' ? "a seat and a child's fare" : "an adult's fare";
    return `${labelOf(traveller)} has a birthday before ${routeOf(leg)}, and needs ${fare} from then on.`;
  });
}

export async function basketOf(timetable: Timetable, offer: Offer, wishes: Wishes, inquiry: Inquiry): Promise<Basket> {
  const { booking, fares, obstacle } = await tripOf(timetable, offer, wishes, inquiry);
  const slots = slotsOf(booking, wishes.seats ?? []);
  if (slots.length > 0) takeSeats(booking, slots, timetable, await inquiry.usedOf(countersOfSlots(slots)));
  const seats = booking.legs.flatMap((leg) =>
    seatingOn(leg).map(({ segment, coupon, seat }) => seatPart(leg, segment, coupon, seat)),
  );
  const addons = takeAddons(timetable.airline, addonSlotsOf(booking, wishes.addons ?? [], 'addons'));
  const bare = goodsOf(offer.id, partsOfFares(fares));
  const notice = obstacle ? undefined : priceNotice(inquiry, offer, bare);
  return {
    goods: [...bare, ...goodsOf(offer.id, [...seats, ...addons.parts])],
    taxIncluded: false,
    booking,
    problems: obstacle ? [{ code: 'out_of_stock', field: 'lines[0]', message: obstacle }] : partyProblems(booking),
    notice: notice && [notice, ...birthdayNotes(booking)].join(' '),
  };
}
