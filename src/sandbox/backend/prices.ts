// The simulated merchant prices in ways that Tillgate does not: it rounds tax up, line by line, writes null for what
// it lacks, shouts its currency, and sorts its lines by id.
import { spread, sum } from '../../core/money.ts';
import type { ReplyOf, RequestOf } from '../../suppliers/http/contract.ts';

export type Catalogue = Map<string, { title: string; price: number; stock?: number; digital?: boolean }>;

type Basket = Pick<RequestOf<'quote'>, 'currency' | 'items' | 'address' | 'shipping_id' | 'codes'>;

const TAXES = [
  { name: 'State tax', percent: 6 },
  { name: 'District tax', percent: 2.625 },
];

const SHIPPING = [
  { id: 'ground', title: 'Ground', price: 695, days: [4, 6] as [number, number] },
  { id: 'air', title: 'Air', price: 1895, days: [1, 2] as [number, number] },
];

const FIVE_OFF = { name: 'Five off', code: 'FIVEOFF', amount: 500 };
const SHIP_FREE = { name: 'Free ground shipping', code: 'SHIPFREE', amount: 695 };

export const newCatalogue = (): Catalogue =>
  new Map([
    ['kettle', { title: 'Kettle', price: 3499, stock: 5 }],
    ['tea', { title: 'Loose tea', price: 777 }],
    ['recipes', { title: 'Recipe book (PDF)', price: 450, digital: true }],
  ]);

function charge(price: number, discounts: (typeof FIVE_OFF)[], { address }: Basket) {
  const net = price - sum(discounts, ({ amount }) => amount);
  const taxes =
    address?.state === 'CA' ? TAXES.map((tax) => ({ ...tax, amount: Math.ceil((net * tax.percent) / 100) })) : [];
  return { discounts, taxes, total: net + sum(taxes, ({ amount }) => amount) };
}

function linesOf(catalogue: Catalogue, basket: Basket, available: (id: string) => number | undefined) {
  const lines = basket.items.map(({ id, quantity }) => {
    const { title = id, price = 0, digital = null } = catalogue.get(id) ?? {};
    return { id, quantity, title, digital, image_url: null, available: available(id) ?? null, unit_price: price };
  });
  const prices = lines.map((line) => line.unit_price * line.quantity);
  const off = basket.codes.includes(FIVE_OFF.code) ? Math.min(FIVE_OFF.amount, sum(prices, Number)) : 0;
  const shares = spread(off, prices);
  return lines
    .map((line, index) => {
      const discounts = off > 0 ? [{ ...FIVE_OFF, amount: shares[index] ?? 0 }] : [];
      return { ...line, ...charge(line.unit_price * line.quantity, discounts, basket) };
    })
    .sort((a, b) => a.id.localeCompare(b.id));
}

export function priceBasket(
  catalogue: Catalogue,
  basket: Basket,
  available: (id: string) => number | undefined,
): ReplyOf<'quote'> {
  const { items, address, codes } = basket;
  const stranger = items.find(({ id }) => !catalogue.has(id));
  if (stranger) return { status: 'unknown_item', id: stranger.id };
  const lines = linesOf(catalogue, basket, available);
  const ships = address?.country === 'US' && lines.some((line) => !line.digital);
  const waiver = codes.includes(SHIP_FREE.code) ? [SHIP_FREE] : [];
  const options = ships ? SHIPPING.map((option) => ({ ...option, ...charge(option.price, waiver, basket) })) : [];
  const chosen = options.find(({ id }) => id === basket.shipping_id) ?? options[0];
  return {
    status: 'quoted',
    currency: basket.currency.toUpperCase(),
    lines,
    shipping_options: options,
    shipping_id: chosen?.id ?? null,
    rejected_codes: codes.includes('WINTER')
      ? [{ code: 'WINTER', reason: 'expired', message: 'The winter sale is over.' }]
      : null,
    problems: /^p\.? ?o\.? box/i.test(address?.line_one ?? '')
      ? [{ code: 'invalid', field: 'address', message: 'We cannot deliver to a PO box.' }]
      : null,
    total: sum(lines, (line) => line.total) + (chosen?.total ?? 0),
  };
}
