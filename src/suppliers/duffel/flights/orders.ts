import type { Order as WireOrder } from '@duffel/api/types';
import { z } from 'zod';
import { answered, type Reading, unknown } from '../../../platform/calling.ts';
import { HOUR_MS } from '../../../platform/time.ts';
import type { Booked, BookingOutcome } from '../../port.ts';
import { count, currencyCode, type FieldsOf, instant, minorOf, readable } from '../amounts.ts';
import { type DuffelApi, declined, lookedUp } from '../api.ts';
import { rules, slice } from './slices.ts';
import type { FlightTerms, PassengerIds } from './terms.ts';

/** Duffel may take an hour to decide what it has answered with 202. */
const SETTLING_MS = 2 * HOUR_MS;

const ids = z.array(z.string());

/** All that a receipt needs, and as little else as can be: an order that cannot be read cannot be settled. */
const head = z.object({
  id: z.string(),
  booking_reference: z.string().nullish(),
  cancelled_at: z.string().nullish(),
  total_amount: z.string(),
  total_currency: currencyCode,
  metadata: z.record(z.string(), z.unknown()).nullish(),
  documents: readable(z.object({ type: z.string(), unique_identifier: z.string(), passenger_ids: ids })).catch([]),
  services: readable(z.object({ type: z.string(), quantity: count, passenger_ids: ids, segment_ids: ids })).catch([]),
  payment_status: z.object({
    awaiting_payment: z.boolean(),
    paid_at: z.string().nullish(),
    payment_required_by: instant.nullish(),
    price_guarantee_expires_at: instant.nullish(),
  }),
} satisfies FieldsOf<WireOrder>);

const priced = <Wire extends z.output<typeof head>>(wire: Wire, context: z.RefinementCtx) => ({
  ...wire,
  currency: wire.total_currency,
  totalMinor: minorOf(wire.total_amount, wire.total_currency, context),
});

export const order = head.transform(priced);

export const wholeOrder = head
  .extend({
    tax_amount: z.string().nullish(),
    slices: z.array(slice),
    conditions: rules,
    available_actions: ids,
  } satisfies FieldsOf<WireOrder>)
  .transform((wire, context) => ({
    ...priced(wire, context),
    taxMinor: minorOf(wire.tax_amount ?? '0', wire.total_currency, context),
  }));

export type Order = z.output<typeof order>;
export type WholeOrder = z.output<typeof wholeOrder>;

export const readOrder = async <T>(api: DuffelApi, id: string, schema: z.ZodType<T>): Promise<Reading<T>> =>
  lookedUp(await api.get(`/air/orders/${id}`, schema));

/** The order that was made from an offer under our reference, if Duffel lists one yet. */
export async function orderUnder(
  api: DuffelApi,
  offerId: string,
  reference: string,
): Promise<Reading<Order | undefined>> {
  const listed = lookedUp(await api.get('/air/orders', readable(order), { offer_id: offerId }));
  if (listed.status !== 'answered') return listed;
  return answered(listed.reply.find(({ metadata }) => metadata?.tillgate_reference === reference));
}

export function receiptOf(
  { id, booking_reference, documents }: Order,
  passengerIds: PassengerIds,
): Booked<FlightTerms> {
  const tickets = Object.entries(passengerIds).flatMap(([travellerId, theirs]) => {
    const ticket = documents.findLast(
      (each) => each.type === 'electronic_ticket' && each.passenger_ids.includes(theirs),
    );
    return ticket ? [[travellerId, ticket.unique_identifier]] : [];
  });
  return {
    status: 'booked',
    reference: id,
    confirmationCode: booking_reference ?? undefined,
    ticketNumbers: Object.fromEntries(tickets),
    terms: { kind: 'order', orderId: id, passengerIds },
  };
}

/** For a write that has left no trace. It can be ruled out only well after Duffel would have stopped taking it. */
export function unseen(api: DuffelApi, what: string, lapsedAtMs?: number | null): BookingOutcome<FlightTerms> {
  if (api.nowMs() < (lapsedAtMs ?? Infinity) + SETTLING_MS) return unknown(`Duffel shows no ${what} yet`, false);
  return declined(`The airline did not take the ${what}.`, `Duffel shows no ${what}, and would no longer take it`);
}
