import { exponentOf, toDecimal } from '../../core/money.ts';
import { isoTime } from '../../platform/time.ts';
import type { Airline } from './airline.ts';
import {
  type Booking,
  type Fares,
  gstOn,
  type Item,
  paidOf,
  type SoldJourney,
  taxOf,
  taxOn,
  totalOf,
} from './booking.ts';
import {
  CARRIER,
  EXIT_ROW,
  type Flight,
  groupOf,
  type Journey,
  keyOf,
  LETTERS,
  PRODUCTS,
  ROWS,
  SEAT_PRICES,
  SSR_PRICES,
} from './timetable.ts';

const BOOKING_STATUS = { draft: 0, held: 1, confirmed: 2, canceled: 4 };
const PAYMENT_STATUS = { new: 0, approved: 3, declined: 4 };
const PLACES: Record<string, string> = { A: 'WINDOW', C: 'AISLE', D: 'AISLE', F: 'WINDOW' };

const major = (amountMinor: number, currency: string): number =>
  Math.sign(amountMinor) * Number(toDecimal(Math.abs(amountMinor), exponentOf(currency)));

const segmentView = ({ key, number, origin, destination, departure, arrival }: Flight) => ({
  segmentKey: key,
  flightReference: `${departure.slice(0, 10).replaceAll('-', '')} ${CARRIER}${number} ${origin}${destination}`,
  identifier: { carrierCode: CARRIER, identifier: number },
  designator: { origin, destination, departure, arrival },
});

const fareView = (productClass: string) => ({
  productClass,
  ruleNumber: PRODUCTS[productClass]?.ruleNumber,
  travelClassCode: 'Y',
});

function passengerFareView({ seatedMinor, infantMinor }: Fares, passengerType: string, currency: string) {
  const fare = passengerType === 'INFT' ? infantMinor : seatedMinor;
  const charge = (code: string | null, amountMinor: number) => ({ code, amount: major(amountMinor, currency) });
  return {
    passengerType,
    fareAmount: major(fare + taxOn(fare), currency),
    discountedFare: major(fare, currency),
    serviceCharges: [charge(null, fare), charge('K3', gstOn(fare)), charge('UDF', taxOn(fare) - gstOn(fare))],
  };
}

/** A fare's key names its price, so it cannot be sold once that has moved. */
export function availabilityView(
  airline: Airline,
  market: string,
  journeys: Journey[],
  types: string[],
  currency: string,
) {
  const faresAvailable: Record<string, object> = {};
  const fareOf = (journey: Journey, product: string) => {
    const fares = airline.faresOf(journey, product, currency);
    const fareAvailabilityKey = keyOf(product, fares.seatedMinor);
    const passengerFares = types.map((type) => passengerFareView(fares, type, currency));
    faresAvailable[fareAvailabilityKey] = { fareAvailabilityKey, fares: [{ ...fareView(product), passengerFares }] };
    return { fareAvailabilityKey, details: [{ availableCount: airline.placesLeft(journey) }] };
  };
  const listed = journeys.map((journey) => ({
    journeyKey: journey.key,
    segments: journey.flights.map(segmentView),
    fares: Object.keys(PRODUCTS).map((product) => fareOf(journey, product)),
  }));
  const trips = [{ journeysAvailableByMarket: { [market]: listed } }];
  return { results: [{ trips }], faresAvailable, currencyCode: currency.toUpperCase() };
}

function journeyView({ passengers, infants, items, currency }: Booking, sold: SoldJourney) {
  const { key, flights, product } = sold;
  const types = new Set([...passengers.map(({ type }) => type), ...(infants > 0 ? ['INFT'] : [])]);
  const passengerFares = [...types].map((type) => passengerFareView(sold, type, currency));
  const onBoard = (flight: Flight, passengerKey: string) => {
    const own = items.filter((item) => item.flightKey === flight.key && item.passengerKey === passengerKey);
    return {
      seats: own.filter(({ seat }) => seat).map((item) => ({ unitKey: item.key, unitDesignator: item.seat })),
      ssrs: own.filter(({ ssrCode }) => ssrCode).map((item) => ({ ssrKey: item.key, ssrCode: item.ssrCode })),
    };
  };
  const segments = flights.map((flight, index) => ({
    ...segmentView(flight),
    fares: [{ ...fareView(product), passengerFares: index === 0 ? passengerFares : [] }],
    passengerSegment: Object.fromEntries(
      passengers.map((passenger) => [passenger.key, onBoard(flight, passenger.key)]),
    ),
  }));
  return { journeyKey: key, segments };
}

