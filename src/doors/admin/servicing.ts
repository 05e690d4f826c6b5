import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { refundNoShow } from '../../checkout/changes/no-shows.ts';
import { Refusal } from '../../core/refusal.ts';
import { cancelOrder, fulfilOrder, refundOrder, type Service } from '../../orders/servicing.ts';
import { amountMinor, complain, label, webUrl } from '../../shops/fields.ts';
import type { Door } from '../door.ts';
import { ids } from '../operations/fields.ts';
import { paramOf } from '../operations/operation.ts';
import { orderBody, refundBody, renderOrder, renderRefunds } from './order-view.ts';
import { described, oneInShop, originOf, SHOP, unwrap } from './route.ts';

const lineItem = z.strictObject({
  id: z.string().max(500).describe("The line's id, or its item's."),
  quantity: z.int().min(1),
});

const refundLineItem = lineItem.extend({
  shipped: z
    .boolean()
    .optional()
    .describe('Whether these units have shipped. Required for part of a line that has shipped and unshipped units.'),
});

const createLineList = <Item extends z.ZodType>(item: Item) => z.array(item).min(1).max(1000).optional();

const reason = z.string().trim().min(1).max(500).optional();

const newFulfillment = z.strictObject({
  status: z.enum(['processing', 'shipped', 'delivered', 'fulfilled']).describe('`fulfilled` means `delivered`.'),
  line_items: createLineList(lineItem).describe('By default, everything that can move to the status.'),
  carrier: label.optional(),
  tracking_number: label.optional(),
  tracking_url: webUrl.optional(),
  force: z.boolean().optional().describe("Send the units despite the order's `fulfillment_hold`."),
});

const newRefund = z
  .strictObject({
    amount: amountMinor.min(1).optional(),
    line_items: createLineList(refundLineItem),
    shipping: z.boolean().default(false).describe('Also refund what is left of the shipping.'),
    restock: z.boolean().default(false).describe('Put the units back on sale.'),
    reason,
  })
  .superRefine(({ amount, line_items, shipping, restock }, context) => {
    const byLine = line_items !== undefined || shipping;
    if (amount === undefined && !byLine)
      complain(context, ['amount'], 'is required, unless line_items or shipping is given');
    if (amount !== undefined && byLine) complain(context, ['amount'], 'cannot be given with line_items or shipping');
    if (restock && !line_items) complain(context, ['restock'], 'needs line_items');
  });

const cancellation = z.strictObject({ restock: z.boolean().default(true), reason });

const noShow = z.strictObject({
  passenger_ids: ids.describe('By default, everyone.'),
  leg_ids: ids.describe('By default, every leg that has left.'),
});

export const servicingRoutes: Door = async (app, services) => {
  const serviceOf = (request: FastifyRequest, operation: string): Service => {
    const { shop, id } = request.params as z.output<typeof oneInShop>;
    const origin = { ...originOf(services, request, operation), orderId: id, trace: { input: request.body } };
    return { shopId: shop, orderId: id, origin };
  };

  app.post(
    `${SHOP}/orders/:id/fulfillments`,
    described(
      'Mark some or all of an order as on its way',
      { params: oneInShop, body: newFulfillment },
      orderBody,
      201,
    ),
    async (request, reply) => {
      const { status, line_items, carrier, tracking_number, tracking_url, force } = request.body;
      const answer = await fulfilOrder(services, serviceOf(request, 'fulfil_order'), {
        status: status === 'fulfilled' ? 'delivered' : status,
        lines: line_items,
        carrier,
        trackingNumber: tracking_number,
        trackingUrl: tracking_url,
        force,
      });
      return renderOrder(unwrap(reply.code(201), answer), services);
    },
  );

  app.post(
    `${SHOP}/orders/:id/refunds`,
    described('Refund an amount, or what some lines paid', { params: oneInShop, body: newRefund }, refundBody, 201),
    async (request, reply) => {
      const { amount, line_items: lines = [], shipping, restock, reason } = request.body;
      const asked = amount === undefined ? { lines, shipping, restock } : { amountMinor: amount };
      const answer = await refundOrder(services, serviceOf(request, 'refund_order'), asked, reason);
      return renderRefunds(unwrap(reply.code(201), answer));
    },
  );

  app.post(
    `${SHOP}/orders/:id/cancel`,
    described('Cancel and refund an order that has not shipped', { params: oneInShop, body: cancellation }, orderBody),
    async (request, reply) => {
      const { restock, reason } = request.body;
      const answer = await cancelOrder(services, serviceOf(request, 'cancel_order'), restock, reason);
      return renderOrder(unwrap(reply, answer), services);
    },
  );

  app.post(
    `${SHOP}/orders/:id/no-show`,
    described("Refund a no-show's taxes and airport fees", { params: oneInShop, body: noShow }, orderBody),
    async (request, reply) => {
      const absent = { travellerIds: request.body.passenger_ids, legIds: request.body.leg_ids };
      const answer = await refundNoShow(services, serviceOf(request, 'refund_no_show'), absent).catch((error) => {
        if (error instanceof Refusal && error.field) error.field = paramOf(error.field);
        throw error;
      });
      return renderOrder(unwrap(reply, answer), services);
    },
  );
};
