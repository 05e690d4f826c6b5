import type { CreateOfferRequestPassenger, Offer as WireOffer } from '@duffel/api/types';
import { z } from 'zod';
import { answered } from '../../../platform/calling.ts';
import { SECOND_MS } from '../../../platform/time.ts';
import type { FlightRequest, SuppliedOffer } from '../../flights.ts';
import type { Reply } from '../../port.ts';
import { count, currencyCode, type FieldsOf, instant, minorOf, readable } from '../amounts.ts';
import { type DuffelApi, declined } from '../api.ts';
import { reasonFor } from '../reasons.ts';
import { bag } from './bags.ts';
import { legsOf, rules, slice } from './slices.ts';

/** A busy route has thousands, of some 10 kB each. */
const CHEAPEST_OFFERS = 100;
/** Of a search's time, what is kept for reading its offers. */
const READING_MS = 2 * SECOND_MS;
/** A search does not know an infant's age. Pricing puts it right. */
const INFANT_AGE = 1;

const offer = z
  .object({
    id: z.string().regex(/^\w{1,120}$/),
    expires_at: instant,
    total_amount: z.string(),
    tax_amount: z.string().nullish(),
    total_currency: currencyCode,
    slices: z.array(slice).min(1),
    conditions: rules,
    passengers: z.array(z.object({ id: z.string(), type: z.string().nullish(), age: count.nullish() })),
    passenger_identity_documents_required: z.boolean(),
    payment_requirements: z.object({
      requires_instant_payment: z.boolean(),
      price_guarantee_expires_at: instant.nullish(),
    }),
    available_services: readable(bag).catch([]),
  } satisfies FieldsOf<WireOffer>)
  .transform((wire, context) => ({
    ...wire,
    currency: wire.total_currency,
    totalMinor: minorOf(wire.total_amount, wire.total_currency, context),
    taxMinor: minorOf(wire.tax_amount ?? '0', wire.total_currency, context),
  }));

export type Offer = z.output<typeof offer>;

export const suppliedOffer = (of: Offer): SuppliedOffer => ({
  handle: of.id,
  currency: of.currency,
  totalMinor: of.totalMinor,
  taxMinor: of.taxMinor,
  legs: legsOf(of),
  expiresAtMs: of.expires_at,
  needsPassports: of.passenger_identity_documents_required,
});

/** An adult has no age. */
type Ages = readonly (number | undefined)[];

export const agesOf = ({ adults, childAges, infants }: FlightRequest['party']): Ages => [
  ...Array(adults).fill(undefined),
  ...childAges,
  ...Array(infants).fill(INFANT_AGE),
];

export async function findOffers(
  api: DuffelApi,
  { legs, cabin, maxStops }: Omit<FlightRequest, 'party'>,
  ages: Ages,
  timeoutMs: number,
): Promise<Reply<Offer[]>> {
  const deadlineMs = Date.now() + timeoutMs;
  const airlinesMs = Math.min(Math.max(Math.floor(timeoutMs) - READING_MS, 2 * SECOND_MS), 60 * SECOND_MS);
  const data = {
    slices: legs.map(({ origin, destination, day }) => ({ origin, destination, departure_date: day })),
    passengers: ages.map((age): CreateOfferRequestPassenger => (age === undefined ? { type: 'adult' } : { age })),
    cabin_class: cabin,
    max_connections: maxStops === undefined ? undefined : Math.min(maxStops, 2),
  };
  const query = { return_offers: 'false', supplier_timeout: String(airlinesMs) };
  const request = await api.ask(
    { method: 'POST', path: '/air/offer_requests', query, data, timeoutMs },
    z.object({ id: z.string() }),
  );
  if (request.status !== 'answered') return request;
  return api.ask(
    {
      method: 'GET',
      path: '/air/offers',
      query: { offer_request_id: request.reply.id, sort: 'total_amount', limit: String(CHEAPEST_OFFERS) },
      timeoutMs: Math.max(deadlineMs - Date.now(), 1),
    },
    readable(offer),
  );
}

/** At today's price, with its bags. Duffel may still show an offer that has expired. */
export async function readOffer(api: DuffelApi, id: string): Promise<Reply<Offer>> {
  const read = await api.get(`/air/offers/${encodeURIComponent(id)}`, offer, { return_available_services: 'true' });
  if (read.status !== 'answered') return read;
  return read.reply.expires_at > api.nowMs() ? answered(read.reply) : declined(reasonFor('offer_expired'));
}
