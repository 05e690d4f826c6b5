import { Readable } from 'node:stream';
import { z } from 'zod';
import { parseEndMs, parseStartMs } from '../../core/dates.ts';
import { purposeOf } from '../../core/exchange.ts';
import { contactOf } from '../../core/session.ts';
import { listOrders } from '../../orders/orders.ts';
import { isoTime } from '../../platform/time.ts';
import { catchUp } from '../../reports/catching-up.ts';
import { type Found, find, ORDER_STATUSES, SESSION_STATUSES, type Search } from '../../reports/finding.ts';
import { statusAt } from '../../reports/progress.ts';
import { csvOf, itemsOf } from '../../reports/spreadsheet.ts';
import { since1900 } from '../../shops/fields.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { orderBody, renderOrder } from './order-view.ts';
import { described, inShop, SHOP } from './route.ts';

export const catchingUp = z.boolean().describe('True after a rush of sales, while the newest may be missing.');

export const dayOrTime = z
  .union(
    [z.iso.date(), z.iso.datetime({ offset: true })],
    'must be a day such as 2027-01-31, or a time such as 2027-01-31T09:00:00Z',
  )
  .check(since1900);

/** The first moment after that day or time. */
export const msAfter = (timeZone: string, to: string): number => parseEndMs(timeZone, to) + (to.includes('T') ? 1 : 0);

const filtersFor = (statuses: string[]) =>
  z.object({
    query: z
      .string()
      .trim()
      .max(200)
      .optional()
      .describe("An id, a confirmation code, a payment reference, the buyer's email or its domain, or whole names."),
    status: z
      .string()
      .refine(
        (given) => given.split(',').every((one) => statuses.includes(one)),
        `must be among ${statuses.join(', ')}`,
      )
      .optional()
      .describe(`One or more of ${statuses.join(', ')}, separated by commas.`),
    key_id: z.string().max(100).optional(),
    from: dayOrTime.optional().describe("A day in the shop's time_zone, or a time."),
    to: dayOrTime.optional().describe('That day or time is included.'),
  });

const FILTERS = { orders: filtersFor(ORDER_STATUSES), sessions: filtersFor(SESSION_STATUSES) };

type Filters = z.output<typeof FILTERS.orders>;

const buildSearch = (list: Search['list'], shop: Shop, { query, status, key_id, from, to }: Filters): Search => ({
  list,
  shopId: shop.id,
  text: query,
  statuses: status?.split(','),
  keyId: key_id,
  from: from ? new Date(parseStartMs(shop.timeZone, from)) : undefined,
  before: to ? new Date(msAfter(shop.timeZone, to)) : undefined,
});

const listedSession = z
  .object({
    id: z.string(),
    status: z.enum(SESSION_STATUSES),
    purpose: z.enum(['purchase', 'change', 'cancellation']),
    abandoned_for: z.string().nullable().describe("One of the overview's reasons."),
    key_id: z.string(),
    platform: z.string(),
    buyer: z.object({ name: z.string().optional(), email: z.string().optional() }),
    items: z.string(),
    currency: z.string(),
    total: z.int(),
    order_id: z.string().nullable(),
    created_at: z.iso.datetime(),
    expires_at: z.iso.datetime(),
  })
  .meta({ id: 'ListedSession' });

function renderListed(found: Found, nowMs: number): z.input<typeof listedSession> {
  const { session, platform, reason } = found;
  const { name, email } = contactOf(session);
  return {
    id: session.id,
    status: statusAt(session, nowMs),
    purpose: purposeOf(session),
    abandoned_for: reason || null,
    key_id: session.keyId,
    platform,
    buyer: { name, email },
    items: itemsOf(found),
    currency: session.quote.currency,
    total: session.quote.totalMinor,
    order_id: session.orderId ?? null,
    created_at: isoTime(session.createdAtMs),
    expires_at: isoTime(session.expiresAtMs),
  };
}

export const searchRoutes: Door = async (app, services) => {
  const listing = <Item extends z.ZodType>(list: Search['list'], item: Item) =>
    described(
      `List or search ${list}, newest first`,
      { params: inShop, querystring: pageQuery.extend(FILTERS[list].shape) },
      listOf(item).extend({ catching_up: catchingUp.optional() }),
    );

  async function search(list: Search['list'], shopId: string, query: Filters & z.output<typeof pageQuery>) {
    const shop = await services.shops.read(shopId);
    const current = await catchUp(services);
    const { data, nextCursor } = await find(services, buildSearch(list, shop, query), query);
    return { data, next_cursor: nextCursor, catching_up: !current };
  }

  app.get(`${SHOP}/orders`, listing('orders', orderBody), async ({ params, query }) => {
    const { limit, cursor, ...filters } = query;
    // The plain list needs no summaries, so a script that follows it never lags.
    if (!Object.values(filters).some(Boolean))
      return renderPage(await listOrders(services, params.shop, query), (order) => renderOrder(order, services));
    const page = await search('orders', params.shop, query);
    return { ...page, data: page.data.flatMap(({ order }) => (order ? renderOrder(order, services) : [])) };
  });

  app.get(`${SHOP}/sessions`, listing('sessions', listedSession), async ({ params, query }) => {
    const page = await search('sessions', params.shop, query);
    return { ...page, data: page.data.map((found) => renderListed(found, services.clock.nowMs())) };
  });

  for (const list of ['orders', 'sessions'] as const) {
    const parts = { params: inShop, querystring: FILTERS[list] };
    const route = described(`Download the ${list} that a search finds (text/csv)`, parts, z.unknown());
    app.get(`${SHOP}/${list}.csv`, { ...route, exposeHeadRoute: false }, async ({ params, query }, reply) => {
      const shop = await services.shops.read(params.shop);
      return reply
        .type('text/csv; charset=utf-8')
        .header('content-disposition', `attachment; filename="${params.shop}-${list}.csv"`)
        .send(Readable.from(csvOf(services, buildSearch(list, shop, query)), { objectMode: false }));
    });
  }
};
