import type { Worth } from '../../core/exchange.ts';
import { sum } from '../../core/money.ts';
import type { Good } from '../../core/pricing.ts';
import type { Standing } from '../port.ts';
import { suppliedGood } from '../supply.ts';
import { FARE_PART, fareGood } from './goods.ts';
import type { SuppliedItinerary } from './itinerary.ts';

// Turns a supplier's balance into an exchange. The buyer pays exactly that, or gets back exactly that, up to what the
// order is still worth after its discounts and refunds.

const CHANGE_PART = 'change';

export type Sold = Standing<SuppliedItinerary>;

interface Settlement {
  goods: Good[];
  credited: string[];
}

const worthOfAll = ({ worthOf }: Sold, parts: readonly string[]): Worth => ({
  netMinor: sum(parts, (part) => worthOf(part).netMinor),
  totalMinor: sum(parts, (part) => worthOf(part).totalMinor),
});

/** The usual parts if they cover the amount, and otherwise all that was ever paid. */
function creditFor(sold: Sold, usual: string[], owedMinor: number): string[] {
  const everything = [FARE_PART, ...sold.booking.extraParts, CHANGE_PART];
  return worthOfAll(sold, usual).totalMinor >= owedMinor ? usual : everything;
}

const feeGoods = ({ itemId }: Sold, part: string, title: string, feeMinor: number): Good[] =>
  feeMinor > 0 ? [{ ...suppliedGood(itemId, part, title, feeMinor), fee: true }] : [];

/** All of it is credited, and what does not come back is charged anew. */
export function settleCancellation(sold: Sold, balanceMinor: number): Settlement {
  const credited = creditFor(sold, [FARE_PART, ...sold.booking.extraParts], -balanceMinor);
  const keptMinor = worthOfAll(sold, credited).totalMinor + balanceMinor;
  return { credited, goods: feeGoods(sold, 'cancel', 'Not refunded by the airline', keptMinor) };
}

/** A dearer fare sells only the difference, so a discount survives. A cheaper one replaces the old. */
export function settleChange(
  sold: Sold,
  changed: SuppliedItinerary,
  balanceMinor: number,
  feeMinor: number,
): Settlement {
  const differenceMinor = balanceMinor - feeMinor;
  const fees = (amountMinor: number) => feeGoods(sold, CHANGE_PART, 'Change fee', amountMinor);
  if (differenceMinor >= 0) {
    const difference = suppliedGood(sold.itemId, FARE_PART, 'Fare difference', differenceMinor);
    return { credited: [], goods: [...(differenceMinor > 0 ? [difference] : []), ...fees(feeMinor)] };
  }
  const credited = creditFor(sold, [FARE_PART], -differenceMinor);
  const worth = worthOfAll(sold, credited);
  const totalMinor = Math.max(0, worth.totalMinor + differenceMinor);
  const taxMinor = Math.min(totalMinor, worth.totalMinor - worth.netMinor);
  const fare = fareGood(sold.itemId, changed, { totalMinor, taxMinor });
  return { credited, goods: [fare, ...fees(worth.totalMinor + balanceMinor - totalMinor)] };
}
