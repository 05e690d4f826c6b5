import { notFound, Refusal } from '../../core/refusal.ts';
import { at, defineChange } from '../../platform/database/change.ts';
import { type Answer, type Origin, transactOnce } from '../../platform/idempotency.ts';
import { firstIdAt } from '../../platform/ids.ts';
import { type Page, type PageRequest, readPage } from '../../platform/paging.ts';
import type { Platform } from '../../platform/platform.ts';
import { DAY_MS, MINUTE_MS } from '../../platform/time.ts';
import type { OrderContext } from '../news.ts';
import { jobFor, type OrderEvent, receiverOf } from './event.ts';

export const DELIVERY_STATUSES = ['waiting', 'delivered', 'failed', 'dropped'] as const;

const KEPT_MS = 30 * DAY_MS;
const TIDY_EVERY_MS = MINUTE_MS;
/** A minute of the busiest shop's. */
const TIDIED_AT_ONCE = 100_000;

interface Try {
  status: (typeof DELIVERY_STATUSES)[number];
  lastStatus: number | null;
  lastError: string | null;
}

export interface Delivery extends OrderEvent, Try {
  /** Absent when the receiver is gone. */
  url?: string;
  tries: number;
  triedAt: Date;
}

interface Among {
  status?: Try['status'];
  orderId?: string;
}

const insertTry = defineChange({
  name: 'tries',
  columns: {
    id: 'text',
    shop_id: 'text',
    order_id: 'text',
    payload: 'text',
    status: 'text',
    last_status: 'int',
    last_error: 'text',
    at_ms: 'bigint',
  },
  writes: {
    upsert: `INSERT INTO deliveries AS d (id, shop_id, order_id, payload, status, tries, last_status, last_error, tried_at)
      SELECT DISTINCT ON (id) id, shop_id, order_id, payload, status, 1, last_status, last_error, ${at('at_ms')} FROM tries
      ON CONFLICT (id) DO UPDATE SET status = excluded.status, tries = d.tries + 1, last_status = excluded.last_status,
        last_error = excluded.last_error, tried_at = excluded.tried_at`,
  },
});

export function recordTry({ store, clock }: Platform, shopId: string, event: OrderEvent, how: Try): Promise<void> {
  const row = insertTry({
    id: event.id,
    shop_id: shopId,
    order_id: event.orderId,
    payload: JSON.stringify(event),
    status: how.status,
    last_status: how.lastStatus,
    last_error: how.lastError,
    at_ms: clock.nowMs(),
  });
  return store.commit(shopId, [row]);
}

export async function dropDelivery({ prisma }: Platform, id: string): Promise<void> {
  await prisma.delivery.updateMany({ where: { id }, data: { status: 'dropped' } });
}

export async function listDeliveries(
  context: OrderContext,
  shopId: string,
  among: Among,
  direction: 'asc' | 'desc',
  page: PageRequest,
): Promise<Page<Delivery>> {
  const shop = await context.shops.read(shopId);
  return readPage(page, direction, async ({ id, ...query }) => {
    const kept: Delivery[] = [];
    const urls = new Map<string, string | undefined>();
    const rows = await context.prisma.delivery.findMany({ where: { shopId, id, ...among }, ...query });
    for (const { payload, ...row } of rows) {
      const event: OrderEvent = JSON.parse(payload);
      const receiverId = event.keyId ?? event.urlHash;
      if (!urls.has(receiverId)) urls.set(receiverId, (await receiverOf(context, shop, event))?.url);
      kept.push({ ...event, ...row, status: row.status as Try['status'], url: urls.get(receiverId) });
    }
    return kept;
  });
}

/** Puts an event back in the outbox as it was, for three more days. One that is still there is tried at once. */
export async function replayEvent(
  context: OrderContext,
  shopId: string,
  id: string,
  origin: Origin,
): Promise<Answer<null>> {
  const where = { shopId, id };
  const row = await context.prisma.delivery.findFirst({ where });
  const event: OrderEvent | null = row && JSON.parse(row.payload);
  if (event && !(await receiverOf(context, await context.shops.read(shopId), event))) {
    const message = "This event's key has been revoked, or its URL is no longer among the shop's webhooks.";
    throw new Refusal('conflict', 'receiver_gone', message);
  }
  return transactOnce(context, shopId, origin, async (tx) => {
    const ended = { ...where, status: { not: 'waiting' } };
    const { count } = await tx.delivery.updateMany({ where: ended, data: { status: 'waiting' } });
    if (!event) throw notFound('delivery');
    const job = jobFor(event);
    if (count > 0) await context.outbox.stageIn(tx, shopId, [job]);
    else await tx.job.updateMany({ where: { lane: job.lane }, data: { dueAt: context.clock.now() } });
    return null;
  });
}

/** One that failed is kept as long as traces are, to be replayed. The result stops it. */
export const forgetOldDeliveries = ({ prisma, clock, scheduler }: Platform): (() => Promise<void>) =>
  scheduler.repeat(TIDY_EVERY_MS, async () => {
    const cutoffMs = clock.nowMs() - KEPT_MS;
    await prisma.$executeRaw`
      DELETE FROM deliveries WHERE id = ANY (ARRAY(
        SELECT id FROM deliveries WHERE id < ${firstIdAt('evt', cutoffMs)} AND tried_at < ${new Date(cutoffMs)}
          AND status IN ('delivered', 'dropped') LIMIT ${TIDIED_AT_ONCE}))`;
  });
