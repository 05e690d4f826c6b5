import { z } from 'zod';
import { parseStartMs } from '../../core/dates.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Period } from '../../payments/port.ts';
import { DAY_MS, isoTime } from '../../platform/time.ts';
import { FINDING_KINDS, reconcile } from '../../reports/reconciling/reconciling.ts';
import type { Door } from '../door.ts';
import { described, inShop, SHOP } from './route.ts';
import { dayOrTime, msAfter } from './searching.ts';

const MAX_DAYS = 92;
/** A payment is dated by its try, which a bank may confirm three days later. A daily run must still see it then. */
const DEFAULT_DAYS = 4;
const MAX_FINDINGS = 1000;

const scope = z.object({
  from: dayOrTime
    .optional()
    .describe(`A day in the shop's time_zone, or a time. The default is ${DEFAULT_DAYS} days before the end.`),
  to: dayOrTime.optional().describe('That day or time is included. The default is now.'),
  exclusive: z.stringbool().default(false).describe('Also report payments that Tillgate did not make.'),
});

const reconciliationBody = z
  .object({
    from: z.iso.datetime(),
    before: z.iso.datetime(),
    providers: z.array(
      z.object({
        provider: z.string(),
        method: z.enum(['listing', 'look_up']).describe('look_up cannot see money that no attempt here led to.'),
        payments: z.int(),
        orders: z.int().describe('Orders and paid changes.'),
        foreign: z.int().describe('Payments that Tillgate did not make.'),
        under_way: z.int().describe('Payments whose attempt is live, and not yet overdue.'),
      }),
    ),
    finding_count: z.int(),
    findings: z
      .array(
        z.object({
          kind: z.enum(FINDING_KINDS),
          provider: z.string().optional(),
          payment_id: z.string().optional(),
          order_id: z.string().optional(),
          checkout_session_id: z.string().optional(),
          amount: z.int().optional(),
          currency: z.string().optional(),
          detail: z.string(),
        }),
      )
      .describe(`The first ${MAX_FINDINGS}.`),
  })
  .meta({ id: 'Reconciliation' });

export type Reconciliation = z.output<typeof reconciliationBody>;

function parsePeriod({ from, to }: z.output<typeof scope>, timeZone: string): Period {
  const beforeMs = Math.min(to ? msAfter(timeZone, to) : Infinity, Date.now() + 1);
  const fromMs = from ? parseStartMs(timeZone, from) : beforeMs - DEFAULT_DAYS * DAY_MS;
  if (fromMs < beforeMs && beforeMs - fromMs <= MAX_DAYS * DAY_MS) return { fromMs, beforeMs };
  throw new Refusal(
    'invalid',
    'invalid',
    `from must be in the past and before to, by ${MAX_DAYS} days at most.`,
    '$.from',
  );
}

export const reconciliationRoutes: Door = async (app, services) => {
  app.get(
    `${SHOP}/reconciliation`,
    described(
      "Check orders against the providers' payments",
      { params: inShop, querystring: scope },
      reconciliationBody,
    ),
    async ({ params, query }) => {
      const shop = await services.shops.read(params.shop);
      const period = parsePeriod(query, shop.timeZone);
      const { providers, findings } = await reconcile(services, shop, { ...period, exclusive: query.exclusive });
      return {
        from: isoTime(period.fromMs),
        before: isoTime(period.beforeMs),
        providers: providers.map(({ underWay, ...coverage }) => ({ ...coverage, under_way: underWay })),
        finding_count: findings.length,
        findings: findings.slice(0, MAX_FINDINGS).map(({ paymentId, orderId, sessionId, amountMinor, ...finding }) => ({
          ...finding,
          payment_id: paymentId,
          order_id: orderId,
          checkout_session_id: sessionId,
          amount: amountMinor,
        })),
      };
    },
  );
};
