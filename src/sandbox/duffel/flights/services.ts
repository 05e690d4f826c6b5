import type { OfferAvailableServiceBaggage, OrderService, SeatMap, SeatMapCabinRow } from '@duffel/api/types';
import { z } from 'zod';
import { sum } from '../../../core/money.ts';
import type { Account } from '../account.ts';
import { airlineError, invalid } from '../errors.ts';
import { hashToInteger } from '../ids.ts';
import { isCandid, seated, type Trip } from './fares.ts';
import type { Booking } from './ledger.ts';
import { segmentIdOf } from './objects.ts';
import type { Flight } from './timetable.ts';

const BAGS_EACH = 2;
const ROWS = Array.from({ length: 20 }, (_, index) => index + 5);
const EXIT_ROW = 12;
const SECTIONS = ['ABC', 'DEF'];

export const wantedServices = z.array(z.object({ id: z.string(), quantity: z.int().min(1) }));

export const payment = z.object({ type: z.literal('balance'), amount: z.string(), currency: z.string() });

export function checkPayment(account: Account, paid: z.output<typeof payment> | undefined, dueMinor: number): void {
  if (!paid) throw invalid('validation_required', "Field 'payment' can't be blank");
  if (paid.currency !== account.currency) {
    throw invalid('payment_currency_does_not_match_order_currency', `The order is in ${account.currency}.`);
  }
  if (account.minor(paid.amount) !== dueMinor) {
    throw invalid('payment_amount_does_not_match_order_amount', `The amount due is ${account.decimal(dueMinor)}.`);
  }
}

/** For each passenger and slice, less those already bought. */
export function bagsOn(account: Account, trip: Trip, bought: OrderService[] = []): OfferAvailableServiceBaggage[] {
  const sizes = { maximum_weight_kg: 23, maximum_height_cm: null, maximum_length_cm: null, maximum_depth_cm: null };
  return trip.slices.flatMap(({ id: sliceId, routing }) =>
    seated(trip).flatMap((passenger, index) => {
      const id = `${sliceId.replace('sli_', 'ase_')}bag${index}`;
      const left = BAGS_EACH - sum(bought, (service) => (service.id === id ? service.quantity : 0));
      if (left <= 0) return [];
      return {
        id,
        type: 'baggage',
        maximum_quantity: left,
        passenger_ids: [passenger.id],
        segment_ids: routing.map((_, place) => segmentIdOf(sliceId, place)),
        total_amount: account.decimal(account.priceOf(3_499)),
        total_currency: account.currency,
        metadata: { type: 'checked', ...sizes },
      };
    }),
  );
}

const seatKeyOf = ({ carrier, number, departsAtMs }: Flight, seat: string): string =>
  `${carrier.iata_code}${number} ${departsAtMs} ${seat}`;

/** Only Duffel Airways shows its seats. */
const mappedFlights = (trip: Trip) =>
  (isCandid(trip) ? trip.slices : []).flatMap(({ id: sliceId, routing }) =>
    routing.map((flight, index) => ({ flight, sliceId, segmentId: segmentIdOf(sliceId, index) })),
  );

/** Each passenger buys a seat under an id of their own. A seat that is taken has none. */
function seatServices(
  account: Account,
  trip: Trip,
  { flight, segmentId }: { flight: Flight; segmentId: string },
  seat: string,
) {
  const key = seatKeyOf(flight, seat);
  const holder = account.flights.seats.get(key);
  if (hashToInteger(key, 4) === 0 || (holder && !holder.cancelledAt)) return [];
  const row = Number.parseInt(seat, 10);
  const cents = row === EXIT_ROW ? 2_450 : row < EXIT_ROW ? 1_250 : 0;
  return seated(trip).flatMap(({ id: passenger_id, type }, index) => {
    if (row === EXIT_ROW && type !== 'adult') return [];
    const id = `${segmentId.replace('seg_', 'ase_')}s${seat}${index}`;
    return {
      id,
      passenger_id,
      total_amount: account.decimal(account.priceOf(cents)),
      total_currency: account.currency,
    };
  });
}

export const seatMapsOf = (account: Account, trip: Trip): SeatMap[] =>
  mappedFlights(trip).map((on) => {
    const rows = ROWS.flatMap((row): SeatMapCabinRow[] => {
      const sections = SECTIONS.map((letters) => ({
        elements: [...letters].map((letter) => ({
          type: 'seat' as const,
          designator: row + letter,
          disclosures: [],
          available_services: seatServices(account, trip, on, row + letter),
        })),
      }));
      const exits = { sections: SECTIONS.map(() => ({ elements: [{ type: 'exit_row' as const }] })) };
      return row === EXIT_ROW ? [exits, { sections }] : [{ sections }];
    });
    const cabins = [{ deck: 0, cabin_class: trip.cabin, wings: null, aisles: 1, rows }];
    return { id: on.segmentId.replace('seg_', 'sea_'), slice_id: on.sliceId, segment_id: on.segmentId, cabins };
  });

function seatService(account: Account, trip: Trip, id: string): OrderService | undefined {
  const designator = /s(\d+[A-F])\d$/.exec(id)?.[1] ?? '';
  for (const on of mappedFlights(trip)) {
    const { passenger_id, ...price } = seatServices(account, trip, on, designator).find((each) => each.id === id) ?? {};
    if (!passenger_id || !('id' in price)) continue;
    const metadata = { designator, disclosures: [], name: null };
    return {
      ...price,
      type: 'seat',
      quantity: 1,
      passenger_ids: [passenger_id],
      segment_ids: [on.segmentId],
      metadata,
    };
  }
  return undefined;
}

/** Each priced for its whole quantity. */
export function servicesFor(
  account: Account,
  trip: Trip,
  wanted: z.output<typeof wantedServices>,
  bought?: OrderService[],
): OrderService[] {
  const bags = bagsOn(account, trip, bought);
  return wanted.map(({ id, quantity }) => {
    const bag = bags.find((each) => each.id === id && quantity <= each.maximum_quantity);
    if (bag) return { ...bag, quantity, total_amount: account.decimal(account.minor(bag.total_amount) * quantity) };
    const seat = bought ? undefined : seatService(account, trip, id);
    if (seat) return seat;
    throw airlineError('ancillary_service_not_available', `The service ${id} is not available.`);
  });
}

export const costOf = (account: Account, services: OrderService[]): number =>
  sum(services, ({ total_amount }) => account.minor(total_amount));

export function takeSeats(account: Account, booking: Booking): void {
  for (const { metadata, segment_ids } of booking.services) {
    const on = mappedFlights(booking).find(({ segmentId }) => segment_ids.includes(segmentId));
    if (on && metadata && 'designator' in metadata)
      account.flights.seats.set(seatKeyOf(on.flight, metadata.designator), booking);
  }
}
