import type { Order } from '../core/order.ts';
import { notFound } from '../core/refusal.ts';
import { at, type Change, defineChange } from '../platform/database/change.ts';
import type { Transaction } from '../platform/database/database.ts';
import type { Order as Row } from '../platform/database/generated/client.ts';
import { type Page, type PageRequest, readPage } from '../platform/paging.ts';
import type { Platform } from '../platform/platform.ts';

const insertRow = defineChange({
  name: 'sales',
  columns: {
    id: 'text',
    shop_id: 'text',
    session_id: 'text',
    total_minor: 'bigint',
    currency: 'text',
    provider: 'text',
    payment_reference: 'text',
    revision: 'int',
    at_ms: 'bigint',
  },
  writes: {
    insert: `INSERT INTO orders (id, shop_id, session_id, total_minor, currency, provider, payment_reference, sale, created_at)
      SELECT id, shop_id, session_id, total_minor, currency, provider, payment_reference,
        (SELECT state FROM entries e WHERE e.session_id = s.session_id AND e.revision = s.revision), ${at('at_ms')}
      FROM sales s`,
  },
});

/** Goes in the commit that appends the completed session, whose text it copies. */
export const insertOrder = ({ id, sale, payment }: Order): Change =>
  insertRow({
    id,
    shop_id: sale.shopId,
    session_id: sale.id,
    total_minor: sale.quote.totalMinor,
    currency: sale.quote.currency,
    provider: payment?.provider ?? null,
    payment_reference: payment?.reference ?? null,
    revision: sale.revision,
    at_ms: sale.updatedAtMs,
  });

const rewriteRow = defineChange({
  name: 'orders_rewritten',
  columns: { id: 'text', revision: 'int', history: 'text' },
  writes: {
    update: `UPDATE orders o SET history = r.history,
        revision = CASE WHEN o.revision = r.revision THEN o.revision + 1 ELSE refuse('order') END
      FROM orders_rewritten r WHERE o.id = r.id`,
  },
  // Of two rows that match one order, an UPDATE would drop one in silence.
  failsIf: 'SELECT FROM orders_rewritten GROUP BY id HAVING count(*) > 1',
});

/** Saves the order's history, or fails the commit if anyone has written to the order since it was read. */
export const rewriteOrder = ({ id, revision, sale, payment, ...history }: Order): Change =>
  rewriteRow({ id, revision, history: JSON.stringify(history) });

export const fromRow = ({ id, revision, sale, history, provider, paymentReference }: Row): Order => ({
  id,
  revision,
  sale: JSON.parse(sale),
  ...(history ? JSON.parse(history) : { fulfillments: [], refunds: [], disputes: [] }),
  payment: provider && paymentReference ? { provider, reference: paymentReference } : undefined,
});

export async function getOrder({ prisma }: Platform, shopId: string, id: string): Promise<Order> {
  const row = await prisma.order.findFirst({ where: { id, shopId } });
  if (!row) throw notFound('order');
  return fromRow(row);
}

/** Reads an order, and keeps every other writer from it until the transaction ends. */
export async function lockOrder(tx: Transaction, id: string): Promise<Order> {
  await tx.$executeRaw`SELECT FROM orders WHERE id = ${id} FOR UPDATE`;
  return fromRow(await tx.order.findUniqueOrThrow({ where: { id } }));
}

export function listOrders({ prisma }: Platform, shopId: string, page: PageRequest): Promise<Page<Order>> {
  return readPage(page, 'desc', async ({ id, ...query }) =>
    (await prisma.order.findMany({ where: { shopId, id }, ...query })).map(fromRow),
  );
}
