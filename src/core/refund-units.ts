import { sum } from './money.ts';
import { findLine, type LineQuantity, type Order, owedQuantity, refundedQuantity } from './order.ts';
import type { Line } from './quote.ts';
import { Refusal } from './refusal.ts';

export interface RefundLine extends LineQuantity {
  /** Whether the refund is for units that have shipped, or for units that will now not be sent. */
  shipped?: boolean;
}

/**
 * Counts the shipped units among those that `requested` refunds of `line`. Throws if it exceeds the units of either
 * kind, or omits `shipped` where more than one count is possible.
 */
export function countShippedUnits(order: Order, line: Line, requested: readonly RefundLine[]): number {
  const entries = requested
    .map((entry, index) => ({ ...entry, field: `$.line_items[${index}]` }))
    .filter(({ id }) => findLine(order, id) === line);
  const unshipped = owedQuantity(order, line);
  const refundable = { shipped: line.quantity - refundedQuantity(order, line.id) - unshipped, unshipped };
  const explicit = { shipped: 0, unshipped: 0 };
  for (const { shipped, quantity, field } of entries) {
    if (shipped === undefined) continue;
    const kind = shipped ? 'shipped' : 'unshipped';
    explicit[kind] += quantity;
    if (explicit[kind] <= refundable[kind]) continue;
    const message = `Of ${line.quantity} × ${line.title}, ${refundable[kind]} ${kind} can still be refunded.`;
    throw new Refusal('conflict', 'quantity_too_large', message, `${field}.quantity`);
  }

  const total = sum(entries, ({ quantity }) => quantity);
  const minShipped = Math.max(explicit.shipped, total - refundable.unshipped);
  const maxShipped = Math.min(refundable.shipped, total - explicit.unshipped);
  if (minShipped === maxShipped) return minShipped;
  const message =
    `${line.title} has ${refundable.shipped} shipped and ${refundable.unshipped} unshipped units. ` +
    'Set shipped to true for units that have shipped, or to false for units that will then not be sent ' +
    '(--shipped or --no-shipped in the CLI).';
  const field = entries.find(({ shipped }) => shipped === undefined)?.field;
  throw new Refusal('invalid', 'shipped_required', message, `${field}.shipped`);
}
