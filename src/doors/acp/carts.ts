import { z } from 'zod';
import { type Cart, cancelCart, openCart, readCart, replaceCart } from '../../checkout/carts.ts';
import type { Call } from '../../checkout/perform.ts';
import { totalsOf } from '../../core/quote.ts';
import { Refusal } from '../../core/refusal.ts';
import { isoTime } from '../../platform/time.ts';
import type { Door } from '../door.ts';
import { type Exchange, serve } from './endpoint.ts';
import { messageAbout } from './messages.ts';
import { toRevision, updateRequest } from './requests.ts';
import { paramFor, renderTotal } from './version.ts';

const FIRST_VERSION = '2026-04-17';

const cartRequest = updateRequest.pick({ line_items: true, buyer: true }).required({ line_items: true });

const parts = z.array(z.looseObject({}));

const cartBody = z
  .looseObject({
    id: z.string(),
    currency: z.string(),
    line_items: parts,
    totals: parts,
    messages: parts,
    expires_at: z.string(),
  })
  .meta({ id: 'Cart', description: "Follows ACP's own schema." });

const renderCart = ({ id, buyer, quote, expiresAtMs }: Cart, { dialect }: Exchange<unknown>) => ({
  id,
  currency: quote.currency,
  buyer: buyer?.email ? dialect.buyer(buyer) : undefined,
  line_items: quote.lines.map((line) => dialect.line(line, quote)),
  totals: totalsOf(quote).map((row) => renderTotal(dialect, row)),
  messages: quote.problems.map((problem) => dialect.message(messageAbout(problem), paramFor(dialect, problem.field))),
  expires_at: isoTime(expiresAtMs),
});

function callOf({ call, dialect }: Exchange<unknown>): Call {
  if (dialect.id >= FIRST_VERSION) return call;
  throw new Refusal('invalid', 'version_without_carts', `Carts need API-Version ${FIRST_VERSION} or later.`);
}

/** A key may do to a cart what it may do to a session. */
export const cartRoutes: Door = async (app, services) => {
  const onCart = { url: '/carts/:id', response: [200, cartBody] as [number, z.ZodType], render: renderCart };

  serve(app, services, {
    ...onCart,
    method: 'POST',
    url: '/carts',
    operationId: 'create_cart',
    tool: 'create_checkout_session',
    summary: 'Make a cart',
    body: cartRequest,
    response: [201, cartBody],
    run: (exchange) => openCart(services, callOf(exchange), toRevision(exchange.body)),
  });
  serve(app, services, {
    ...onCart,
    method: 'GET',
    operationId: 'get_cart',
    tool: 'get_checkout_session',
    summary: "Read a cart, at today's prices",
    run: (exchange) => readCart(services, callOf(exchange), exchange.id),
  });
  serve(app, services, {
    ...onCart,
    method: 'PUT',
    operationId: 'update_cart',
    tool: 'update_checkout_session',
    summary: "Replace a cart's items and buyer",
    body: cartRequest,
    run: (exchange) => replaceCart(services, callOf(exchange), exchange.id, toRevision(exchange.body)),
  });
  serve(app, services, {
    ...onCart,
    method: 'POST',
    url: '/carts/:id/cancel',
    operationId: 'cancel_cart',
    tool: 'cancel_checkout_session',
    summary: 'Cancel a cart',
    run: (exchange) => cancelCart(services, callOf(exchange), exchange.id),
  });
};
