import { z } from 'zod';
import { attentionIn, CHECKLIST, checklistOf } from '../../reports/attention.ts';
import { catchUp } from '../../reports/catching-up.ts';
import { salesOver, sessionsOver } from '../../reports/overview.ts';
import type { Door } from '../door.ts';
import { described, inShop, SHOP } from './route.ts';
import { catchingUp } from './searching.ts';

const sales = z.object({
  orders: z.int(),
  gross: z.int(),
  refunded: z.int().describe('Refunds and lost disputes, on the day that they were made.'),
  net: z.int(),
});

const overviewBody = z
  .object({
    currency: z.string(),
    time_zone: z.string().describe("The shop's."),
    sales: z.object({
      days: z
        .array(sales.extend({ day: z.iso.date() }))
        .describe('Every day in time_zone, oldest first. The last is today.'),
      total: sales,
      previous: sales.describe('As many days, just before.'),
    }),
    funnel: z
      .array(
        z.object({
          platform: z.string().describe("A key's name, or an OAuth client's."),
          opened: z.int(),
          ready: z.int(),
          payment_tried: z.int(),
          ordered: z.int(),
        }),
      )
      .describe('Sessions that got at least so far.'),
    abandoned: z.array(
      z.object({
        reason: z
          .string()
          .describe(
            "ACP's reason_code, or payment_declined, provider_unavailable, price_changed, out_of_stock, region_restricted, policy, approval_rejected, approval_unanswered, details_missing, canceled or expired.",
          ),
        sessions: z.int(),
      }),
    ),
    attention: z
      .object({
        open_cases: z.int(),
        pending_approvals: z.int(),
        waiting_webhooks: z.int().describe('Tried, not taken, and still being sent.'),
        failed_webhooks: z.int(),
        failed_imports: z.int().describe('1 if the latest failed.'),
        failed_feeds: z.int(),
      })
      .describe('Counted up to 1,000.'),
    checklist: z.array(z.object({ id: z.enum(CHECKLIST), title: z.string(), done: z.boolean() })),
    catching_up: catchingUp,
  })
  .meta({ id: 'Overview' });

const period = z.object({ days: z.coerce.number().int().min(1).max(366).default(30) });

export const overviewRoutes: Door = async (app, services) => {
  app.get(
    `${SHOP}/overview`,
    described('Read sales, the funnel and what needs attention', { params: inShop, querystring: period }, overviewBody),
    async ({ params, query: { days } }) => {
      const shop = await services.shops.read(params.shop);
      const current = await catchUp(services);
      const [sales, sessions, attention, checklist] = await Promise.all([
        salesOver(services, shop, days),
        sessionsOver(services, shop, days),
        attentionIn(services, shop),
        checklistOf(services, shop),
      ]);
      return {
        currency: shop.priceList.currency,
        time_zone: shop.timeZone,
        sales,
        ...sessions,
        attention,
        checklist,
        catching_up: !current,
      };
    },
  );
};
