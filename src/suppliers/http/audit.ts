// What a schema cannot say: that a reply answers its own question, and that its sums are right.
import { sum } from '../../core/money.ts';
import type { Question, Quoted, ReplyOf, Standing } from './contract.ts';

type Charged = Pick<Quoted['lines'][number], 'discounts' | 'taxes' | 'total'>;

export const amountOf = (parts?: { amount: number }[] | null): number => sum(parts ?? [], ({ amount }) => amount);

function faultInCharge(what: string, price: number, charged: Charged, included: boolean): string | undefined {
  const [discount, tax, { total }] = [amountOf(charged.discounts), amountOf(charged.taxes), charged];
  if (discount > price) return `${what} has discounts of ${discount} on a price of ${price}`;
  const expected = price - discount + (included ? 0 : tax);
  const working = `${price} less discounts of ${discount}${included ? '' : ` plus taxes of ${tax}`}`;
  if (total !== expected) return `${what} has a total of ${total}, but ${working} is ${expected}`;
  return tax > total ? `${what} includes taxes of ${tax} in a total of ${total}` : undefined;
}

function faultInItems({ items }: Question<'quote'>, { lines }: Quoted): string | undefined {
  const quoted = new Map(lines.map(({ id, quantity }) => [id, quantity]));
  const unmet = items.find(({ id, quantity }) => quoted.get(id) !== quantity);
  if (unmet) return `${unmet.quantity} of "${unmet.id}" were asked for, and it has ${quoted.get(unmet.id) ?? 'none'}`;
  return lines.length > items.length ? `it has ${lines.length} lines for ${items.length} items` : undefined;
}

function faultInShipping(asked: Question<'quote'>, { shipping_options, shipping_id }: Quoted): string | undefined {
  const ids = (shipping_options ?? []).map(({ id }) => id);
  if (new Set(ids).size < ids.length) return 'two shipping options have the same id';
  if (!asked.address && ids.length > 0) return 'it offers shipping although there is no address';
  if (shipping_id ? !ids.includes(shipping_id) : ids.length > 0)
    return 'shipping_id names none of its shipping options';
  const ignored = asked.shipping_id && ids.includes(asked.shipping_id) && asked.shipping_id !== shipping_id;
  return ignored ? `the buyer chose the shipping "${asked.shipping_id}", and it has "${shipping_id}"` : undefined;
}

function faultInSums({ lines, shipping_options, shipping_id, tax_included, total }: Quoted): string | undefined {
  const options = shipping_options ?? [];
  const included = tax_included ?? false;
  const faults = [
    ...lines.map((line) => faultInCharge(`the line "${line.id}"`, line.unit_price * line.quantity, line, included)),
    ...options.map((option) => faultInCharge(`the shipping "${option.id}"`, option.price, option, included)),
  ];
  const expected = sum([...lines, ...options.filter(({ id }) => id === shipping_id)], (part) => part.total);
  if (total !== expected) faults.push(`its total is ${total}, but its lines and shipping add up to ${expected}`);
  return faults.find((fault) => fault !== undefined);
}

/** Why a quote may not be shown to a buyer, if it may not. */
export function faultInQuote(asked: Question<'quote'>, reply: ReplyOf<'quote'>): string | undefined {
  if (reply.status === 'unknown_item') {
    return asked.items.some(({ id }) => id === reply.id) ? undefined : `nobody asked for the item "${reply.id}"`;
  }
  if (reply.currency !== asked.currency) return `it is in ${reply.currency}, and the shop sells in ${asked.currency}`;
  return faultInItems(asked, reply) ?? faultInShipping(asked, reply) ?? faultInSums(reply);
}

/** Why an order that the backend has made may not be paid for, if it may not. */
export function faultInOrder({ total, currency }: Question<'commit'>, standing: Standing): string | undefined {
  if (standing.status !== 'committed' || (standing.total === total && standing.currency === currency)) return undefined;
  return `the order ${standing.order_id} is for ${standing.total} ${standing.currency}, and the buyer agreed to ${total} ${currency}`;
}
