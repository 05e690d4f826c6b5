import { fulfilledQuantity, type Order, owedQuantity, unitsOf } from '../core/order.ts';
import type { Line } from '../core/quote.ts';
import { stockCounterId } from '../core/stock.ts';
import { type Change, defineChange } from '../platform/database/change.ts';

const LINE_COLUMNS = { order_id: 'text', line_id: 'text', shop_id: 'text', counter_id: 'text' } as const;
const INSERT_COMMITMENTS = 'INSERT INTO stock_commitments (order_id, line_id, shop_id, counter_id, quantity, sold_at)';

const insertCommitment = defineChange({
  name: 'stock_sold',
  columns: { ...LINE_COLUMNS, quantity: 'int' },
  writes: { insert: `${INSERT_COMMITMENTS} SELECT *, clock_timestamp() FROM stock_sold` },
});

const updateLine = defineChange({
  name: 'stock_updates',
  columns: { ...LINE_COLUMNS, order_revision: 'int', committed: 'int', moved: 'int' },
  writes: {
    dated: `SELECT *, coalesce(
        (SELECT sold_at FROM stock_commitments WHERE order_id = u.order_id AND line_id = u.line_id),
        (SELECT min(sold_at) FROM stock_movements WHERE order_id = u.order_id AND line_id = u.line_id),
        clock_timestamp()) AS sold_at
      FROM stock_updates u`,
    move: `INSERT INTO stock_movements (order_id, line_id, order_revision, shop_id, counter_id, quantity, sold_at, moved_at)
      SELECT order_id, line_id, order_revision, shop_id, counter_id, moved, sold_at, clock_timestamp()
      FROM stock_updates_dated WHERE moved <> 0`,
    upsert: `${INSERT_COMMITMENTS}
      SELECT order_id, line_id, shop_id, counter_id, committed, sold_at FROM stock_updates_dated WHERE committed > 0
      ON CONFLICT (order_id, line_id) DO UPDATE SET quantity = excluded.quantity`,
    delete: `DELETE FROM stock_commitments c USING stock_updates u
      WHERE u.committed = 0 AND c.order_id = u.order_id AND c.line_id = u.line_id`,
  },
});

/** Untracked products are included, since a later count may begin to track them. A supplier keeps its own stock. */
function getStockedLines({ sale: { quote } }: Order): Line[] {
  if (quote.booking) return [];
  return quote.supplied ? quote.lines.filter(({ counterIds }) => counterIds) : quote.lines;
}

const getCounterId = ({ counterIds, itemId }: Line): string => counterIds?.[0] ?? stockCounterId(itemId);

/** `removed` units were shipped, or were refunded without restocking, and have not been put back. */
function countUnits(order: Order, line: Line): { committed: number; removed: number } {
  const unrestocked = line.quantity - unitsOf(order.restocked ?? [], line.id);
  const committed = order.canceledAtMs === undefined ? Math.min(owedQuantity(order, line), unrestocked) : 0;
  // Restocking is recorded only for tracked lines.
  return { committed, removed: line.counterIds ? unrestocked - committed : fulfilledQuantity(order, line.id) };
}

/** Goes in the commit that creates the order. */
export const commitStock = (order: Order): Change[] =>
  getStockedLines(order).map((line) =>
    insertCommitment({
      order_id: order.id,
      line_id: line.id,
      shop_id: order.sale.shopId,
      counter_id: getCounterId(line),
      quantity: line.quantity,
    }),
  );

/** Records what an amendment from `before` to `after` has shipped, released or put back. */
export const updateStockLedger = (before: Order, after: Order): Change[] =>
  getStockedLines(after).flatMap((line) => {
    const previous = countUnits(before, line);
    const { committed, removed } = countUnits(after, line);
    if (committed === previous.committed && removed === previous.removed) return [];
    return updateLine({
      order_id: after.id,
      line_id: line.id,
      shop_id: after.sale.shopId,
      counter_id: getCounterId(line),
      order_revision: before.revision + 1,
      committed,
      moved: removed - previous.removed,
    });
  });
