import { z } from 'zod';
import type { Turn } from '../../checkout/perform.ts';
import { CABINS } from '../../core/booking.ts';
import { Refusal } from '../../core/refusal.ts';
import { MAX_STOPS } from '../../verticals/flights/connections.ts';
import { MAX_LEGS } from '../../verticals/flights/offer-terms.ts';
import { checkOffer } from '../../verticals/flights/search/checking.ts';
import { REASONS } from '../../verticals/flights/search/explaining.ts';
import { type FlightQuery, MAX_SEATS, partyOf, SORTS, type WantedLeg } from '../../verticals/flights/search/query.ts';
import { checkSuppliedOffer } from '../../verticals/supplied-flights/browsing.ts';
import { suppliedOffers } from '../../verticals/supplied-flights/offering.ts';
import { flightFinder } from '../../verticals/supplied-flights/searching.ts';
import { flightsWith } from '../../verticals/supplied-flights/selling.ts';
import type { Services } from '../door.ts';
import { amount, amountFields, day, id, offsetCursor } from './fields.ts';
import { legendFields, offerBody, renderLegend, renderOffer } from './flight-offer-view.ts';
import { type Screened, screenFlights } from './flight-screening.ts';
import { defineOperation, reading } from './operation.ts';
import { markOf, screeningFields } from './screening.ts';
import { renderUnavailable, unavailableFields } from './supply-view.ts';

const DEFAULT_LIMIT = 5;
/** What the answer to a search without a `limit` may weigh. A model reads every byte. */
const DEFAULT_BYTES = 5950;

const place = z.string().trim().min(1).max(100);
const clock = z
  .string()
  .regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'must be a local time, as HH:MM')
  .optional();

const leg = z.strictObject({
  origin: place.describe('An airport or metro code, or a city.'),
  destination: place,
  departure_date: day,
  departs_after: clock.describe('Local, as HH:MM.'),
  departs_before: clock,
});

const common = z.strictObject({
  adults: z.int().min(1).max(MAX_SEATS).default(1),
  child_ages: z.array(z.int().min(0).max(17)).max(MAX_SEATS).optional().describe('On the day of travel.'),
  infants: z.int().min(0).max(MAX_SEATS).default(0).describe('Under two, on a lap.'),
  cabin: z.enum(CABINS).default('economy'),
  max_total: z.int().min(0).optional().describe('Minor units, for the whole party, with tax.'),
  max_stops: z.int().min(0).max(MAX_STOPS).optional(),
  carriers: z.array(z.string().length(2, 'must be a two-character code').toUpperCase()).min(1).max(20).optional(),
  fare_family: z.string().max(40).toLowerCase().optional(),
  refundable_only: z.boolean().optional(),
  checked_bag: z.boolean().optional().describe('Only fares that include one.'),
  ...screeningFields,
  sort: z.enum(SORTS).default('best'),
  limit: z.int().min(1).max(50).optional().describe(`The default is up to ${DEFAULT_LIMIT}.`),
  cursor: offsetCursor,
});

const results = z.object({
  offers: z.array(offerBody),
  ...legendFields,
  next_cursor: z.string().nullable(),
  reason: z.enum(REASONS).optional(),
  message: z.string().optional().describe('Why nothing was found, and what to try.'),
  nearby_dates: z.array(z.string()).optional(),
  ...unavailableFields,
});

const toLeg = (given: z.output<typeof leg>, at = ''): WantedLeg => ({
  origin: given.origin,
  destination: given.destination,
  day: given.departure_date,
  after: given.departs_after,
  before: given.departs_before,
  fields: { origin: `${at}origin`, destination: `${at}destination`, day: `${at}departure_date` },
});

const toQuery = (legs: WantedLeg[], given: z.output<typeof common>): FlightQuery => ({
  legs,
  party: partyOf(given.adults, given.child_ages ?? [], given.infants),
  cabin: given.cabin,
  filters: {
    maxStops: given.max_stops,
    carriers: given.carriers,
    familyId: given.fare_family,
    refundableOnly: given.refundable_only,
    checkedBag: given.checked_bag,
  },
  maxTotalMinor: given.max_total,
  sort: given.sort,
});

const renderFindings = ({ offers, explanation }: Screened, currency: string): z.input<typeof results> => ({
  offers: offers.map((offer) => ({ ...renderOffer(offer, currency), ...markOf(offer.verdict) })),
  ...renderLegend(offers, currency),
  next_cursor: offers.at(-1)?.next?.toString() ?? null,
  reason: explanation?.reason,
  message: explanation?.message,
  nearby_dates: explanation?.nearbyDays,
});

