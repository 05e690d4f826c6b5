import { sum } from '../../core/money.ts';
import type { Problem } from '../../core/quote.ts';
import { shortHash } from '../../platform/secrets.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import type { Extra, Priced, Wanted } from '../flights.ts';
import { addonEdits, addonsIn } from './addons.ts';
import { bookingInState, readBooking, retrieve } from './api.ts';
import { countsOf } from './availability.ts';
import { cancelInState } from './canceling.ts';
import { type Checkout, despiteExpiry } from './checkout.ts';
import { allOrNone, legPriceOf } from './gst.ts';
import { declined } from './halts.ts';
import { legOf } from './legs.ts';
import { sell } from './offers.ts';
import { apply, contactEdits, passengerEdits } from './people.ts';
import { seatEdits, seatsIn } from './seats.ts';
import { settle } from './settling.ts';
import * as wire from './wire.ts';

/** Our session ends this long before the airline's, so that a last completion finds its draft. */
const MARGIN_MS = MINUTE_MS;

/** With the session's travellers and contact, all that it takes to build the draft again, and to know it for the same. */
export interface Terms {
  handle: string;
  currency: string;
  /** With the extras. */
  totalMinor: number;
  extras: Extra[];
  /** Of the flights, their times and the fares' rules. */
  legsHash: string;
}

export type Plan = Pick<Wanted<Terms>, 'handle' | 'travellers' | 'seats' | 'addons' | 'contact'>;

interface Draft {
  booking: wire.Booking;
  priced: Priced<Terms>;
}

/** The session's committed booking, unless it has lapsed or is for something else. */
async function committed(checkout: Checkout, locator: string, sold: string): Promise<wire.Booking | undefined> {
  const { state } = checkout;
  const booking = await retrieve(checkout, locator);
  const stands = booking && wire.stands(booking);
  if (stands && state.sold === sold) return booking;
  if (stands && wire.hasMoney(booking)) throw declined('This checkout already has a booking at the airline.');
  if (stands) await cancelInState(checkout);
  delete state.locator;
  delete state.paidAs;
  await checkout.endToken();
  return undefined;
}

/** Puts the choice's booking in the token's state: the one that is there, the one that is held, or a new one. */
async function open(checkout: Checkout, plan: Plan): Promise<wire.Booking> {
  const { state } = checkout;
  const sold = JSON.stringify([plan.handle, countsOf(plan.travellers)]);
  if (state.sent) await settle(checkout, state.sent);
  if (state.spoiled) await checkout.endToken();
  const held = state.locator && (await committed(checkout, state.locator, sold));
  const existing = held || (state.token && state.sold === sold && (await bookingInState(checkout)));
  if (existing && existing.journeys.length > 0) return existing;
  await checkout.endToken();
  state.sold = sold;
  return sell(checkout.api, checkout, plan, 'checkout');
}

/** Sends only what differs, so that a pass can be repeated. A hold keeps its add-ons' prices too. */
async function shape(checkout: Checkout, booking: wire.Booking, plan: Plan, reprice: boolean) {
  const { travellers, contact } = plan;
  const seats = await seatEdits(checkout, booking, travellers, plan.seats);
  const addons = await addonEdits(checkout, booking, plan, reprice && !booking.recordLocator);
  const people = [...passengerEdits(booking, travellers), ...contactEdits(booking, travellers, contact)];
  const { problems, changed } = await apply(checkout, [...people, ...seats.edits, ...addons.edits]);
  if (changed && booking.recordLocator) await checkout.call('PUT /v3/booking', wire.anything, {});
  return {
    booking: changed ? await readBooking(checkout) : booking,
    problems: [...problems, ...seats.problems, ...addons.problems],
  };
}

/** When the hold lapses, or else when the token will have been idle for too long. */
export function untilMsOf({ state: { token } }: Checkout, booking: wire.Booking): number | undefined {
  const endsAtMs = wire.isHeld(booking) ? booking.hold?.expiration : token && token.usedAtMs + token.idleMs;
  return endsAtMs ? endsAtMs - MARGIN_MS : undefined;
}

function pricedOf(checkout: Checkout, booking: wire.Booking, plan: Plan, problems: Problem[]): Priced<Terms> {
  const { settings } = checkout.account;
  const { handle, travellers } = plan;
  const { currencyCode: currency, breakdown, journeys, passengers } = booking;
  const seated = Object.keys(passengers).length;
  const legs = journeys.flatMap(({ segments }) => legOf(settings, segments, segments[0].fares[0], seated) ?? []);
  if (legs.length !== handle.split('.').length) throw declined('The airline has changed these flights.');
  const extras = [...seatsIn(booking, travellers), ...addonsIn(settings, booking, travellers)].map(
    ({ extra }) => extra,
  );
  const totalMinor = wire.minorOf(breakdown.totalAmount, currency);
  const taxMinor = wire.minorOf(breakdown.journeyTotals?.totalTax ?? '0', currency);
  const faresMinor = totalMinor - sum(extras, ({ priceMinor }) => priceMinor);
  const faresByLeg = journeys.map(({ segments }) => segments.flatMap(({ fares }) => fares));
  const legPrices = allOrNone(faresByLeg.map((fares) => legPriceOf(settings, fares, countsOf(travellers), currency)));
  return {
    offer: { handle, currency, totalMinor: faresMinor, taxMinor, legs, legPrices, needsPassports: false },
    extras,
    problems,
    asks: ['dateOfBirth', 'gender'],
    abilities: [],
    terms: { handle, currency, totalMinor, extras, legsHash: shortHash(JSON.stringify(legs)) },
    untilMs: untilMsOf(checkout, booking),
  };
}

/** Makes the airline's booking what the plan says, building it again if it has been dropped. One that is paid stays. */
export const draft = (checkout: Checkout, plan: Plan, { reprice }: { reprice: boolean }): Promise<Draft> =>
  despiteExpiry(async () => {
    const found = await open(checkout, plan);
    const { booking, problems } = wire.hasMoney(found)
      ? { booking: found, problems: [] }
      : await shape(checkout, found, plan, reprice);
    return { booking, priced: pricedOf(checkout, booking, plan, problems) };
  });
