import { z } from 'zod';
import type { Order } from '../../core/order.ts';
import { notFound } from '../../core/refusal.ts';
import { capitalised } from '../../core/words.ts';
import { getOrder } from '../../orders/orders.ts';
import { isoTime } from '../../platform/time.ts';
import { readSources } from '../../reports/sources.ts';
import { MOMENT_KINDS, timelineOf } from '../../reports/timeline.ts';
import type { Door } from '../door.ts';
import { isByStaff, renderTraceLine, traceLine } from '../http/trace-view.ts';
import { described, oneInShop, SHOP } from './route.ts';

const entryBody = z
  .object({
    at: z.iso.datetime(),
    kind: z.enum(['call', ...MOMENT_KINDS]),
    id: z.string().nullable().describe('Of the approval, attempt, event, refund or case.'),
    summary: z.string(),
    status: z.string().describe("`accepted` or `refused` for a call. Otherwise the thing's own, as it stands now."),
    actor: z.string().nullable().describe("A key's name, a person's email, or buyer, admin or tillgate."),
    call: traceLine.nullable().describe("Its line of the trace, with the input and the policy's verdict."),
  })
  .meta({ id: 'TimelineEntry' });

const timelineBody = z.object({
  data: z.array(entryBody),
  complete: z.boolean().describe('False past 1,000 calls. The trace has the rest.'),
});

type Entry = z.input<typeof entryBody>;

function summaryOf({ operation, returned: { message, status } }: z.input<typeof traceLine>): string {
  const result = message ?? status?.replaceAll('_', ' ');
  const words = capitalised(operation.replaceAll('_', ' '));
  return result ? `${words}: ${result}` : words;
}

export const timelineRoutes: Door = async (app, services) => {
  const nameOf = async (actor: string) =>
    /^[a-z]+_[^@]+$/.test(actor) ? (await services.callers.credential(actor)).settings.name : actor;

  async function render(shopId: string, sessionId: string, order?: Order) {
    const { calls, moments, complete } = await timelineOf(services, shopId, sessionId, order);
    const data: Entry[] = [];
    for (const row of calls) {
      const call = renderTraceLine(row, services.secrets, order);
      const [kind, actor] = [isByStaff(row) ? 'operator' : 'call', await nameOf(call.actor)] as const;
      data.push({ at: call.at, kind, id: null, summary: summaryOf(call), status: call.outcome, actor, call });
    }
    for (const { atMs, actor = null, ...same } of moments) data.push({ at: isoTime(atMs), ...same, actor, call: null });
    return { data: data.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)), complete };
  }

  const route = (whose: string) =>
    described(`Read all that befell ${whose}, oldest first`, { params: oneInShop }, timelineBody);

  app.get(`${SHOP}/orders/:id/timeline`, route('an order'), async ({ params }) => {
    const order = await getOrder(services, params.shop, params.id);
    return render(params.shop, order.sale.id, order);
  });

  app.get(`${SHOP}/sessions/:id/timeline`, route('a session'), async ({ params }) => {
    const [source] = await readSources(services.prisma, [params.id]);
    if (source?.session.shopId !== params.shop) throw notFound('checkout session');
    return render(params.shop, params.id, source.order);
  });
};
