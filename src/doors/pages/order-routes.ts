import { parseCookie, stringifySetCookie } from 'cookie';
import type { FastifyRequest } from 'fastify';
import { bookingOf } from '../../core/order.ts';
import { paperOf } from '../../orders/bookings.ts';
import { invoicePdf, invoicesOf } from '../../orders/invoices/invoices.ts';
import { confirmEmail, isPassTo, orderBehindLink, PASS_LIFETIME_MS } from '../../orders/order-link.ts';
import { anonymous, bookingPdf, type PdfFile } from '../../orders/papers/papers.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { Door, Services } from '../door.ts';
import { sendPdf } from '../http/pdf.ts';
import { enforceRateLimit, RATE_LIMITS } from '../http/rate-limits.ts';
import { traceFile } from '../http/trace-view.ts';
import { checkoutUrl, orderUrl } from '../links.ts';
import type { Values } from './form.ts';
import { type OrderView, orderPage } from './order-page.ts';
import { sendPage } from './page.ts';
import type { Link } from './visit.ts';

type Route = { Params: Link & { document: string }; Body?: Values };

const COOKIE = 'order_pass';

async function loadOrderView(services: Services, request: FastifyRequest<Route>): Promise<OrderView> {
  const { params, headers } = request;
  const order = await orderBehindLink(services, params.id, params.secret);
  await enforceRateLimit(request, RATE_LIMITS.link, order.id);
  const { shopId, linkSecret } = order.sale;
  const booking = bookingOf(order);
  const confirmed = isPassTo(services, order, parseCookie(headers.cookie ?? '')[COOKIE]);
  return {
    order,
    shop: await services.shops.read(shopId),
    url: orderUrl(services.publicUrl(), order.sale),
    confirmed,
    nowMs: services.clock.nowMs(),
    linkTo: ({ sessionId }) => checkoutUrl(services.publicUrl(), { id: sessionId, linkSecret }),
    paper: booking && paperOf(services, confirmed ? booking : anonymous(booking)),
    documents: confirmed ? await invoicesOf(services, shopId, order.id) : [],
  };
}

function cookieFor(url: string, pass: string): string {
  const { pathname: path, protocol } = new URL(url);
  const lifetime = { maxAge: PASS_LIFETIME_MS / SECOND_MS };
  const scope = { path, httpOnly: true, sameSite: 'lax', secure: protocol === 'https:' } as const;
  return stringifySetCookie({ name: COOKIE, value: pass, ...lifetime, ...scope });
}

export const orderRoutes: Door = async (app, services) => {
  app.get<Route>('/:id/:secret', async (request, reply) =>
    sendPage(services, reply, orderPage(await loadOrderView(services, request))),
  );

  app.post<Route>('/:id/:secret', async (request, reply) => {
    const view = await loadOrderView(services, request);
    const values = request.body ?? {};
    await enforceRateLimit(request, RATE_LIMITS.orderEmail, view.order.id);
    const pass = confirmEmail(services, view.order, values.email ?? '');
    if (pass) return reply.header('set-cookie', cookieFor(view.url, pass)).redirect(view.url, 303);
    const errors = { email: 'That is not the email address on this order.' };
    return sendPage(services, reply.code(403), orderPage(view, { values, errors }));
  });

  const download = (path: string, draw: (view: OrderView, document: string) => Promise<PdfFile>) =>
    app.get<Route>(`/:id/:secret/${path}`, async (request, reply) => {
      const view = await loadOrderView(services, request);
      if (!view.confirmed) return reply.redirect(view.url, 303);
      await enforceRateLimit(request, RATE_LIMITS.orderDownload, view.order.id);
      return sendPdf(reply, await draw(view, request.params.document));
    });
  download('documents/:document', ({ shop, order }, document) => invoicePdf(services, shop.id, order.id, document));
  download('booking', ({ shop, order }) => bookingPdf(services, shop, order));

  app.get<Route>('/:id/:secret/trace', async (request, reply) => {
    const { order, url, confirmed } = await loadOrderView(services, request);
    if (!confirmed) return reply.redirect(url, 303);
    await enforceRateLimit(request, RATE_LIMITS.orderDownload, order.id);
    const file = await traceFile(services, order);
    return reply
      .type('application/json')
      .header('content-disposition', `attachment; filename="${order.id}.json"`)
      .send(file);
  });
};
