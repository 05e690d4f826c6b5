import { z } from 'zod';
import { isCurrency } from '../../core/money.ts';
import { type Booking, type Item, need, type Passenger } from './booking.ts';
import { type Call, count, draftOf, type Routes } from './call.ts';
import {
  EXIT_ROW,
  groupOf,
  journeyAt,
  journeysOn,
  keyOf,
  LETTERS,
  PRODUCTS,
  partsOf,
  ROWS,
  SEAT_PRICES,
  SSR_PRICES,
} from './timetable.ts';
import { availabilityView, bookingView, seatMapView, ssrsView } from './views.ts';

const passengers = z.object({
  types: z
    .array(z.object({ type: z.string(), count }))
    .min(1)
    .max(3),
});
const currencyCode = z.string().toLowerCase().refine(isCurrency);
const namePart = z.string().min(1).max(32).toUpperCase();
const name = z.looseObject({ first: namePart, last: namePart });

const search = z.object({
  origin: z.string(),
  destination: z.string(),
  beginDate: z.iso.date(),
  passengers,
  currencyCode,
});

const sale = z.object({
  keys: z
    .array(z.object({ journeyKey: z.string(), fareAvailabilityKey: z.string(), inventoryControl: z.string() }))
    .min(1)
    .max(6),
  passengers,
  infantCount: count.default(0),
  currencyCode,
});

function newDraft({
  keys,
  passengers: { types },
  infantCount,
  currencyCode: currency,
}: z.output<typeof sale>): Booking {
  const seated = types.flatMap(({ type, count }) => Array<string>(count).fill(type));
  return {
    version: 0,
    status: 'draft',
    currency,
    holdsSpace: keys.every(({ inventoryControl }) => inventoryControl !== 'None'),
    journeys: [],
    passengers: seated.map((type, index) => ({ key: keyOf(index, type), type })),
    infants: infantCount,
    items: [],
    penaltyMinor: 0,
    payments: [],
    references: [],
  };
}

/** A second sell adds to the draft. */
function sell({ airline, session, input }: Call) {
  const asked = sale.parse(input);
  const draft = session.draft ?? newDraft(asked);
  const sold = asked.keys.map(({ journeyKey, fareAvailabilityKey }) => {
    const journey = need(journeyAt(journeyKey), 'JourneyNotFound', 'No such journey.');
    const [product = ''] = partsOf(fareAvailabilityKey);
    const fares = airline.faresOf(journey, product, draft.currency);
    const current = product in PRODUCTS && keyOf(product, fares.seatedMinor) === fareAvailabilityKey;
    const open =
      journey.flights[0].departsAtMs > airline.nowMs() && airline.placesLeft(journey) >= draft.passengers.length;
    need(current && open, 'ClassNotAvailable', 'The requested class of service is sold out.');
    return { ...journey, ...fares, product };
  });
  need(draft.journeys.length + sold.length <= 12, 'TooManyJourneys', 'The booking has too many journeys.');
  draft.journeys.push(...sold);
  session.draft = draft;
  return bookingView(draft);
}

const passengerOf = (call: Call, key = call.params.passenger): Passenger =>
  need(
    draftOf(call).passengers.find((passenger) => passenger.key === key),
    'PassengerNotFound',
    'No such passenger.',
  );

function add(call: Call, item: Omit<Item, 'priceMinor'>, paise: number): void {
  const draft = draftOf(call);
  const flights = draft.journeys.flatMap((journey) => journey.flights);
  need(
    flights.some(({ key }) => key === item.flightKey),
    'SegmentNotFound',
    'That flight is not in the booking.',
  );
  const twice = draft.items.some(
    (had) => had.flightKey === item.flightKey && had.passengerKey === item.passengerKey && had.ssrCode === item.ssrCode,
  );
  need(!twice, 'LimitExceeded', 'The passenger already has one on this flight.');
  draft.items.push({ ...item, priceMinor: call.airline.extraPrice(paise, draft) });
}

function remove(call: Call): void {
  const draft = draftOf(call);
  draft.items = draft.items.filter(({ key }) => key !== call.params.item);
}

function assignSeat(call: Call): void {
  const { item: key = '' } = call.params;
  const [flightKey = '', digits, letter = ''] = partsOf(key);
  const [row, seat, passenger] = [Number(digits), `${digits}${letter}`, passengerOf(call)];
  const free = !call.airline.takenSeats(flightKey, draftOf(call)).has(seat);
  need(row >= 1 && row <= ROWS && LETTERS.includes(letter) && free, 'UnitUnavailable', 'The seat is not available.');
  need(row !== EXIT_ROW || passenger.type === 'ADT', 'UnitRestricted', 'Only adults may sit in an exit row.');
  add(call, { key, flightKey, passengerKey: passenger.key, seat }, SEAT_PRICES[groupOf(row)]);
}

function setContact(call: Call): void {
  const contact = z.looseObject({ name, emailAddress: z.email() }).parse(call.input);
  draftOf(call).contact = contact;
}

export const selling: Routes = {
  'POST /v4/availability/search/simple'({ airline, input }) {
    const { origin, destination, beginDate, passengers: party, currencyCode: currency } = search.parse(input);
    airline.counts.availability += 1;
    const journeys = journeysOn(origin, destination, beginDate).filter(
      (journey) => journey.flights[0].departsAtMs > airline.nowMs(),
    );
    const types = party.types.map(({ type }) => type);
    return availabilityView(airline, `${origin}|${destination}`, journeys, types, currency);
  },
  'POST /v4/trip/sell': sell,
  'PUT /v3/booking/passengers/:passenger'(call) {
    Object.assign(passengerOf(call), z.object({ name, info: z.looseObject({}) }).parse(call.input));
  },
  'PUT /v1/booking/passengers/:passenger/infant'(call) {
    passengerOf(call).infant = z.looseObject({ name, dateOfBirth: z.string() }).parse(call.input);
  },
  'POST /v1/booking/contacts'(call) {
    need(!draftOf(call).contact, 'ContactAlreadyExists', 'The booking already has this contact.');
    setContact(call);
  },
  'PUT /v1/booking/contacts/P': setContact,
  'GET /v3/booking/seatmaps/journey/:journey'(call) {
    const journey = draftOf(call).journeys.find(({ key }) => key === call.params.journey);
    const { flights } = need(journey, 'JourneyNotFound', 'That journey is not in the booking.');
    return flights.map((flight) => seatMapView(call.airline, draftOf(call), flight));
  },
  'POST /v2/booking/passengers/:passenger/seats/:item': assignSeat,
  'DELETE /v1/booking/passengers/:passenger/seats/:item': remove,
  'POST /v2/booking/ssrs/availability': (call) => ssrsView(call.airline, draftOf(call)),
  'POST /v3/booking/ssrs/:item'(call) {
    const { item: key = '' } = call.params;
    const [flightKey = '', passenger, ssrCode = ''] = partsOf(key);
    const paise = need(SSR_PRICES[ssrCode], 'SsrNotAvailable', 'No such service.');
    add(call, { key, flightKey, passengerKey: passengerOf(call, passenger).key, ssrCode }, paise);
  },
  'DELETE /v1/booking/ssrs/:item': remove,
};
