import { z } from 'zod';
import { exponentOf, isCurrency, parseDecimal, sum, toDecimal } from '../../core/money.ts';
import { inDoubt } from './halts.ts';

// What we read of the airline's replies. Numbers arrive as their text.

const BOOKING_STATUS = { held: '1', confirmed: '2' };
const PAYMENT_DECLINED = '4';
export const SEAT_FEE = '9';
export const SEAT_OPEN = '5';

const text = z.string();
const maybeText = text.nullish();
const list = <T>(item: z.ZodType<T>) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const atLeastOne = <T>(item: z.ZodType<T>) => z.tuple([item], item);

const currencyCode = text.toLowerCase().refine(isCurrency);

/** In UTC, with or without the Z. */
const instant = z.iso.datetime({ local: true }).transform((time) => Date.parse(time.replace(/Z?$/, 'Z')));

/** By the station's clock. */
const wallTime = z.iso.datetime({ local: true });

export function minorOf(amount: string, currency: string): number {
  const magnitude = parseDecimal(amount.replace(/^-/, ''), exponentOf(currency));
  if (magnitude === undefined) throw inDoubt(`The airline named ${amount}, which is no amount of ${currency}`);
  return amount.startsWith('-') ? 0 - magnitude : magnitude;
}

/** JSON writes a double of up to 15 digits back as those same digits. */
export const majorOf = (amountMinor: number, currency: string): number =>
  Number(toDecimal(amountMinor, exponentOf(currency)));

export const anything = z.unknown();

export const token = z.object({ token: text, idleTimeoutInMinutes: z.coerce.number().positive() });

const fare = z.object({ productClass: text, ruleNumber: maybeText, travelClassCode: text });

const segment = z.object({
  segmentKey: text,
  identifier: z.object({ carrierCode: text, identifier: text.trim() }),
  designator: z.object({ origin: text, destination: text, departure: wallTime, arrival: wallTime }),
});

/** All that one passenger of a type pays, the fare itself included. */
const passengerCharges = z.object({
  passengerType: text,
  serviceCharges: list(z.object({ code: maybeText, amount: text })),
});

/** `fareAmount` is one passenger's, with taxes, and `discountedFare` without. */
const passengerFare = passengerCharges.extend({ fareAmount: text, discountedFare: text });

const availableJourney = z.object({
  journeyKey: text,
  segments: atLeastOne(segment),
  fares: list(z.object({ fareAvailabilityKey: text, details: list(z.object({ availableCount: text })) })),
});

export const availability = z.object({
  currencyCode,
  results: list(
    z.object({ trips: list(z.object({ journeysAvailableByMarket: z.record(text, list(availableJourney)) })) }),
  ),
  faresAvailable: z.record(text, z.object({ fares: atLeastOne(fare.extend({ passengerFares: list(passengerFare) })) })),
});

const fee = z.object({
  type: text,
  ssrCode: maybeText,
  flightReference: maybeText,
  serviceCharges: list(z.object({ amount: text })),
});

export const feesMinor = (fees: Fee[], currency: string): number =>
  sum(
    fees.flatMap(({ serviceCharges }) => serviceCharges),
    ({ amount }) => minorOf(amount, currency),
  );

const passenger = z.looseObject({ passengerKey: text, passengerTypeCode: text, fees: list(fee) });

const bookedSegment = segment.extend({
  flightReference: text,
  fares: atLeastOne(fare.extend({ passengerFares: list(passengerCharges) })),
  passengerSegment: z.record(
    text,
    z.object({
      seats: list(z.object({ unitKey: text, unitDesignator: text })),
      ssrs: list(z.object({ ssrKey: text, ssrCode: text })),
    }),
  ),
});

export const hold = z.object({ expiration: instant.nullish() }).nullish();

export const booking = z.object({
  recordLocator: maybeText,
  currencyCode,
  info: z.object({ status: text }),
  hold,
  locators: z.object({ recordLocators: list(z.object({ recordCode: text })) }),
  breakdown: z.object({ totalAmount: text, balanceDue: text, journeyTotals: z.object({ totalTax: text }).nullish() }),
  contacts: z.record(text, anything),
  passengers: z.record(text, passenger),
  journeys: list(z.object({ journeyKey: text, segments: atLeastOne(bookedSegment) })),
  payments: list(z.object({ status: text })),
});

export const matches = list(z.object({ recordLocator: text }));

const unit = z.object({
  unitKey: text,
  designator: text,
  assignable: z.boolean(),
  availability: text,
  group: text,
  properties: list(z.object({ code: text })),
});

const deck = z.object({ compartments: z.record(text, z.object({ units: list(unit) })) });

export const seatMaps = list(
  z.object({
    segmentKey: text,
    seatMap: z.object({ decks: z.record(text, deck) }),
    fees: z.record(text, z.object({ groups: z.record(text, z.object({ fees: list(fee) })) })),
  }),
);

const ssr = z.object({
  ssrCode: text,
  passengersAvailability: z.record(text, z.object({ ssrKey: text, price: text })),
});

export const ssrs = z.object({ journeySsrs: list(z.object({ journeyKey: text, ssrs: list(ssr) })) });

export type Fare = z.output<typeof fare>;
export type PassengerCharges = z.output<typeof passengerCharges>;
type Fee = z.output<typeof fee>;
export type Segment = z.output<typeof segment>;
export type Passenger = z.output<typeof passenger>;
export type Availability = z.output<typeof availability>;
export type Booking = z.output<typeof booking>;

/** Committed, and neither canceled nor lapsed. */
export const stands = ({ info, journeys }: Booking): boolean =>
  journeys.length > 0 && Object.values(BOOKING_STATUS).includes(info.status);

/** A record locator proves no payment. Nor does the balance alone, which counts one that was never committed. */
export const isPaid = (booking: Booking): boolean =>
  stands(booking) &&
  booking.info.status === BOOKING_STATUS.confirmed &&
  minorOf(booking.breakdown.balanceDue, booking.currencyCode) <= 0;

export const isHeld = (booking: Booking): boolean => stands(booking) && !isPaid(booking);

export const hasMoney = ({ payments }: Booking): boolean => payments.some(({ status }) => status !== PAYMENT_DECLINED);
