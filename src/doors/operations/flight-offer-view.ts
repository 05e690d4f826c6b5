import { z } from 'zod';
import { isoTime } from '../../platform/time.ts';
import { legIdAt } from '../../verticals/flights/booking/booking.ts';
import { rulesOf } from '../../verticals/flights/booking/conditions.ts';
import { minutesOf } from '../../verticals/flights/connections.ts';
import type { FareTerms } from '../../verticals/flights/model.ts';
import type { FlightOffer } from '../../verticals/flights/search/offering.ts';
import { amount, amountFields } from './fields.ts';
import { markFields } from './screening.ts';
import { supplyFields } from './supply-view.ts';

const FEW_SEATS = 9;

export const offerBody = z
  .object({
    offer_id: z.string(),
    ...amountFields('total'),
    currency: z.string(),
    expires_at: z.iso.datetime(),
    seats_left: z.int().optional(),
    ...supplyFields,
    ...markFields,
    legs: z.array(z.object({ leg_id: z.string(), fare_family: z.string(), stops: z.int(), duration_minutes: z.int() })),
    segments: z.array(
      z.object({
        segment_id: z.string().describe('The flight number and its date.'),
        leg_id: z.string(),
        origin: z.string(),
        destination: z.string(),
        departs_at: z.string(),
        arrives_at: z.string(),
        duration_minutes: z.int(),
        operated_by: z.string().optional(),
      }),
    ),
  })
  .meta({ id: 'FlightOffer', description: '`total` is for the whole party, with tax. Times are local.' });

export const renderOffer = (offer: FlightOffer, currency: string): z.input<typeof offerBody> => ({
  offer_id: offer.id,
  ...amount('total', offer.totalMinor, offer.supplied?.currency ?? currency),
  currency: offer.supplied?.currency ?? currency,
  expires_at: isoTime(offer.expiresAtMs),
  seats_left: (offer.seatsLeft ?? Infinity) <= FEW_SEATS ? offer.seatsLeft : undefined,
  supplier: offer.supplied?.supplierId,
  not_bookable: offer.supplied?.notBookable,
  legs: offer.legs.map(({ flights, family }, index) => ({
    leg_id: legIdAt(index),
    fare_family: family.id,
    stops: flights.length - 1,
    duration_minutes: minutesOf(flights),
  })),
  segments: offer.legs.flatMap(({ flights }, index) =>
    flights.map((flight) => ({
      segment_id: flight.id,
      leg_id: legIdAt(index),
      origin: flight.origin.code,
      destination: flight.destination.code,
      departs_at: flight.departsAt,
      arrives_at: flight.arrivesAt,
      duration_minutes: minutesOf([flight]),
      operated_by: flight.operatedBy,
    })),
  ),
});

const familyBody = z
  .object({
    name: z.string(),
    cabin: z.string(),
    checked_bags: z.int().nullable(),
    refundable: z.boolean().nullable(),
    cancellation_fee: z.int().optional(),
    cancellation_fee_display: z.string().optional(),
    changeable: z.boolean().nullable(),
    change_fee: z.int().optional(),
    change_fee_display: z.string().optional(),
    rules: z.string().optional().describe("A supplier's, in words, in place of the fees."),
  })
  .describe('Null is unknown.');

function renderFamily(family: FareTerms, currency: string): z.input<typeof familyBody> {
  const { name, cabin, bags, rules, supplied } = family;
  const { refundable = null, changeable = null, cancellationFeeMinor = 0, changeFeeMinor = 0 } = rules;
  return {
    name,
    cabin,
    checked_bags: bags.checked ?? null,
    refundable,
    ...(refundable && !supplied && amount('cancellation_fee', cancellationFeeMinor, currency)),
    changeable,
    ...(changeable && !supplied && amount('change_fee', changeFeeMinor, currency)),
    rules: supplied && rulesOf(family, currency),
  };
}

/** What offers have in common is said once. */
export const legendFields = {
  carriers: z.record(z.string(), z.string()).describe('Names, by the first two characters of a flight number.'),
  fare_families: z.record(z.string(), familyBody).describe('Fees are for each passenger and leg.'),
};

export function renderLegend(offers: readonly FlightOffer[], currency: string) {
  const legs = offers.flatMap((offer) => offer.legs);
  const carriers = legs.flatMap(({ flights }) => flights.map(({ carrier }) => [carrier.code, carrier.name] as const));
  return {
    carriers: Object.fromEntries(carriers),
    fare_families: Object.fromEntries(legs.map(({ family }) => [family.id, renderFamily(family, currency)])),
  };
}
