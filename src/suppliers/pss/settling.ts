import { shortHash } from '../../platform/secrets.ts';
import { SECOND_MS } from '../../platform/time.ts';
import { type Api, bookingInState, retrieve, route } from './api.ts';
import type { Checkout, Sent } from './checkout.ts';
import { inDoubt, unlessGone } from './halts.ts';
import * as wire from './wire.ts';

// What became of a commit. It is never sent again to find out.

/** How long a commit that slipped in just before its token ended is given to show up in a search. */
const QUIET_MS = 30 * SECOND_MS;

/** Our reference, in the twelve characters that a booking keeps of another system's. */
export const tagOf = (reference: string): string =>
  Buffer.from(shortHash(reference), 'base64url').toString('hex').slice(0, 12).toUpperCase();

export const bearsTag = ({ locators }: wire.Booking, reference: string): boolean =>
  locators.recordLocators.some(({ recordCode }) => recordCode === tagOf(reference));

/** The booking that was committed under our reference. It takes a spare token, whose state proves nothing. */
export function lookUp(api: Api, reference: string, locator?: string): Promise<wire.Booking | undefined> {
  const { system_code: system } = api.account.settings;
  const search = route`GET /v3/bookings/searchByThirdPartyRecordLocator?systemCode=${system}&recordLocator=${tagOf(reference)}`;
  return api.onSpareToken(async (line) => {
    let ended: wire.Booking | undefined;
    for (const { recordLocator } of locator ? [{ recordLocator: locator }] : await line.call(search, wire.matches)) {
      const booking = await retrieve(line, recordLocator);
      if (!booking || !bearsTag(booking, reference)) continue;
      if (wire.stands(booking)) return booking;
      ended = booking;
    }
    return ended;
  });
}

/** Answers the booking if the commit plainly succeeded. Otherwise it ends the token, so that none can arrive on it. */
async function askToken(checkout: Checkout, sent: Sent): Promise<wire.Booking | undefined> {
  const { state } = checkout;
  const booking = await bookingInState(checkout);
  if (booking?.recordLocator && (!sent.pays || wire.isPaid(booking))) return booking;
  // This halts while the airline is still working on it.
  if (booking) await checkout.call('GET /v2/booking/status', wire.anything);
  state.locator ??= booking?.recordLocator ?? undefined;
  sent.cutOffAtMs = checkout.account.client.nowMs();
  await checkout.endToken();
  return undefined;
}

/**
 * Answers the booking that a commit made, or undefined if it made none and never can. Short of that, it halts.
 * A hold needs no such certainty: one that turns up after all has cost nothing, and lapses.
 */
export async function settle(checkout: Checkout, sent: Sent): Promise<wire.Booking | undefined> {
  const { state, api } = checkout;
  const seen = state.token && (await askToken(checkout, sent).catch(unlessGone));
  const booking = seen ?? (await lookUp(api, sent.reference, state.locator));
  state.locator = booking?.recordLocator ?? state.locator;
  const quiet = checkout.account.client.nowMs() >= (sent.cutOffAtMs ?? Infinity) + QUIET_MS;
  if (!booking && sent.pays && !sent.refused && !quiet) throw inDoubt('The airline shows no booking for the commit');
  if (booking && wire.isPaid(booking)) state.paidAs = sent.reference;
  else if (booking && wire.isHeld(booking) && wire.hasMoney(booking)) {
    throw inDoubt(`${booking.recordLocator} has a payment, but is not paid in full`);
  }
  delete state.sent;
  return booking;
}
