import { orderTrace, sessionTrace } from '../../checkout/tracing.ts';
import { getOrder } from '../../orders/orders.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { renderTraceLine, traceLine } from '../http/trace-view.ts';
import { described, oneInShop, SHOP } from './route.ts';

const options = (summary: string) =>
  described(summary, { params: oneInShop, querystring: pageQuery }, listOf(traceLine));

export const traceRoutes: Door = async (app, services) => {
  const { secrets } = services;

  app.get(`${SHOP}/sessions/:id/trace`, options("Read a session's trace, oldest first"), async ({ params, query }) =>
    renderPage(await sessionTrace(services, params.shop, params.id, query), (row) => renderTraceLine(row, secrets)),
  );

  app.get(`${SHOP}/orders/:id/trace`, options("Read an order's trace, oldest first"), async ({ params, query }) => {
    const order = await getOrder(services, params.shop, params.id);
    return renderPage(await orderTrace(services, order, query), (row) => renderTraceLine(row, secrets, order));
  });
};
