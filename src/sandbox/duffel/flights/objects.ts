import type { Offer, OfferSlice, Order, OrderSlice, Airport as WireAirport } from '@duffel/api/types';
import { DAY_MS, isoTime } from '../../../platform/time.ts';
import type { Airport } from '../../../verticals/places/airports.ts';
import { localIso } from '../../../verticals/places/local-time.ts';
import type { Account } from '../account.ts';
import { amountsOf, conditionsOf, type Trip } from './fares.ts';
import type { Booking, Offered } from './ledger.ts';
import type { Quirk } from './quirks.ts';
import type { Flight } from './timetable.ts';

const airportOf = ({ code, name, city, country, timeZone, latitude, longitude }: Airport): WireAirport => ({
  type: 'airport',
  id: `arp_${code.toLowerCase()}`,
  iata_code: code,
  icao_code: '',
  name,
  city: null,
  city_name: city,
  iata_city_code: null,
  iata_country_code: country,
  time_zone: timeZone,
  latitude,
  longitude,
});

const durationOf = (fromMs: number, toMs: number): string =>
  Temporal.Duration.from({ milliseconds: toMs - fromMs })
    .round({ largestUnit: 'day' })
    .toString();

export const segmentIdOf = (sliceId: string, index: number): string => `${sliceId.replace('sli_', 'seg_')}${index}`;

function segmentOf(flight: Flight, id: string, { passengers, brand, cabin }: Trip, quirk?: Quirk) {
  const { origin, destination, departsAtMs, arrivesAtMs } = flight;
  const number = String(flight.number).padStart(4, '0');
  const baggages = [
    { type: 'checked' as const, quantity: brand.checkedBags },
    { type: 'carry_on' as const, quantity: 1 },
  ];
  return {
    id,
    origin: airportOf(origin),
    destination: airportOf(destination),
    origin_terminal: '1',
    destination_terminal: '1',
    // Local, with no offset.
    departing_at: localIso(origin.timeZone, departsAtMs).slice(0, 19),
    arriving_at: localIso(destination.timeZone, arrivesAtMs).slice(0, 19),
    duration: durationOf(departsAtMs, arrivesAtMs),
    distance: flight.km.toFixed(1),
    aircraft: { id: 'arc_320', iata_code: '320', name: 'Airbus A320' },
    marketing_carrier: flight.carrier,
    marketing_carrier_flight_number: number,
    operating_carrier: flight.operator,
    operating_carrier_flight_number: number,
    stops: [],
    passengers: passengers.map(({ id: passenger_id, type }) => ({
      passenger_id,
      baggages: quirk === 'no_allowances' || type === 'infant_without_seat' ? [] : baggages,
      cabin_class: cabin,
      cabin_class_marketing_name: brand.name,
      fare_basis_code: `Y${brand.name.toUpperCase()}`,
      cabin: null,
    })),
  };
}

export function slicesOf(account: Account, trip: Trip, quirk?: Quirk): (OfferSlice & OrderSlice)[] {
  const unknown = { advance_seat_selection: null, priority_boarding: null, priority_check_in: null };
  return trip.slices.map(({ id, routing }) => {
    const [first, last] = [routing[0], routing.at(-1) as Flight];
    return {
      id,
      origin: airportOf(first.origin),
      origin_type: 'airport',
      destination: airportOf(last.destination),
      destination_type: 'airport',
      duration: durationOf(first.departsAtMs, last.arrivesAtMs),
      fare_brand_name: trip.brand.name,
      ngs_shelf: null,
      comparison_key: routing.map(({ number }) => number).join(),
      conditions: { ...conditionsOf(account, trip), refund_before_departure: null, ...unknown },
      segments: routing.map((flight, index) => segmentOf(flight, segmentIdOf(id, index), trip, quirk)),
    };
  });
}

const flightsOf = ({ slices }: Trip): Flight[] => slices.flatMap(({ routing }) => routing);

export const firstOf = (trip: Trip): Flight => flightsOf(trip)[0] as Flight;

export const needsPassports = (trip: Trip): boolean =>
  flightsOf(trip).some(({ origin, destination }) => origin.country !== destination.country);

/** The price is kept for less long than the places. Close to departure, nothing is. */
export function holdOf(offer: Offered): Booking['held'] {
  const payByMs = offer.createdAtMs + 3 * DAY_MS;
  const holdable =
    offer.search.quirk === 'all_holdable' || (offer.brand.holdable && payByMs < firstOf(offer).departsAtMs);
  return holdable ? { payByMs, guaranteedUntilMs: offer.createdAtMs + 2 * DAY_MS } : undefined;
}

export function offerOf(account: Account, offer: Offered): Omit<Offer, 'available_services'> {
  const held = holdOf(offer);
  return {
    id: offer.id,
    live_mode: false,
    created_at: isoTime(offer.createdAtMs),
    updated_at: isoTime(offer.createdAtMs),
    expires_at: isoTime(offer.expiresAtMs),
    ...amountsOf(account, offer, offer.fareMinor),
    owner: firstOf(offer).carrier,
    passengers: offer.passengers,
    slices: slicesOf(account, offer, offer.search.quirk),
    conditions: conditionsOf(account, offer),
    payment_requirements: {
      requires_instant_payment: !held,
      payment_required_by: held ? isoTime(held.payByMs) : null,
      price_guarantee_expires_at: held ? isoTime(held.guaranteedUntilMs) : null,
    },
    passenger_identity_documents_required: needsPassports(offer),
    supported_passenger_identity_document_types: ['passport'],
    supported_loyalty_programmes: [],
    private_fares: [],
    partial: false,
    total_emissions_kg: String(Math.round(firstOf(offer).km / 10)),
  };
}

/** False for a hold that has lapsed, as for one that has been paid. */
export const awaitsPayment = (account: Account, { held, paidAt, cancelledAt }: Booking): boolean =>
  !paidAt && !cancelledAt && account.nowMs() < (held?.payByMs ?? 0);

export function actionsOn(account: Account, booking: Booking): Order['available_actions'] {
  if (booking.cancelledAt || firstOf(booking).departsAtMs < account.nowMs()) return [];
  if (!booking.paidAt) return awaitsPayment(account, booking) ? ['cancel'] : [];
  const changeable = booking.brand.changeCents !== undefined || booking.airlineChanges.length > 0;
  return changeable ? ['cancel', 'change', 'update'] : ['cancel', 'update'];
}

export function orderOf(account: Account, booking: Booking): Order & { offer_id: string } {
  const { held } = booking;
  const amounts = amountsOf(account, booking, booking.totalMinor);
  return {
    id: booking.id,
    offer_id: booking.offerId,
    live_mode: false,
    content: 'managed',
    booking_reference: booking.reference,
    created_at: booking.createdAt,
    synced_at: account.timeIn(),
    cancelled_at: booking.cancelledAt ?? null,
    ...amounts,
    tax_amount: amounts.tax_amount ?? undefined,
    owner: firstOf(booking).carrier,
    passengers: booking.people,
    slices: slicesOf(account, booking, booking.quirk),
    services: booking.services,
    documents: booking.documents,
    conditions: conditionsOf(account, booking),
    metadata: booking.metadata,
    airline_initiated_changes: booking.airlineChanges,
    available_actions: actionsOn(account, booking),
    payment_status: {
      awaiting_payment: awaitsPayment(account, booking),
      paid_at: booking.paidAt ?? null,
      payment_required_by: held && isoTime(held.payByMs),
      price_guarantee_expires_at: held && isoTime(held.guaranteedUntilMs),
    },
  };
}
