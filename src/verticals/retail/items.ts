import { Refusal } from '../../core/refusal.ts';
import type { Item } from '../../core/session.ts';

/** One entry for each id: a repeated id adds up. */
export function mergeItems(items: Item[]): Item[] {
  const quantities = new Map<string, number>();
  for (const { id, quantity } of items) quantities.set(id, (quantities.get(id) ?? 0) + quantity);
  return quantities.size === items.length ? items : Array.from(quantities, ([id, quantity]) => ({ id, quantity }));
}

export function noSuchItem(asked: readonly Item[], id: string): Refusal {
  const field = `items[${asked.findIndex((item) => item.id === id)}].id`;
  const message = `This shop has no item with the id "${id}". Use an item's or an offer's id as a search gave it.`;
  return new Refusal('invalid', 'invalid_item_id', message, field);
}
