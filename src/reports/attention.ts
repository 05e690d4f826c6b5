import type { FeedContext } from '../feeds/context.ts';
import { statusOfFeeds } from '../feeds/schedule.ts';
import type { Platform } from '../platform/platform.ts';
import type { Shop } from '../shops/shop.ts';
import type { Shops } from '../shops/shops.ts';

/** Counting stops here: the exact size of a flood is not worth the wait. */
const take = 1000;

/** What waits for a person. An import or a feed counts for as long as its latest run is one that failed. */
export async function attentionIn(context: FeedContext, shop: Shop) {
  const { prisma, clock } = context;
  const shopId = shop.id;
  const [cases, approvals, waiting, failed, lastImport, feeds] = await Promise.all([
    prisma.case.count({ where: { shopId, closedAt: null }, take }),
    prisma.approval.count({ where: { shopId, status: 'pending', expiresAt: { gt: clock.now() } }, take }),
    prisma.delivery.count({ where: { shopId, status: 'waiting' }, take }),
    prisma.delivery.count({ where: { shopId, status: 'failed' }, take }),
    prisma.importRun.findFirst({ where: { shopId }, orderBy: { id: 'desc' }, select: { status: true } }),
    statusOfFeeds(context, shop),
  ]);
  return {
    open_cases: cases,
    pending_approvals: approvals,
    waiting_webhooks: waiting,
    failed_webhooks: failed,
    failed_imports: lastImport?.status === 'failed' ? 1 : 0,
    failed_feeds: feeds.filter(({ lastRun }) => lastRun?.status === 'failed').length,
  };
}

export const CHECKLIST = ['payments', 'catalogue', 'shipping', 'links', 'key', 'operator', 'order'] as const;

/** The steps from a new shop to its first sale. */
export async function checklistOf({ prisma, shops }: Platform & { shops: Shops }, shop: Shop) {
  const anyOf = { where: { shopId: shop.id }, select: { shopId: true } };
  const [{ shipping, links }, product, key, operator, sales] = await Promise.all([
    shops.describe(shop.id),
    prisma.product.findFirst({ ...anyOf, orderBy: { id: 'asc' }, select: { digital: true } }),
    prisma.key.findFirst({ ...anyOf, where: { shopId: shop.id, kind: { not: 'anonymous' }, revokedAt: null } }),
    prisma.operatorRole.findFirst(anyOf),
    prisma.dailySales.findFirst(anyOf),
  ]);
  const stocked = product !== null || shop.shelves.size > 0 || shop.suppliers.size > 0;
  const steps: Record<(typeof CHECKLIST)[number], [title: string, done: unknown]> = {
    payments: ['Connect a payment provider', shop.providers.size > 0],
    catalogue: ['Import what you sell', stocked],
    shipping: ['Say how goods are shipped', shipping.length > 0 || (stocked && product?.digital !== false)],
    links: ['Link your terms and privacy policy', links.terms_of_use && links.privacy_policy],
    key: ['Create a key for an agent', key],
    operator: ['Invite an operator', operator],
    order: ['Take a first order', sales],
  };
  return CHECKLIST.map((id) => ({ id, title: steps[id][0], done: Boolean(steps[id][1]) }));
}
