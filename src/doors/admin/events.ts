import { z } from 'zod';
import { DELIVERY_STATUSES, type Delivery, listDeliveries, replayEvent } from '../../orders/events/deliveries.ts';
import { isoTime } from '../../platform/time.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { described, inShop, oneInShop, originOf, SHOP, unwrap } from './route.ts';

const deliveryBody = z
  .object({
    id: z.string().describe('Sent as Request-Id.'),
    order_id: z.string(),
    key_id: z.string().nullable().describe("Null for one of the shop's own webhooks."),
    url: z.string().nullable().describe('Null once the key is revoked, or the shop has dropped the webhook.'),
    api_version: z.string(),
    body: z.looseObject({ type: z.string() }),
    status: z.enum(DELIVERY_STATUSES).describe('`failed`: not taken in three days. `dropped`: its receiver is gone.'),
    tries: z.int(),
    last_status: z.int().nullable().describe("The receiver's HTTP status, if it answered."),
    last_error: z.string().nullable(),
    tried_at: z.iso.datetime(),
    occurred_at: z.iso.datetime(),
  })
  .meta({ id: 'WebhookDelivery' });

const listQuery = pageQuery.extend({
  status: deliveryBody.shape.status.optional(),
  order_id: z.string().max(100).optional(),
});

const renderDelivery = (event: Delivery): z.input<typeof deliveryBody> => ({
  id: event.id,
  order_id: event.orderId,
  key_id: event.keyId ?? null,
  url: event.url ?? null,
  api_version: event.version,
  body: JSON.parse(event.body),
  status: event.status,
  tries: event.tries,
  last_status: event.lastStatus,
  last_error: event.lastError,
  tried_at: event.triedAt.toISOString(),
  occurred_at: isoTime(event.atMs),
});

export const eventRoutes: Door = async (app, services) => {
  app.get(
    `${SHOP}/webhook_deliveries`,
    described(
      'List the order events that have been tried, newest first',
      { params: inShop, querystring: listQuery },
      listOf(deliveryBody),
    ),
    async ({ params, query: { status, order_id: orderId, ...page } }) =>
      renderPage(await listDeliveries(services, params.shop, { status, orderId }, 'desc', page), renderDelivery),
  );

  app.post(
    `${SHOP}/webhook_deliveries/:id/replay`,
    described('Send an order event again', { params: oneInShop }, z.object({ id: z.string(), queued: z.boolean() })),
    async (request, reply) => {
      const { shop, id } = request.params;
      unwrap(reply, await replayEvent(services, shop, id, originOf(services, request, 'replay_event')));
      return { id, queued: true };
    },
  );
};
