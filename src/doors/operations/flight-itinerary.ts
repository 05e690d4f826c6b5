import { z } from 'zod';
import { MINUTE_MS } from '../../platform/time.ts';
import { addonIdOn } from '../../verticals/flights/booking/addons.ts';
import {
  finalOf,
  firstOf,
  type Itinerary,
  type ItineraryLeg,
  isDisrupted,
} from '../../verticals/flights/booking/booking.ts';
import { baggageOf, rulesOf } from '../../verticals/flights/booking/conditions.ts';
import { lapsOn } from '../../verticals/flights/booking/party.ts';
import type { Hop } from '../../verticals/flights/model.ts';

const byPassenger = z.record(z.string(), z.string()).optional();

const segmentBody = z.object({
  segment_id: z.string(),
  flight_number: z.string(),
  origin: z.string(),
  destination: z.string(),
  departs_at: z.string(),
  arrives_at: z.string(),
  duration_minutes: z.number(),
  aircraft: z.string().optional(),
  operated_by: z.string().optional(),
  canceled: z.boolean().optional(),
  seats: byPassenger,
});

export const legBody = z.object({
  leg_id: z.string(),
  origin: z.string(),
  destination: z.string(),
  status: z.enum(['canceled', 'disrupted']).optional(),
  carrier: z.string().optional(),
  cabin: z.string().optional(),
  fare: z.string().optional(),
  baggage: z.string().optional(),
  includes: z.array(z.string()).optional(),
  refundable: z.boolean().nullish().describe('Null is unknown.'),
  rules: z.string().optional(),
  segments: z.array(segmentBody),
  passenger_ids: z.array(z.string()).optional(),
  on_lap_of: byPassenger,
  addons: z.array(z.object({ addon_id: z.string(), name: z.string(), passenger_ids: z.array(z.string()) })).optional(),
});

/** A model reads these, so what is empty is left out. */
const unlessEmpty = <T extends object>(value: T): T | undefined => (Object.keys(value).length > 0 ? value : undefined);

function renderSegment(segment: Hop, { coupons }: ItineraryLeg): z.input<typeof segmentBody> {
  const seats = coupons.flatMap(({ travellerId, seats: { [segment.id]: seat } }) =>
    seat && !seat.lost ? [[travellerId, seat.id]] : [],
  );
  return {
    segment_id: segment.id,
    flight_number: segment.number,
    origin: segment.origin.code,
    destination: segment.destination.code,
    departs_at: segment.departsAt,
    arrives_at: segment.arrivesAt,
    duration_minutes: (segment.arrivesAtMs - segment.departsAtMs) / MINUTE_MS,
    aircraft: segment.aircraftName,
    operated_by: segment.operatedBy,
    canceled: segment.status === 'canceled' || undefined,
    seats: unlessEmpty(Object.fromEntries(seats)),
  };
}

function renderAddons({ supplierId }: Itinerary, leg: ItineraryLeg) {
  const names = new Map(leg.coupons.flatMap(({ addons }) => addons.map(({ id, name }) => [id, name])));
  return Array.from(names, ([id, name]) => ({
    addon_id: supplierId ? id : addonIdOn(id, leg),
    name,
    passenger_ids: leg.coupons.flatMap(({ travellerId, addons }) =>
      addons.some((each) => each.id === id) ? travellerId : [],
    ),
  }));
}

function renderLeg(booking: Itinerary, leg: ItineraryLeg): z.input<typeof legBody> {
  const { family } = leg;
  const route = { leg_id: leg.id, origin: firstOf(leg).origin.code, destination: finalOf(leg).destination.code };
  if (leg.coupons.length === 0) return { ...route, status: 'canceled', segments: [] };
  const laps = [...lapsOn(booking, leg)].filter(([, adult]) => adult);
  return {
    ...route,
    status: isDisrupted(leg) ? 'disrupted' : undefined,
    carrier: firstOf(leg).carrier.name,
    cabin: family.cabin,
    fare: family.name,
    baggage: baggageOf(family),
    includes: unlessEmpty(leg.included),
    refundable: family.rules.refundable ?? null,
    rules: rulesOf(family, booking.currency),
    segments: leg.flights.map((segment) => renderSegment(segment, leg)),
    passenger_ids: leg.coupons.map(({ travellerId }) => travellerId),
    on_lap_of: unlessEmpty(Object.fromEntries(laps) as Record<string, string>),
    addons: unlessEmpty(renderAddons(booking, leg)),
  };
}

export const renderFlights = (booking: Itinerary) => ({ legs: booking.legs.map((leg) => renderLeg(booking, leg)) });
