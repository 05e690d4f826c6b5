import type { CreateOrderChangeParameters, CreateOrderChangeRequest, OrderChange } from '@duffel/api/types';
import { z } from 'zod';
import type { ChangeRequest } from '../../../core/booking.ts';
import { afterWrite, answered } from '../../../platform/calling.ts';
import { legIdAt } from '../../../verticals/flights/booking/booking.ts';
import type { Rework } from '../../flights.ts';
import type { BookingOutcome, Reply } from '../../port.ts';
import { currencyCode, type FieldsOf, instant, minorOf, paymentOf, readable } from '../amounts.ts';
import { type DuffelApi, declined, lookedUp } from '../api.ts';
import { refundOf, stands } from './cancellations.ts';
import { order, readOrder, receiptOf, unseen, type WholeOrder } from './orders.ts';
import { cabinOf, dayOf, flightsOf, inOrder, legsOf, routeOf, type Slice, slice } from './slices.ts';
import type { FlightTerms, OrderTerms, QuoteTerms } from './terms.ts';

const PATH = '/air/order_changes';
const MAX_NAMED_FLIGHTS = 8;

/** An offer of a change reads the same as the change that is made from it. */
const change = z
  .object({
    id: z.string(),
    expires_at: instant.nullish(),
    confirmed_at: z.string().nullish(),
    change_total_amount: z.string(),
    change_total_currency: currencyCode,
    penalty_total_amount: z.string().nullish(),
    penalty_total_currency: currencyCode.nullish(),
    refund_to: z.string().nullish(),
    slices: z.object({ add: z.array(slice) }),
  } satisfies FieldsOf<OrderChange>)
  .transform(({ change_total_currency: currency, penalty_total_amount: penalty, ...wire }, context) => ({
    ...wire,
    currency,
    amountMinor: minorOf(wire.change_total_amount, currency, context),
    feeMinor: penalty && wire.penalty_total_currency === currency ? minorOf(penalty, currency, context) : undefined,
  }));

type Change = z.output<typeof change>;

interface Move {
  old: Slice;
  day: string;
  flightNumbers?: string[];
}

const numbersOf = (slices: readonly Slice[]): string =>
  flightsOf(slices)
    .map(({ number }) => number)
    .join('+');

function suits({ old, day, flightNumbers }: Move, added: Slice): boolean {
  const { origin, destination } = routeOf(old);
  const route = routeOf(added);
  if (route.origin !== origin || route.destination !== destination || route.day !== day) return false;
  if (flightNumbers) return numbersOf([added]) === flightNumbers.join('+');
  return day !== dayOf(old) || numbersOf([added]) !== numbersOf([old]);
}

const makes = ({ slices: { add } }: Change, moves: readonly Move[]): boolean =>
  add.length === moves.length && moves.every((move) => add.some((added) => suits(move, added)));

/** The cheapest of the airline's offers that suits every move, as a change that waits to be confirmed. */
async function newQuote(api: DuffelApi, orderId: string, moves: readonly Move[]): Promise<Reply<Change>> {
  const add = moves.map(({ old, day }) => {
    const { origin, destination } = routeOf(old);
    return { origin, destination, departure_date: day, cabin_class: cabinOf(old) };
  });
  const remove = moves.map(({ old }) => ({ slice_id: old.id }));
  const data: CreateOrderChangeRequest = { order_id: orderId, slices: { add, remove } };
  const request = await api.ask(
    { method: 'POST', path: '/air/order_change_requests', data },
    z.object({ order_change_offers: readable(change) }),
  );
  if (request.status !== 'answered') return request;

  const offers = request.reply.order_change_offers.toSorted((a, b) => a.amountMinor - b.amountMinor);
  const cheapest = offers.find((offer) => makes(offer, moves));
  if (!cheapest) {
    const others = [...new Set(offers.map(({ slices }) => numbersOf(slices.add)))].slice(0, MAX_NAMED_FLIGHTS);
    return declined(
      `The airline offers no such change. ${others.length > 0 ? `It offers ${others.join(', ')}.` : 'Try another date.'}`,
    );
  }
  const selected: CreateOrderChangeParameters = { selected_order_change_offer: cheapest.id };
  return api.ask({ method: 'POST', path: PATH, data: selected }, change);
}

async function quoteFor(
  api: DuffelApi,
  orderId: string,
  moves: readonly Move[],
  earlierId?: string,
): Promise<Reply<Change>> {
  if (!earlierId) return newQuote(api, orderId, moves);
  const earlier = await api.get(`${PATH}/${earlierId}`, change);
  if (earlier.status === 'not_sent' || earlier.status === 'unknown') return earlier;
  const usable = earlier.status === 'answered' && stands(api, earlier.reply) && makes(earlier.reply, moves);
  return usable ? earlier : newQuote(api, orderId, moves);
}

export async function quoteChange(
  api: DuffelApi,
  booked: WholeOrder,
  of: OrderTerms,
  legs: NonNullable<ChangeRequest['legs']>,
  earlierId?: string,
): Promise<Reply<Rework<FlightTerms>>> {
  const moves: Move[] = [];
  for (const { legId, date, flightNumbers } of legs) {
    const old = inOrder(booked.slices).find((_, index) => legIdAt(index) === legId);
    if (!old) return declined(`This booking has no leg ${legId}.`);
    moves.push({ old, day: date ?? dayOf(old), flightNumbers });
  }
  const quote = await quoteFor(api, booked.id, moves, earlierId);
  if (quote.status !== 'answered') return quote;

  const { id: quoteId, amountMinor, currency, feeMinor, refund_to, expires_at, slices } = quote.reply;
  const { moneyMinor, notes } = refundOf({ amountMinor: Math.max(-amountMinor, 0), currency }, refund_to);
  const kept = booked.slices.filter((each) => !moves.some(({ old }) => old === each));
  return answered({
    terms: { ...of, kind: 'change', quoteId, amountMinor, currency },
    untilMs: expires_at ?? undefined,
    currency,
    balanceMinor: Math.max(amountMinor, 0) - moneyMinor,
    feeMinor,
    legs: legsOf({ ...booked, slices: [...kept, ...slices.add] }),
    notes,
  });
}

const progress = z.object({ confirmed_at: z.string().nullish(), expires_at: instant.nullish() });

/** A change reissues the tickets, which only the order shows. */
async function outcomeOf(
  api: DuffelApi,
  quote: z.output<typeof progress>,
  terms: QuoteTerms,
): Promise<BookingOutcome<FlightTerms>> {
  if (!quote.confirmed_at) return unseen(api, 'change', quote.expires_at);
  const read = await readOrder(api, terms.orderId, order);
  return read.status === 'answered' ? receiptOf(read.reply, terms.passengerIds) : afterWrite(read);
}

export async function confirmChange(api: DuffelApi, terms: QuoteTerms): Promise<BookingOutcome<FlightTerms>> {
  const payment = terms.amountMinor > 0 ? paymentOf(terms.amountMinor, terms.currency) : undefined;
  const confirmed = await api.commit(`${PATH}/${terms.quoteId}/actions/confirm`, { payment }, progress);
  return confirmed.status === 'answered' ? outcomeOf(api, confirmed.reply, terms) : confirmed;
}

export async function findChange(api: DuffelApi, terms: QuoteTerms): Promise<BookingOutcome<FlightTerms>> {
  const read = lookedUp(await api.get(`${PATH}/${terms.quoteId}`, progress));
  return read.status === 'answered' ? outcomeOf(api, read.reply, terms) : read;
}
