import { randomInt } from 'node:crypto';
import { portion, sum } from '../../core/money.ts';
import { DAY_MS, MINUTE_MS } from '../../platform/time.ts';
import { BoundedMap } from '../bounded-map.ts';
import { type Booking, type Fares, need, paidOf, totalOf } from './booking.ts';
import { INFANT_FARE, type Journey, LETTERS, PRODUCTS, ROWS } from './timetable.ts';

const MAX_KEPT = 2000;
const CAPACITY = ROWS * LETTERS.length;
const PLACES_PER_BUCKET = 12;

/** What a token stands for. */
export interface Session {
  usedAtMs: number;
  busy: boolean;
  /** The one booking that it works on: a new one, or its own copy of a committed one. */
  draft?: Booking;
  committing?: boolean;
}

/** One agency's account, with an airline all to itself. A test may set the public fields. */
export class Airline {
  idleMinutes = 15;
  /** Zero: it offers no holds. */
  holdMinutes = 360;
  /** A paid booking can be canceled for nothing this long. */
  voidMs = DAY_MS;
  /** Of the list prices. */
  farePercent = 100;
  extrasPercent = 100;
  /** While set, a commit that pays makes a held booking with a declined payment. */
  declinesPayments = false;
  /** Seats such as "3A" that others have taken, on every flight. */
  readonly blocked = new Set<string>();
  readonly counts = { availability: 0, concurrent: 0 };

  readonly sessions = new BoundedMap<string, Session>(MAX_KEPT);
  readonly #bookings = new BoundedMap<string, Booking>(MAX_KEPT);
  #unfinished: (() => void)[] = [];
  password: string;
  readonly nowMs: () => number;

  constructor(password: string, nowMs: () => number) {
    this.password = password;
    this.nowMs = nowMs;
  }

  /** Brings about what time has done since the last call. Nobody is told. */
  catchUp(): void {
    for (const [token, { usedAtMs, busy }] of this.sessions) {
      if (!busy && usedAtMs + this.idleMinutes * MINUTE_MS <= this.nowMs()) this.sessions.delete(token);
    }
    for (const booking of this.#bookings.values()) {
      if (booking.status !== 'held' || (booking.holdUntilMs ?? 0) > this.nowMs()) continue;
      Object.assign(booking, { status: 'canceled', journeys: [], items: [], version: booking.version + 1 });
    }
  }

  shortenHolds(untilMs: number): void {
    for (const booking of this.#bookings.values()) booking.holdUntilMs = untilMs;
  }

  /** Everything that was ever committed. */
  ledger(): (Booking & { locator: string; paidMinor: number })[] {
    this.catchUp();
    return [...this.#bookings].map(([locator, booking]) => ({ ...booking, locator, paidMinor: paidOf(booking) }));
  }

  retrieve(locator: string): Booking {
    return structuredClone(need(this.#bookings.get(locator), 'BookingNotFound', 'No such booking.', 404));
  }

  /** All that has places or seats: committed bookings, and the drafts of live tokens. */
  #takers(): Booking[] {
    const drafts = [...this.sessions.values()].flatMap(({ draft }) => (draft && !draft.locator ? [draft] : []));
    return [...this.#bookings.values(), ...drafts].filter(({ holdsSpace }) => holdsSpace);
  }

  placesLeft({ flights }: Journey): number {
    const takers = this.#takers();
    const takenOn = (key: string) =>
      sum(takers, ({ journeys, passengers }) =>
        journeys.some((journey) => journey.flights.some((flight) => flight.key === key)) ? passengers.length : 0,
      );
    return CAPACITY - Math.max(...flights.map(({ key }) => takenOn(key)));
  }

  /** Those that this draft cannot have. */
  takenSeats(flightKey: string, draft: Booking): Set<string | undefined> {
    const others = this.#takers().filter(({ locator }) => !locator || locator !== draft.locator);
    const items = [...others, draft].flatMap(({ items }) => items.filter((item) => item.flightKey === flightKey));
    return new Set([...this.blocked, ...items.map(({ seat }) => seat)]);
  }

  #priced(paise: number, percent: number, currency: string): number {
    return portion(paise, percent, currency === 'inr' ? 100 : 5000);
  }

  /** Fares rise by a tenth with each bucket of places that goes. */
  faresOf(journey: Journey, product: string, currency: string): Fares {
    const bucket = Math.floor((CAPACITY - this.placesLeft(journey)) / PLACES_PER_BUCKET);
    const listed = portion(PRODUCTS[product]?.fare ?? 0, 10 + bucket + 2 * (journey.flights.length - 1), 10);
    return {
      seatedMinor: this.#priced(listed, this.farePercent, currency),
      infantMinor: this.#priced(INFANT_FARE, 100, currency),
    };
  }

  extraPrice(paise: number, { currency }: Booking): number {
    return this.#priced(paise, this.extrasPercent, currency);
  }

  /** Whatever is not paid for in full is only held. */
  commit(session: Session, draft: Booking, holdUntilMs?: number): void {
    for (const payment of draft.payments.filter(({ status }) => status === 'new')) {
      payment.status = this.declinesPayments && payment.amountMinor > 0 ? 'declined' : 'approved';
    }
    draft.locator ??= Array.from({ length: 6 }, () => 'ABCDEFGHJKLMNPQRSTUVWXYZ'[randomInt(24)]).join('');
    draft.version += 1;
    draft.status = draft.journeys.length === 0 ? 'canceled' : paidOf(draft) >= totalOf(draft) ? 'confirmed' : 'held';
    if (draft.status === 'confirmed') draft.paidAtMs ??= this.nowMs();
    draft.holdUntilMs = holdUntilMs ?? draft.holdUntilMs ?? this.nowMs() + this.holdMinutes * MINUTE_MS;
    this.#bookings.set(draft.locator, structuredClone(draft));
    session.committing = false;
  }

  /** It goes on even if its token ends. */
  commitLater(session: Session, draft: Booking, holdUntilMs?: number): void {
    session.committing = true;
    this.#unfinished = [...this.#unfinished.slice(-MAX_KEPT), () => this.commit(session, draft, holdUntilMs)];
  }

  finishCommits(): void {
    for (const finish of this.#unfinished.splice(0)) finish();
  }
}
