import { encode } from 'bcbp';
import { fullName, type Traveller } from '../../../core/booking.ts';
import type { Paper } from '../../port.ts';
import type { Cabin, Hop } from '../model.ts';
import {
  type Boarding,
  finalOf,
  firstOf,
  type Itinerary,
  type ItineraryLeg,
  liveLegs,
  routeOf,
  travellerOf,
} from './booking.ts';
import { baggageOf, rulesOf } from './conditions.ts';
import { nameFault, ticketName } from './names.ts';
import { labelOf } from './party.ts';
import { FREE_HOURS, FREE_NAME_HOURS, NOTICE_DAYS } from './rules.ts';
import { displayTime, listed } from './wording.ts';

type Row = Paper['sections'][number]['rows'][number];

const COMPARTMENTS: Record<Cabin, string> = { economy: 'Y', premium_economy: 'W', business: 'J', first: 'F' };
const NOT_CHECKED_IN = '0';
const RECORD_LOCATOR = /^[A-Z\d]{5,7}$/;

export const DGCA_TERMS = `Booked ${NOTICE_DAYS.domestic} days or more before departure (${NOTICE_DAYS.international} for a trip abroad), it can be canceled, or changed for the fare difference alone, within ${FREE_HOURS} hours. Name corrections are free for ${FREE_NAME_HOURS} hours.`;

function flightRow({ number, carrier, origin, destination, departsAt, arrivesAt, status, operatedBy }: Hop): Row {
  const leaves = `${origin.city} (${origin.code}) ${displayTime(departsAt)}`;
  const lands = `${destination.city} (${destination.code}) ${displayTime(arrivesAt)}`;
  const flownBy = operatedBy ? `\nOperated by ${operatedBy}` : '';
  return [`${carrier.name} ${number}`, `${status === 'canceled' ? 'Canceled: ' : ''}${leaves}\nto ${lands}${flownBy}`];
}

function extrasRows(booking: Itinerary, leg: ItineraryLeg, coupon: Boarding): Row[] {
  const seats = leg.flights.flatMap(({ id, number }) => {
    const seat = coupon.seats[id];
    return seat && !seat.lost ? `Seat ${seat.id} on ${number}` : [];
  });
  const extras = [...(coupon.type === 'infant' ? ['On a lap'] : seats), ...coupon.addons.map(({ name }) => name)];
  return [[labelOf(travellerOf(booking, coupon)), extras.join(' · ') || 'Seat given at check-in']];
}

function legSection(booking: Itinerary, leg: ItineraryLeg): Paper['sections'][number] {
  const { family, included } = leg;
  return {
    heading: `${firstOf(leg).origin.city} to ${finalOf(leg).destination.city}`,
    rows: [
      ...leg.flights.map(flightRow),
      ['Fare', [`${family.name}, ${family.cabin.replace('_', ' ')}`, baggageOf(family), ...included].join(' · ')],
      ...leg.coupons.flatMap((coupon) => extrasRows(booking, leg, coupon)),
    ],
  };
}

function travellerRow(traveller: Traveller): Row {
  const { type, ticketNumber, frequentFlyer, passport, requests = [] } = traveller;
  const details = [
    `${ticketName(traveller)} (${type})`,
    ticketNumber && `Ticket ${ticketNumber}`,
    frequentFlyer && `Frequent flyer ${frequentFlyer.carrier} ${frequentFlyer.number}`,
    passport && `Passport ${passport.masked}`,
    ...requests,
  ];
  return [fullName(traveller), details.filter(Boolean).join(' · ')];
}

/** IATA's bar-coded boarding pass data, marked as not checked in, for a kiosk to find the booking by. */
function barcodeOf(booking: Itinerary, leg: ItineraryLeg, coupon: Boarding): Paper['barcodes'][number] {
  const traveller = travellerOf(booking, coupon);
  const legs = leg.flights.map(({ id, number, carrier, origin, destination, departsAt }) => {
    const seat = coupon.seats[id];
    return {
      operatingCarrierPNR: booking.confirmationCode,
      departureAirport: origin.code,
      arrivalAirport: destination.code,
      operatingCarrierDesignator: carrier.code,
      flightNumber: number.slice(carrier.code.length).replace(/\d+/, (digits) => digits.padStart(4, '0')),
      flightDate: new Date(departsAt.slice(0, 10)),
      compartmentCode: COMPARTMENTS[leg.family.cabin],
      seatNumber: coupon.type === 'infant' ? 'INF' : seat?.lost ? undefined : seat?.id.padStart(4, '0'),
      passengerStatus: NOT_CHECKED_IN,
    };
  });
  const text = encode({ data: { passengerName: ticketName(traveller), legs } });
  return { format: 'pdf417', text, caption: `${fullName(traveller)}, ${routeOf(leg)}` };
}

export function eTicketOf(booking: Itinerary): Paper {
  const legs = liveLegs(booking);
  const named = booking.travellers.filter(
    (traveller) => !traveller.canceled && traveller.lastName && !nameFault(traveller),
  );
  const flyable = RECORD_LOCATOR.test(booking.confirmationCode ?? '')
    ? legs.filter(({ disrupted }) => disrupted !== 'broken')
    : [];
  const rules = legs.map((leg) => `${routeOf(leg)}: ${rulesOf(leg.family, booking.currency)}`);
  return {
    kind: 'E-ticket',
    headline: listed((legs.length > 0 ? legs : booking.legs).map(routeOf)),
    sections: [
      ...legs.map((leg) => legSection(booking, leg)),
      ...(named.length > 0 ? [{ heading: 'Passengers', rows: named.map(travellerRow) }] : []),
    ],
    conditions: legs.length > 0 ? ['Times are local.', ...rules, ...(booking.dgca ? [DGCA_TERMS] : [])] : [],
    barcodes: flyable.flatMap((leg) => leg.coupons.map((coupon) => barcodeOf(booking, leg, coupon))),
  };
}
