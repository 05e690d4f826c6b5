import { salesOf } from '../../../../src/core/order.ts';
import { fromRow } from '../../../../src/orders/orders.ts';

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

const SESSIONS = `SELECT DISTINCT ON (session_id) session_id AS id, state::json ->> 'status' AS status,
    state::json ->> 'orderId' AS "orderId"
  FROM journal WHERE revision IS NOT NULL ORDER BY session_id, revision DESC`;

/** Both sides, once all is quiet: what the simulators have on their ledgers, and what Postgres has. */
export async function readBooks(world) {
  const { shops, told, keysSinceMs, postgres } = world;
  const orders = (await postgres.query('SELECT *, payment_reference AS "paymentReference" FROM orders')).map(fromRow);
  return {
    shops,
    told,
    keysSinceMs,
    payments: shops.flatMap(({ accounts }) =>
      Object.entries(accounts).flatMap(([provider, account]) =>
        account.payments().map((each) => ({ ...each, provider })),
      ),
    ),
    bookings: shops.flatMap(({ id, supplier }) => supplier?.bookings().map((each) => ({ ...each, shopId: id })) ?? []),
    orders,
    /** Each order's purchase, and each of its changes. */
    sales: orders.flatMap((order) =>
      salesOf(order).map((sale) => ({ ...sale, order, sessionId: sale.changeId ?? order.sale.id })),
    ),
    sessions: new Map((await postgres.query(SESSIONS)).map((session) => [session.id, session])),
    attempts: await postgres.query('SELECT * FROM attempts WHERE ended_at IS NULL'),
    refunds: await postgres.query("SELECT * FROM refunds WHERE status = 'pending'"),
    cases: await postgres.query('SELECT * FROM cases WHERE closed_at IS NULL'),
    counters: await postgres.query('SELECT * FROM counters'),
  };
}
