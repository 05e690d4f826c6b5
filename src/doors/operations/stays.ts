import { z } from 'zod';
import type { Turn } from '../../checkout/perform.ts';
import { examinerFor } from '../../checkout/policy/checking.ts';
import { complain } from '../../shops/fields.ts';
import { daysBetween } from '../../verticals/stays/calendar.ts';
import { STAYS } from '../../verticals/stays/inventory.ts';
import { DEFAULT_RADIUS_KM } from '../../verticals/stays/nearby.ts';
import { MAX_ROOMS, SORTS, type StayQuery } from '../../verticals/stays/query.ts';
import { findStays, sellsStays } from '../../verticals/stays/search.ts';
import { isForeign } from '../../verticals/supply.ts';
import type { Services } from '../door.ts';
import { day, id, MAX_PARTY, offsetCursor } from './fields.ts';
import { defineOperation, reading } from './operation.ts';
import {
  isFruitless,
  markOf,
  NONE_PASSES,
  type Page,
  passes,
  screeningFields,
  screens,
  WHOLE_SEARCH,
} from './screening.ts';
import { renderStayOffer, stayOfferBody } from './stay-view.ts';
import { renderUnavailable, unavailableFields } from './supply-view.ts';

const input = z
  .strictObject({
    place: z.string().trim().min(1).max(200).optional().describe('A city, an airport code, an area or a hotel.'),
    latitude: z.number().min(-90).max(90).optional().describe('With longitude, in place of place.'),
    longitude: z.number().min(-180).max(180).optional(),
    radius_km: z.number().positive().max(500).optional().describe(`Default ${DEFAULT_RADIUS_KM}.`),
    check_in: day,
    check_out: day,
    rooms: z.int().min(1).max(MAX_ROOMS).default(1),
    adults: z.int().min(1).max(MAX_PARTY).optional().describe('In all. Default: one for each room.'),
    child_ages: z.array(z.int().min(0).max(17)).max(MAX_PARTY).optional(),
    property_id: id.optional().describe("Only this hotel's rooms."),
    refundable_only: z.boolean().optional(),
    min_stars: z.int().min(1).max(5).optional(),
    amenities: z.array(z.string().trim().toLowerCase().max(40)).max(10).optional(),
    max_total: z.int().min(0).optional().describe('Minor units, with tax.'),
    max_nightly: z.int().min(0).optional().describe('Minor units, before tax.'),
    ...screeningFields,
    sort: z.enum(SORTS).default('best'),
    limit: z.int().min(1).max(20).default(5),
    cursor: offsetCursor,
  })
  .superRefine(({ place, latitude, longitude, rooms, adults = rooms }, context) => {
    if (latitude === undefined && longitude !== undefined) complain(context, ['latitude'], 'is needed with longitude');
    if (latitude !== undefined && longitude === undefined) complain(context, ['longitude'], 'is needed with latitude');
    if (!place && latitude === undefined) complain(context, ['place'], 'is needed, or latitude and longitude');
    if (adults < rooms) complain(context, ['adults'], 'must be at least one for each room');
  });

function toQuery({ place = '', latitude, longitude, rooms, ...given }: z.output<typeof input>): StayQuery {
  return {
    where: latitude === undefined || longitude === undefined ? place : { latitude, longitude },
    radiusKm: given.radius_km,
    checkIn: given.check_in,
    checkOut: given.check_out,
    rooms,
    adults: given.adults ?? rooms,
    childAges: given.child_ages ?? [],
    propertyId: given.property_id,
    refundableOnly: given.refundable_only,
    minStars: given.min_stars,
    amenities: given.amenities,
    maxTotalMinor: given.max_total,
    maxNightlyMinor: given.max_nightly,
    sort: given.sort,
  };
}

async function screenStays(services: Services, turn: Turn, given: z.output<typeof input>, page: Page) {
  const examiner = await examinerFor(services, turn);
  const sifts = examiner && screens(given);
  const found = await findStays(services, turn, toQuery(given), sifts ? WHOLE_SEARCH : page);
  // A policy's limits are in the shop's currency, so it cannot judge an offer in another.
  const judged = found.offers.filter(({ currency }) => !isForeign(turn.shop, currency));
  const verdicts = await examiner?.judgeOffers(
    judged.map(({ totalMinor, part }) => ({ vertical: STAYS, totalMinor, parts: [part] })),
  );
  const verdictOf = new Map(judged.map((offer, index) => [offer, verdicts?.[index]]));
  const offers = found.offers.map((offer) => ({ ...offer, verdict: verdictOf.get(offer) }));
  if (isFruitless(offers)) turn.trouble = { stays: toQuery(given) };
  if (!sifts) return { ...found, offers };
  const kept = offers.filter(({ verdict }) => verdict && passes(verdict, given));
  const reason = kept.length === 0 && offers.length > 0 ? NONE_PASSES : found.reason;
  return { ...found, offers: kept.slice(page.skip, page.skip + page.limit), count: kept.length, reason };
}

export const searchStays = defineOperation({
  name: 'search_stays',
  title: 'Search hotels',
  description:
    "Finds hotel rooms. An offer's total covers all its rooms and nights, with tax. Tell the buyer the total, any fees and the cancellation terms, then pass offer_id to create_booking_checkout.",
  input,
  output: z.object({
    offers: z.array(stayOfferBody),
    nights: z.int(),
    next_cursor: z.string().nullable(),
    message: z.string().optional().describe('Why nothing was found or what was left out, and what to try.'),
    ...unavailableFields,
  }),
  offeredBy: sellsStays,
  run: reading(async (services, turn, given) => {
    const [skip, { limit }] = [Number(given.cursor ?? 0), given];
    const { offers, count, reason, unavailable } = await screenStays(services, turn, given, { skip, limit });
    return {
      offers: offers.map((offer) => ({ ...renderStayOffer(turn.shop, offer), ...markOf(offer.verdict) })),
      nights: daysBetween(given.check_in, given.check_out),
      next_cursor: skip + limit < count ? String(skip + limit) : null,
      message: reason,
      ...renderUnavailable(unavailable),
    };
  }),
});
