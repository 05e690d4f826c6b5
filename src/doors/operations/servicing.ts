import { z } from 'zod';
import { commitQuote, quoteService, readOrder } from '../../checkout/changes/servicing.ts';
import type { Call } from '../../checkout/perform.ts';
import type { ServiceRequest } from '../../core/booking.ts';
import { getOrder } from '../../orders/orders.ts';
import type { Services } from '../door.ts';
import { renderServiceQuote, serviceQuoteBody, shortfallOf } from './checkout-view.ts';
import {
  addons,
  cancelsTravel,
  changesTravel,
  day,
  id,
  ids,
  MAX_PARTY,
  paymentToken,
  personName,
  seats,
  toAddons,
  toSeats,
  userRequest,
} from './fields.ts';
import { defineOperation, idempotencyKey, rendered } from './operation.ts';
import { orderDetailsBody, renderOrderDetails } from './order-view.ts';

const orderId = id.describe('Or its confirmation code.');

export const getOrderDetails = defineOperation({
  name: 'get_order_details',
  title: 'Read an order',
  description:
    'Reads an order as it stands: its tickets, legs and passengers with their ids, its refunds, what can be done with it, and any disruption with its free options. Call it before a change or a cancellation.',
  input: z.strictObject({ order_id: orderId }),
  output: orderDetailsBody,
  run: (services, call, { order_id }) =>
    rendered(readOrder(services, call, order_id), (order) => renderOrderDetails(order, services)),
});

const quoting = (services: Services, call: Call, order: string, request: ServiceRequest) =>
  rendered(quoteService(services, call, order, request), (session) =>
    renderServiceQuote(session, services.publicUrl()),
  );

const newLeg = z.strictObject({
  leg_id: id,
  offer_id: id.optional().describe('From a one-way search for the new flight.'),
  departure_date: day.optional().describe('Or a date: the closest flight on it, unless flight_numbers are given.'),
  flight_numbers: z.array(z.string().trim().max(8).toUpperCase()).min(1).max(3).optional(),
});

const newName = z.strictObject({ passenger_id: id, first_name: personName.optional(), last_name: personName.min(1) });

export const quoteChange = defineOperation({
  name: 'quote_change',
  title: 'Price a change',
  description:
    'Prices a change to a paid booking: other flights or dates, seats, add-ons, or a corrected name. It changes nothing. Tell the buyer the fee and the amount due or refund, then call confirm_change.',
  input: z.strictObject({
    order_id: orderId,
    legs: z.array(newLeg).min(1).max(6).optional(),
    check_in: day.optional(),
    check_out: day.optional(),
    seats: seats.optional(),
    addons: addons.optional().describe('To add.'),
    remove_addons: addons.optional(),
    names: z.array(newName).min(1).max(MAX_PARTY).optional(),
    user_request: userRequest,
    idempotency_key: idempotencyKey,
  }),
  output: serviceQuoteBody,
  offeredBy: changesTravel,
  run: (services, call, input) =>
    quoting(services, call, input.order_id, {
      kind: 'change',
      legs: input.legs?.map((leg) => ({
        legId: leg.leg_id,
        offerId: leg.offer_id,
        date: leg.departure_date,
        flightNumbers: leg.flight_numbers,
      })),
      checkIn: input.check_in,
      checkOut: input.check_out,
      seats: toSeats(input.seats),
      addons: toAddons(input.addons),
      removedAddons: toAddons(input.remove_addons),
      names: input.names?.map((name) => ({
        travellerId: name.passenger_id,
        firstName: name.first_name || undefined,
        lastName: name.last_name,
      })),
    }),
});

export const quoteCancellation = defineOperation({
  name: 'quote_cancellation',
  title: 'Price a cancellation',
  description:
    'Prices cancelling a paid booking: all of it, or only the passengers or the legs named. It cancels nothing. Tell the buyer the fee and the refund, then call confirm_cancellation.',
  input: z.strictObject({
    order_id: orderId,
    passenger_ids: ids,
    leg_ids: ids,
    user_request: userRequest,
    idempotency_key: idempotencyKey,
  }),
  output: serviceQuoteBody,
  offeredBy: cancelsTravel,
  run: (services, call, { order_id, passenger_ids: travellerIds, leg_ids: legIds }) =>
    quoting(services, call, order_id, { kind: 'cancellation', travellerIds, legIds }),
});

const confirmedBody = orderDetailsBody
  .extend({
    confirmed: z.boolean().describe('False while the order is still as it was.'),
    payment_url: z.string().optional(),
    pending: serviceQuoteBody.optional().describe('The quote, until it is confirmed.'),
    next_steps: z.array(z.string()),
  })
  .meta({ id: 'Confirmation' });

const confirming = (purpose: ServiceRequest['kind']) => ({
  output: confirmedBody,
  offeredBy: purpose === 'change' ? changesTravel : cancelsTravel,
  async run(services: Services, call: Call, input: { quote_id: string; payment_token?: string }) {
    const completion = { quoteId: input.quote_id, token: input.payment_token, purpose };
    const { value: session, replayed } = await commitQuote(services, call, completion);
    const quote = renderServiceQuote(session, services.publicUrl());
    const order = renderOrderDetails(await getOrder(services, session.shopId, quote.order_id), services);
    const confirmed = session.status === 'completed';
    const waiting = confirmed ? {} : { payment_url: quote.payment_url, pending: quote };
    return { value: { confirmed, ...order, ...waiting, next_steps: quote.next_steps }, replayed };
  },
  shortfall: ({ pending }: z.input<typeof confirmedBody>) => pending && shortfallOf(pending),
});

export const confirmChange = defineOperation({
  name: 'confirm_change',
  title: 'Confirm a change',
  description:
    'Commits a quote from quote_change, once the buyer has agreed to it. If an amount is due and there is no token, show the buyer payment_url. The order has changed only when confirmed is true.',
  input: z.strictObject({ quote_id: id, payment_token: paymentToken, idempotency_key: idempotencyKey }),
  ...confirming('change'),
});

export const confirmCancellation = defineOperation({
  name: 'confirm_cancellation',
  title: 'Confirm a cancellation',
  description:
    'Commits a quote from quote_cancellation, once the buyer has agreed to its fee and refund. It cannot be undone. It is canceled only when confirmed is true.',
  input: z.strictObject({ quote_id: id, idempotency_key: idempotencyKey }),
  ...confirming('cancellation'),
});