async function search(services: Services, turn: Turn, legs: WantedLeg[], given: z.output<typeof common>) {
  const page = { skip: Number(given.cursor ?? 0), limit: given.limit ?? DEFAULT_LIMIT };
  const query = toQuery(legs, given);
  const finder = await flightFinder(services, turn, query, { id: turn.caller.key.id, paging: page.skip > 0 });
  const findings = await screenFlights(services, turn, finder, query, page, given);
  for (;;) {
    const body = {
      ...renderFindings(findings, turn.shop.priceList.currency),
      ...renderUnavailable(finder.unavailable),
    };
    if (given.limit || body.offers.length <= 2 || Buffer.byteLength(JSON.stringify(body)) <= DEFAULT_BYTES) return body;
    findings.offers.pop();
  }
}

export const searchFlights = defineOperation({
  name: 'search_flights',
  title: 'Search flights',
  description:
    "Finds one-way or round-trip flights, each in its cheapest fare. If a place is in doubt, call resolve_place first. An offer's total covers the whole party, with tax. check_flight_availability gives its other fares. To book, pass offer_id to create_booking_checkout.",
  input: leg.extend({
    return_date: day.optional(),
    return_departs_after: clock,
    return_departs_before: clock,
    ...common.shape,
  }),
  output: results,
  offeredBy: flightsWith('search'),
  run: reading((services, turn, given) => {
    const { origin, destination, return_date, return_departs_after: after, return_departs_before: before } = given;
    if (!return_date && (after ?? before)) {
      throw new Refusal('invalid', 'missing', 'A time for the return needs return_date.', 'return_date');
    }
    const fields = { origin: 'destination', destination: 'origin', day: 'return_date' };
    const back = return_date
      ? [{ origin: destination, destination: origin, day: return_date, after, before, fields }]
      : [];
    return search(services, turn, [toLeg(given), ...back], given);
  }),
});

export const searchMultiCityFlights = defineOperation({
  name: 'search_multi_city_flights',
  title: 'Search multi-city flights',
  description: 'As search_flights, for several legs in the order that they are flown. Each offer covers all of them.',
  input: z.strictObject({ legs: z.array(leg).min(1).max(MAX_LEGS), ...common.shape }),
  abridged: z
    .looseObject({ legs: z.array(leg), ...common.pick({ adults: true, child_ages: true, infants: true }).shape })
    .describe("Also search_flights's cabin, filters, sort, limit and cursor."),
  output: results,
  offeredBy: flightsWith('search'),
  run: reading((services, turn, given) => {
    const legs = given.legs.map((each, index) => toLeg(each, `legs[${index}].`));
    return search(services, turn, legs, given);
  }),
});

export const checkFlightAvailability = defineOperation({
  name: 'check_flight_availability',
  title: 'Check a flight offer',
  description:
    'Says whether an offer can still be bought and for how much, and renews one that has expired. Also gives the same flights in other fares and cabins, each with an offer_id of its own.',
  input: z.strictObject({ offer_id: id }),
  output: z.object({
    available: z.boolean(),
    price_changed: z.boolean(),
    offer: offerBody.optional().describe('Use its offer_id from now on.'),
    message: z.string().optional(),
    other_fares: z.array(
      z.object({ offer_id: z.string(), fare_families: z.array(z.string()), ...amountFields('total') }),
    ),
    ...legendFields,
  }),
  offeredBy: flightsWith('search'),
  run: reading(async (services, turn, { offer_id }) => {
    const check = suppliedOffers(services).recognises(offer_id) ? checkSuppliedOffer : checkOffer;
    const { offer, wasMinor, obstacle, others } = await check(services, turn, offer_id);
    const { currency } = offer?.supplied ?? turn.shop.priceList;
    return {
      available: offer !== undefined && !offer.supplied?.notBookable,
      price_changed: offer !== undefined && offer.totalMinor !== wasMinor,
      offer: offer && renderOffer(offer, currency),
      message: obstacle && `${obstacle}. ${others.length > 0 ? 'Choose from other_fares, or search' : 'Search'} again.`,
      other_fares: others.map((other) => ({
        offer_id: other.id,
        fare_families: other.legs.map(({ family }) => family.id),
        ...amount('total', other.totalMinor, currency),
      })),
      ...renderLegend(offer ? [offer, ...others] : others, currency),
    };
  }),
});
