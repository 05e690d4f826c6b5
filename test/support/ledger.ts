import { expect } from 'vitest';
import { waitUntil } from './tillgate.ts';

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** The promise itself, judged by the provider's ledger: exactly this many charges, and an order for each. */
export function expectSales(shop, count) {
  return waitUntil(async () => {
    const orders = (await shop.list('orders')).map((order) => [order.payment.reference, order.total]);
    const charges = shop.charges().map((charge) => [charge.id, charge.amount]);
    expect(charges).toHaveLength(count);
    expect(orders.sort()).toEqual(charges.sort());
  });
}
