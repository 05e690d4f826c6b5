import { z } from 'zod';
import { currentSession } from '../../checkout/access.ts';
import { ownOrder } from '../../checkout/changes/servicing.ts';
import type { Turn } from '../../checkout/perform.ts';
import type { Booking } from '../../core/booking.ts';
import { displayMoney } from '../../core/display-money.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Session } from '../../core/session.ts';
import { standingOf } from '../../orders/bookings.ts';
import type { FlightBooking } from '../../verticals/flights/booking/booking.ts';
import { addonsOnSale, asFlights, seatMapOf } from '../../verticals/flights/booking/browsing.ts';
import { timetableOf } from '../../verticals/flights/catalogue/shelves.ts';
import type { Standing } from '../../verticals/port.ts';
import { type Chosen, suppliedAddons, suppliedSeats } from '../../verticals/supplied-flights/browsing.ts';
import { isSupplied, type SuppliedItinerary } from '../../verticals/supplied-flights/itinerary.ts';
import { flightsWith } from '../../verticals/supplied-flights/selling.ts';
import type { Services } from '../door.ts';
import { amount, amountFields, id } from './fields.ts';
import { viewAnyOffer } from './flight-details.ts';
import { defineOperation, reading } from './operation.ts';

const trip = z.strictObject({
  offer_id: id.optional(),
  checkout_session_id: id.optional().describe('In place of offer_id.'),
  order_id: id.optional().describe('In place of offer_id, for a change.'),
});

interface Trip extends Omit<Chosen, 'booking'> {
  booking: FlightBooking | SuppliedItinerary;
  paid?: Standing<Booking>;
}

async function tripNamed(services: Services, turn: Turn, given: z.output<typeof trip>): Promise<Trip> {
  const { offer_id: offerId, checkout_session_id: sessionId, order_id: orderId } = given;
  const offerOf = ({ intent }: Session) => intent.items[0]?.id ?? '';
  if (orderId) {
    const order = await ownOrder(services, turn, orderId);
    const paid = standingOf(order, 1);
    return { offerId: offerOf(order.sale), booking: asFlights(paid?.booking, 'order_id'), sold: paid?.supplied, paid };
  }
  if (sessionId) {
    const session = await currentSession(services, turn, sessionId);
    return { offerId: offerOf(session), booking: asFlights(session.quote.booking, 'checkout_session_id') };
  }
  if (offerId) return { offerId, booking: (await viewAnyOffer(services, offerId, turn)).booking };
  throw new Refusal('invalid', 'missing', 'Give offer_id, checkout_session_id or order_id.', 'offer_id');
}

const seatMapFor = async (services: Services, turn: Turn, { offerId, booking }: Trip, segmentId: string) =>
  isSupplied(booking)
    ? suppliedSeats(services, turn, { offerId, booking }, segmentId)
    : seatMapOf(await timetableOf(services.prisma, turn.shop), booking, segmentId, turn);

export const getAvailableSeats = defineOperation({
  name: 'get_available_seats',
  title: 'Read a seat map',
  description:
    "Lists the seats of one flight in the fare's cabin, priced in minor units with tax. Exit rows are not for anyone under 15, with an infant, or needing assistance. Hold seats with select_seats, or for a paid order use quote_change.",
  input: z.strictObject({
    ...trip.shape,
    segment_id: id,
    available_only: z.boolean().optional(),
    position: z.enum(['window', 'middle', 'aisle']).optional(),
    max_price: z.int().min(0).optional(),
  }),
  output: z.object({
    segment_id: z.string(),
    currency: z.string(),
    layout: z.string().optional().describe('From window to window. A hyphen is an aisle.'),
    price_display: z.record(z.string(), z.string()).describe('The text of each price, by its minor units.'),
    seats: z.array(z.object({ seat: z.string(), price: z.int(), available: z.boolean(), exit_row: z.boolean() })),
  }),
  offeredBy: flightsWith('seats'),
  run: reading(async (services, turn, { segment_id, available_only, position, max_price = Infinity, ...named }) => {
    const found = await tripNamed(services, turn, named);
    const { currency } = found.booking;
    const { layout, seats } = await seatMapFor(services, turn, found, segment_id);
    const wanted = seats.filter(
      (seat) =>
        (seat.available || !available_only) &&
        seat.position === (position ?? seat.position) &&
        seat.priceMinor <= max_price,
    );
    return {
      segment_id,
      currency,
      layout,
      price_display: Object.fromEntries(
        wanted.map(({ priceMinor }) => [priceMinor, displayMoney(priceMinor, currency)]),
      ),
      seats: wanted.map(({ id, priceMinor, available, kind }) => ({
        seat: id,
        price: priceMinor,
        available,
        exit_row: kind === 'exit',
      })),
    };
  }),
});

async function renderOwnAddons({ prisma }: Services, turn: Turn, booking: FlightBooking, paid?: Standing<Booking>) {
  const { currency } = booking;
  return addonsOnSale(await timetableOf(prisma, turn.shop), booking, turn, paid).map(
    ({ extra, contents, priceMinor, legs }) => ({
      addon_id: extra.id,
      kind: 'kind' in extra ? extra.kind : 'bundle',
      name: extra.name,
      description: extra.description,
      includes: contents,
      refundable: extra.refundable,
      ...amount('price', priceMinor, currency),
      by_leg:
        booking.legs.length > 1
          ? legs.map((leg) => ({ addon_id: leg.id, ...amount('price', leg.priceMinor, currency) }))
          : undefined,
    }),
  );
}

const renderSuppliedAddons = async (services: Services, turn: Turn, chosen: Chosen) =>
  (await suppliedAddons(services, turn, chosen)).map((addon) => ({
    addon_id: addon.id,
    kind: addon.kind,
    name: addon.name,
    refundable: null,
    ...amount('price', addon.priceMinor, chosen.booking.currency),
    passenger_ids: addon.travellerIds,
    segment_ids: addon.flightIds,
  }));

export const getAddons = defineOperation({
  name: 'get_addons',
  title: 'List add-ons',
  description:
    "Lists the bags, meals, bundles and the like that a flight's fare does not include. Prices are for one passenger, with tax. An addon_id is for every leg, unless under by_leg or with segment_ids.",
  input: trip,
  output: z.object({
    currency: z.string(),
    addons: z.array(
      z.object({
        addon_id: z.string(),
        kind: z.string(),
        name: z.string(),
        description: z.string().optional(),
        includes: z.array(z.string()).optional(),
        refundable: z.boolean().nullable().describe('Null is unknown.'),
        ...amountFields('price'),
        by_leg: z.array(z.object({ addon_id: z.string(), ...amountFields('price') })).optional(),
        passenger_ids: z.array(z.string()).optional().describe("Whom a supplier's add-on is for."),
        segment_ids: z.array(z.string()).optional().describe('And on which flights.'),
      }),
    ),
  }),
  offeredBy: flightsWith('addons'),
  run: reading(async (services, turn, named) => {
    const { booking, paid, ...rest } = await tripNamed(services, turn, named);
    const addons = await (isSupplied(booking)
      ? renderSuppliedAddons(services, turn, { ...rest, booking })
      : renderOwnAddons(services, turn, booking, paid));
    return { currency: booking.currency, addons };
  }),
});
