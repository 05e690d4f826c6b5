import { getLocalDate } from '../core/dates.ts';
import { type Order, standingRefunds } from '../core/order.ts';

/** One movement of money, as the daily sales count it. */
interface Taking {
  day: string;
  currency: string;
  orders?: number;
  gross?: number;
  refunded?: number;
}

/** Money counts on the day that it moved, so a refund leaves the day of the sale as it was. */
export function listTakings(order: Order, timeZone: string): Taking[] {
  const { sale, changes = [], disputes } = order;
  const getDayAndCurrency = (atMs: number) => ({ day: getLocalDate(timeZone, atMs), currency: sale.quote.currency });
  const returned = [...standingRefunds(order), ...disputes.filter(({ status }) => status === 'lost')];
  return [
    { ...getDayAndCurrency(sale.updatedAtMs), orders: 1, gross: sale.quote.totalMinor },
    ...changes.map(({ atMs, quote }) => ({ ...getDayAndCurrency(atMs), gross: quote.totalMinor })),
    ...returned.map(({ atMs, amountMinor }) => ({ ...getDayAndCurrency(atMs), refunded: amountMinor })),
  ];
}
