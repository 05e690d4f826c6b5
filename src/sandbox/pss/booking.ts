import { portion, sum } from '../../core/money.ts';
import type { Journey } from './timetable.ts';

type Status = 'draft' | 'held' | 'confirmed' | 'canceled';

interface Name {
  first: string;
  last: string;
}

export interface Passenger {
  key: string;
  type: string;
  name?: Name;
  info?: object;
  infant?: { name: Name };
}

/** For one passenger, before tax. */
export interface Fares {
  seatedMinor: number;
  infantMinor: number;
}

export interface SoldJourney extends Journey, Fares {
  product: string;
}

/** A seat or a special service. A service is kept on its journey's first flight. */
export interface Item {
  key: string;
  passengerKey: string;
  flightKey: string;
  seat?: string;
  ssrCode?: string;
  priceMinor: number;
}

export interface Booking {
  locator?: string;
  /** Rises with each commit, so that a stale copy cannot overwrite a newer one. */
  version: number;
  status: Status;
  holdUntilMs?: number;
  paidAtMs?: number;
  currency: string;
  holdsSpace: boolean;
  journeys: SoldJourney[];
  passengers: Passenger[];
  infants: number;
  contact?: object;
  items: Item[];
  penaltyMinor: number;
  /** A refund is below zero. */
  payments: { amountMinor: number; status: 'new' | 'approved' | 'declined' }[];
  /** Other systems' names for it. */
  references: { recordCode: string; owningSystemCode: string }[];
}

export const taxOn = (fareMinor: number): number => portion(fareMinor, 12, 100);

/** The part of that which is GST. The rest goes to the airport. */
export const gstOn = (fareMinor: number): number => portion(fareMinor, 5, 100);

const overFares = ({ journeys, passengers, infants }: Booking, amountOf: (fareMinor: number) => number): number =>
  sum(journeys, (sold) => amountOf(sold.seatedMinor) * passengers.length + amountOf(sold.infantMinor) * infants);

export const taxOf = (booking: Booking): number => overFares(booking, taxOn);

export const totalOf = (booking: Booking): number =>
  overFares(booking, (fare) => fare + taxOn(fare)) +
  sum(booking.items, (item) => item.priceMinor) +
  booking.penaltyMinor;

/** A payment counts from when it is added, before any commit has collected it. */
export const paidOf = ({ payments }: Booking): number =>
  sum(payments, ({ amountMinor, status }) => (status === 'declined' ? 0 : amountMinor));

/** The airline's no. */
export class PssError extends Error {
  readonly code: string;
  readonly status: number;

  constructor(code: string, message: string, status = 400) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

export function need<T>(value: T | undefined | false, code: string, message: string, status?: number): T {
  if (!value) throw new PssError(code, message, status);
  return value;
}
