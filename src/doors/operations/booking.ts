import { z } from 'zod';
import { commitQuote } from '../../checkout/changes/servicing.ts';
import { openSession, readSession, type Update, updateSession } from '../../checkout/sessions.ts';
import { complain } from '../../shops/fields.ts';
import { flightsWith } from '../../verticals/supplied-flights/selling.ts';
import { email } from '../acp/fields.ts';
import { asCheckout, checkoutBody, shortfallOf } from './checkout-view.ts';
import {
  addons,
  id,
  MAX_PARTY,
  passenger,
  paymentToken,
  seats,
  sellsTravel,
  toAddons,
  toPerson,
  toSeats,
  userRequest,
} from './fields.ts';
import { defineOperation, idempotencyKey } from './operation.ts';

const details = z.strictObject({
  passengers: z.array(passenger).min(1).max(MAX_PARTY).optional(),
  contact: z
    .strictObject({
      email,
      phone: z
        .string()
        .trim()
        .regex(/^\+?[\d ().-]{7,24}$/, 'must be a phone number')
        .optional(),
    })
    .optional(),
  gstin: z.string().max(32).optional().describe("An Indian business's, for its tax invoice."),
  company_name: z.string().trim().max(256).optional(),
  addons: addons.optional().describe('From get_addons.'),
  discount_codes: z.array(z.string().max(100)).max(10).optional(),
  idempotency_key: idempotencyKey,
});

const clearedFields = z
  .array(z.enum(['addons', 'discount_codes', 'gstin']))
  .max(3)
  .optional();

/** The two are kept as one, so a name alone would be lost and the invoice made out to someone else. */
function checkCompany({ gstin, company_name }: z.output<typeof details>, context: z.RefinementCtx): void {
  if (company_name && !gstin) complain(context, ['company_name'], 'must come with gstin');
}

function toUpdate(input: z.output<typeof details> & { clear?: z.output<typeof clearedFields> }): Update {
  const { passengers, contact, gstin, company_name, clear = [] } = input;
  const company = gstin === undefined ? undefined : { name: company_name ?? '', taxId: gstin };
  const getClearedList = (name: (typeof clear)[number]): [] | undefined => (clear.includes(name) ? [] : undefined);
  return {
    buyer: { ...contact, company: company ?? (clear.includes('gstin') ? null : undefined) },
    codes: input.discount_codes ?? getClearedList('discount_codes'),
    wishes: { travellers: passengers?.map(toPerson), addons: toAddons(input.addons) ?? getClearedList('addons') },
  };
}

export const createBookingCheckout = defineOperation({
  name: 'create_booking_checkout',
  title: 'Start a booking',
  description:
    'Opens a checkout for a flight or stay offer, and prices it again. It books nothing. List the whole party that was searched for, with names as on their ID; flights need dates of birth, and a stay only its lead guest. Never invent a detail: the buyer can add what is missing at payment_url. Always show the buyer the total and payment_url.',
  input: z.strictObject({ offer_id: id, ...details.shape, user_request: userRequest }).superRefine(checkCompany),
  output: checkoutBody,
  offeredBy: sellsTravel,
  run: (services, call, input) =>
    asCheckout(
      services,
      openSession(services, call, { ...toUpdate(input), items: [{ id: input.offer_id, quantity: 1 }] }),
    ),
});

export const updateBookingCheckout = defineOperation({
  name: 'update_booking_checkout',
  title: 'Edit an unpaid booking',
  description:
    'Changes an unpaid checkout and gives a new quote_id. A list replaces the old one; clear empties it. For a paid order, use quote_change. Show the buyer the new total and payment_url.',
  input: z.strictObject({ checkout_session_id: id, ...details.shape, clear: clearedFields }).superRefine(checkCompany),
  abridged: z.strictObject({
    checkout_session_id: id,
    ...details.shape,
    passengers: z.array(z.looseObject({})).optional().describe('As in create_booking_checkout.'),
    addons: z.array(z.looseObject({})).optional().describe('Likewise.'),
    clear: clearedFields,
  }),
  output: checkoutBody,
  offeredBy: sellsTravel,
  run: (services, call, input) =>
    asCheckout(services, updateSession(services, call, input.checkout_session_id, toUpdate(input))),
});

export const selectSeats = defineOperation({
  name: 'select_seats',
  title: 'Choose seats',
  description:
    'Holds seats from get_available_seats until the checkout ends, all or none, and gives a new quote_id. Seats are optional; null gives one up. Show the buyer the new total and payment_url.',
  input: z.strictObject({ checkout_session_id: id, seats, idempotency_key: idempotencyKey }),
  output: checkoutBody,
  offeredBy: flightsWith('seats'),
  run: (services, call, input) =>
    asCheckout(
      services,
      updateSession(services, call, input.checkout_session_id, { wishes: { seats: toSeats(input.seats) } }),
    ),
});

export const completeBooking = defineOperation({
  name: 'complete_booking',
  title: 'Pay for a booking',
  description:
    "Charges the checkout's latest quote, once, however often it is called. Call it only when the buyer has agreed to that total. Without a token it charges nothing: show the buyer payment_url. It is booked only when the answer has an order.",
  input: z.strictObject({ quote_id: id, payment_token: paymentToken, idempotency_key: idempotencyKey }),
  output: checkoutBody,
  offeredBy: sellsTravel,
  run: (services, call, { quote_id: quoteId, payment_token: token }) =>
    asCheckout(services, commitQuote(services, call, { quoteId, token })),
  shortfall: shortfallOf,
});

export const checkPaymentStatus = defineOperation({
  name: 'check_payment_status',
  title: 'Check a payment',
  description:
    'Reads a checkout as it stands, with its latest quote_id. Call it once the buyer has been to payment_url. It is paid only when status is completed and there is an order.',
  input: z.strictObject({ checkout_session_id: id }),
  output: checkoutBody,
  run: (services, call, input) => asCheckout(services, readSession(services, call, input.checkout_session_id)),
});