export function bookingView(booking: Booking) {
  const amount = (amountMinor: number) => major(amountMinor, booking.currency);
  const flights = booking.journeys.flatMap((journey) => journey.flights).map(segmentView);
  const feeView = ({ flightKey, ssrCode, priceMinor }: Item) => ({
    type: ssrCode ? 6 : 9,
    ssrCode: ssrCode ?? null,
    flightReference: flights.find(({ segmentKey }) => segmentKey === flightKey)?.flightReference,
    serviceCharges: [{ amount: amount(priceMinor) }],
  });
  const passengers = booking.passengers.map(({ key, type, name = null, info = null, infant = null }) => {
    const fees = booking.items.filter(({ passengerKey }) => passengerKey === key).map(feeView);
    return [key, { passengerKey: key, passengerTypeCode: type, name, info, infant, fees }];
  });
  return {
    recordLocator: booking.locator ?? null,
    currencyCode: booking.currency.toUpperCase(),
    info: { status: BOOKING_STATUS[booking.status] },
    hold: booking.status === 'held' ? { expiration: isoTime(booking.holdUntilMs ?? 0) } : null,
    locators: { recordLocators: booking.references },
    breakdown: {
      totalAmount: amount(totalOf(booking)),
      balanceDue: amount(totalOf(booking) - paidOf(booking)),
      journeyTotals: { totalTax: amount(taxOf(booking)) },
    },
    contacts: booking.contact ? { P: booking.contact } : {},
    passengers: Object.fromEntries(passengers),
    journeys: booking.journeys.map((journey) => journeyView(booking, journey)),
    payments: booking.payments.map(({ amountMinor, status }) => ({
      status: PAYMENT_STATUS[status],
      amounts: { amount: amount(amountMinor) },
    })),
  };
}

export function seatMapView(airline: Airline, draft: Booking, { key }: Flight) {
  const taken = airline.takenSeats(key, draft);
  const groupNames = Object.keys(SEAT_PRICES);
  const unitAt = (row: number, letter: string) => ({
    unitKey: keyOf(key, row, letter),
    designator: `${row}${letter}`,
    assignable: true,
    availability: taken.has(`${row}${letter}`) ? 1 : 5,
    group: groupNames.indexOf(groupOf(row)),
    properties: [PLACES[letter], row === EXIT_ROW && 'EXITROW']
      .filter(Boolean)
      .map((code) => ({ code, value: 'True' })),
  });
  const units = Array.from({ length: ROWS }, (_, index) => LETTERS.map((letter) => unitAt(index + 1, letter))).flat();
  const groups = Object.values(SEAT_PRICES).map((paise) => ({
    fees: [{ type: 9, serviceCharges: [{ amount: major(airline.extraPrice(paise, draft), draft.currency) }] }],
  }));
  return {
    segmentKey: key,
    seatMap: { decks: { 1: { compartments: { Y: { units } } } } },
    fees: Object.fromEntries(draft.passengers.map((passenger) => [passenger.key, { groups: { ...groups } }])),
  };
}

export function ssrsView(airline: Airline, draft: Booking) {
  const offered = ({ flights: [first] }: Journey, ssrCode: string, paise: number) => {
    const price = major(airline.extraPrice(paise, draft), draft.currency);
    const each = draft.passengers.map(({ key }) => [key, { ssrKey: keyOf(first.key, key, ssrCode), price }]);
    return { ssrCode, passengersAvailability: Object.fromEntries(each) };
  };
  const journeySsrs = draft.journeys.map((journey) => ({
    journeyKey: journey.key,
    ssrs: Object.entries(SSR_PRICES).map(([code, paise]) => offered(journey, code, paise)),
  }));
  return { journeySsrs };
}
