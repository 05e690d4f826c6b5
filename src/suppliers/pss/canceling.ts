import { formatMoney } from '../../core/money.ts';
import { type Account, type Line, readBooking, retrieve } from './api.ts';
import { type Checkout, despiteExpiry } from './checkout.ts';
import { declined, inDoubt } from './halts.ts';
import { settle } from './settling.ts';
import * as wire from './wire.ts';

/** To or from the agency's own account. The buyer's card never reaches the airline. */
export const paymentOf = ({ settings }: Account, amountMinor: number, currency: string) => ({
  paymentMethodCode: settings.payment_method,
  amount: wire.majorOf(amountMinor, currency),
  currencyCode: currency.toUpperCase(),
  paymentFields: { ACCTNO: settings.account_number },
});

/** Cancels the booking in the token's state, unless the airline would keep some of its price. */
export async function cancelInState(line: Line): Promise<void> {
  await line.call('DELETE /v1/booking/journeys', wire.anything);
  const { breakdown, currencyCode: currency } = await readBooking(line);
  const keptMinor = wire.minorOf(breakdown.totalAmount, currency);
  if (keptMinor > 0) throw declined(`The airline would keep ${formatMoney(keptMinor, currency)}.`);
  const creditMinor = -wire.minorOf(breakdown.balanceDue, currency);
  if (creditMinor > 0) {
    await line.call('POST /v5/booking/payments/refunds', wire.anything, paymentOf(line.account, creditMinor, currency));
  }
  await line.call('PUT /v3/booking', wire.anything, {});
}

/** Safe to repeat: it starts from the booking as the airline has it, and all of it is one commit. */
export async function cancel(line: Line, locator: string): Promise<null> {
  const booking = await retrieve(line, locator);
  if (!booking) throw inDoubt(`The airline does not know ${locator}`);
  if (wire.stands(booking)) await cancelInState(line);
  return null;
}

/** Gives up the draft, or the hold, and forgets the session. A booking with money on it is not touched. */
export async function release(checkout: Checkout): Promise<null> {
  const { state } = checkout;
  await despiteExpiry(async () => {
    if (state.sent) await settle(checkout, state.sent);
    if (state.spoiled) await checkout.endToken();
    const booking = state.locator && (await retrieve(checkout, state.locator));
    if (booking && wire.isHeld(booking) && !wire.hasMoney(booking)) await cancelInState(checkout);
  });
  await checkout.endToken();
  if (!state.paidAs) checkout.state = { barred: state.barred };
  return null;
}
