import type { SeatChoice, Traveller } from '../../core/booking.ts';
import type { Problem } from '../../core/quote.ts';
import type { Extra, SeatOnOffer } from '../flights.ts';
import { type Line, type Route, route } from './api.ts';
import { idOf } from './legs.ts';
import { type Edit, passengerOf } from './people.ts';
import * as wire from './wire.ts';

/** An extra that the booking has, and the call that takes it out. */
export interface Had {
  extra: Extra;
  removal: Route;
}

/** What it takes to go from the extras that a booking has to those that are wanted. */
export interface Difference {
  edits: Edit[];
  /** What cannot even be asked for. */
  problems: Problem[];
}

/** Those who have a seat of their own, each with the airline's passenger. */
export const seatedIn = (booking: wire.Booking, travellers: Traveller[]) =>
  travellers.flatMap((traveller) => {
    const passenger = traveller.type !== 'infant' && passengerOf(booking, travellers, traveller);
    return passenger ? [{ ...passenger, travellerId: traveller.id }] : [];
  });

export function seatsIn(booking: wire.Booking, travellers: Traveller[]): Had[] {
  const segments = booking.journeys.flatMap((journey) => journey.segments);
  return seatedIn(booking, travellers).flatMap(({ travellerId, passengerKey, fees }) =>
    segments.flatMap((segment) => {
      const own = fees.filter((fee) => fee.type === wire.SEAT_FEE && fee.flightReference === segment.flightReference);
      const priceMinor = wire.feesMinor(own, booking.currencyCode);
      return (segment.passengerSegment[passengerKey]?.seats ?? []).map(({ unitKey, unitDesignator: seat }) => ({
        extra: { travellerId, flightIds: [idOf(segment)], seat, priceMinor },
        removal: route`DELETE /v1/booking/passengers/${passengerKey}/seats/${unitKey}`,
      }));
    }),
  );
}

/** A flight's seats, at the first passenger's prices. None, if the flight is not in the booking. */
export async function seatMapOf(line: Line, booking: wire.Booking, flightId: string) {
  const journey = booking.journeys.find(({ segments }) => segments.some((segment) => idOf(segment) === flightId));
  if (!journey) return [];
  const segmentKey = journey.segments.find((segment) => idOf(segment) === flightId)?.segmentKey;
  const maps = await line.call(route`GET /v3/booking/seatmaps/journey/${journey.journeyKey}`, wire.seatMaps);
  const map = maps.find((each) => each.segmentKey === segmentKey);
  const [{ groups = {} } = {}] = Object.values(map?.fees ?? {});
  const compartments = Object.values(map?.seatMap.decks ?? {}).flatMap((deck) => Object.values(deck.compartments));
  return compartments
    .flatMap(({ units }) => units.filter(({ designator }) => /^\d+[A-Z]$/.test(designator)))
    .map(({ unitKey, designator, assignable, availability, group, properties }) => {
      const has = (property: string) => properties.some(({ code }) => code === property);
      const open = assignable && availability === wire.SEAT_OPEN;
      const offered: SeatOnOffer = {
        seat: designator,
        priceMinor: open ? wire.feesMinor(groups[group]?.fees ?? [], booking.currencyCode) : undefined,
        position: has('WINDOW') ? 'window' : has('AISLE') ? 'aisle' : 'middle',
        exitRow: has('EXITROW'),
      };
      return { unitKey, offered };
    });
}

const isChoice = ({ travellerId, flightIds, seat }: Extra, choice: SeatChoice): boolean =>
  travellerId === choice.travellerId && flightIds[0] === choice.segmentId && seat === choice.seat;

/** Seats are given up first, so that two of the party can swap. None is given up for one that cannot be had. */
export async function seatEdits(line: Line, booking: wire.Booking, travellers: Traveller[], wanted: SeatChoice[]) {
  const had = seatsIn(booking, travellers);
  const surplus = had.filter(({ extra }) => !wanted.some((choice) => isChoice(extra, choice)));
  const { edits, problems }: Difference = { edits: surplus.map(({ removal }) => ({ to: removal })), problems: [] };
  const seated = seatedIn(booking, travellers);
  const maps = new Map<string, Awaited<ReturnType<typeof seatMapOf>>>();
  for (const [index, choice] of wanted.entries()) {
    const { segmentId, travellerId, seat } = choice;
    if (seat === null || had.some(({ extra }) => isChoice(extra, choice))) continue;
    if (!maps.has(segmentId)) maps.set(segmentId, await seatMapOf(line, booking, segmentId));
    const unit = maps.get(segmentId)?.find(({ offered }) => offered.seat === seat);
    const passenger = seated.find((each) => each.travellerId === travellerId);
    const freed = surplus.some(({ extra }) => isChoice(extra, { ...choice, travellerId: extra.travellerId }));
    const message = `Seat ${seat} on ${segmentId} cannot be had for ${travellerId}. Choose another, or none.`;
    const problem: Problem = { code: 'out_of_stock', field: `seats[${index}].seat`, message };
    if (unit && passenger && (freed || unit.offered.priceMinor !== undefined)) {
      const to = route`POST /v2/booking/passengers/${passenger.passengerKey}/seats/${unit.unitKey}`;
      edits.push({ to, json: {}, problem });
    } else if (surplus.length > 0 && !choice.earlier) return { edits: [], problems: [problem] };
    else problems.push(problem);
  }
  return { edits, problems };
}
