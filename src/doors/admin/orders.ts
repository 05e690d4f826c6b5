import { z } from 'zod';
import { actorOf } from '../../authority/bindings.ts';
import { payersOf } from '../../authority/directory.ts';
import { bookingOf } from '../../core/order.ts';
import { notFound } from '../../core/refusal.ts';
import { getOrder } from '../../orders/orders.ts';
import { bookingPdf } from '../../orders/papers/papers.ts';
import { isoTime } from '../../platform/time.ts';
import { statusAt } from '../../reports/progress.ts';
import type { Door } from '../door.ts';
import { sendPdf } from '../http/pdf.ts';
import { orderBody, renderOrder } from './order-view.ts';
import { described, oneInShop, SHOP } from './route.ts';
import { detail, renderSale, saleBody } from './sale-view.ts';

const sessionBody = saleBody.extend({
  id: z.string(),
  status: z.string(),
  order_id: z.string().optional(),
  intent_trace: detail,
  created_at: z.iso.datetime(),
  expires_at: z.iso.datetime(),
});

export const orderRoutes: Door = async (app, services) => {
  const charged = z.array(z.object({ name: z.string(), email: z.string().optional(), cost_centre: z.string() }));
  const oneOrder = orderBody.extend({
    cost_centres: charged.describe('Of its travellers, as the directory has them now.'),
  });
  app.get(`${SHOP}/orders/:id`, described('Read an order', { params: oneInShop }, oneOrder), async ({ params }) => {
    const order = await getOrder(services, params.shop, params.id);
    const buyer = actorOf(await services.callers.credential(order.sale.keyId));
    const payers = await payersOf(services, params.shop, bookingOf(order), buyer);
    const cost_centres = payers.flatMap(({ costCentre, ...who }) =>
      costCentre ? { ...who, cost_centre: costCentre } : [],
    );
    return { ...renderOrder(order, services), cost_centres };
  });

  app.get(
    `${SHOP}/orders/:id/booking/pdf`,
    described("Download a booking's e-ticket or voucher (application/pdf)", { params: oneInShop }, z.unknown()),
    async ({ params }, reply) => {
      const order = await getOrder(services, params.shop, params.id);
      return sendPdf(reply, await bookingPdf(services, await services.shops.read(params.shop), order));
    },
  );

  const summary = 'Read a session, with what agents are never shown';
  app.get(`${SHOP}/sessions/:id`, described(summary, { params: oneInShop }, sessionBody), async ({ params }) => {
    const session = await services.journal.latest(params.id, true);
    if (session?.shopId !== params.shop) throw notFound('checkout session');
    const { id, orderId, signals, createdAtMs, expiresAtMs } = session;
    return {
      id,
      status: statusAt(session, services.clock.nowMs()),
      order_id: orderId,
      ...renderSale(session),
      intent_trace: signals.intentTrace,
      created_at: isoTime(createdAtMs),
      expires_at: isoTime(expiresAtMs),
    };
  });
};
