import { z } from 'zod';
import { sum } from '../../core/money.ts';
import type { Account } from './account.ts';
import { checkChargeable, currencyCode } from './amounts.ts';
import { type Context, endpoint, expand, flag, integer, metadata } from './endpoint.ts';
import { invalidRequest, lookUp } from './errors.ts';
import { list, listParams } from './list.ts';
import { type CheckoutSession, newId, nowSeconds } from './objects.ts';
import { cancelIntent, captureMethod } from './payment-intents.ts';

export const CHECKOUT_PATH = '/checkout';

const feature = z.strictObject({ enabled: flag }).optional();

const lineItem = z.strictObject({
  quantity: integer,
  price_data: z.strictObject({
    currency: currencyCode,
    unit_amount: integer,
    product_data: z.strictObject({ name: z.string().min(1) }),
  }),
});

const createParams = {
  mode: z.literal('payment'),
  line_items: z.tuple([lineItem], lineItem),
  success_url: z.url(),
  cancel_url: z.url().optional(),
  customer_email: z.email({ pattern: z.regexes.unicodeEmail }).optional(),
  metadata,
  payment_intent_data: z
    .strictObject({ description: z.string().max(1000).optional(), metadata, capture_method: captureMethod })
    .optional(),
  adaptive_pricing: feature,
  allow_promotion_codes: flag.optional(),
  automatic_tax: feature,
  managed_payments: feature,
};

function create(params: z.infer<z.ZodObject<typeof createParams>>, { account, origin }: Context): CheckoutSession {
  const { currency } = params.line_items[0].price_data;
  const amount = sum(params.line_items, (line) => line.quantity * line.price_data.unit_amount);
  checkChargeable(amount, currency);
  const id = newId('cs_test');
  const session: CheckoutSession = {
    id,
    object: 'checkout.session',
    created: nowSeconds(),
    status: 'open',
    payment_status: 'unpaid',
    payment_intent: null,
    amount_total: amount,
    currency,
    customer_email: params.customer_email ?? null,
    metadata: params.metadata,
    url: `${origin}${CHECKOUT_PATH}/${id}`,
    success_url: params.success_url,
    cancel_url: params.cancel_url ?? null,
  };
  account.sessions.set(id, session);
  account.sales.set(id, {
    description: params.line_items.map((line) => line.price_data.product_data.name).join(', '),
    intent: {
      metadata: params.payment_intent_data?.metadata ?? {},
      capture_method: params.payment_intent_data?.capture_method ?? 'automatic',
    },
  });
  return session;
}

export function openSession(account: Account, id: string): CheckoutSession {
  const session = lookUp(account.sessions, id);
  if (session.status !== 'open') throw invalidRequest(`This Checkout Session is ${session.status}.`);
  return session;
}

export function expireSession(account: Account, id: string): CheckoutSession {
  const session = openSession(account, id);
  if (session.payment_intent) cancelIntent(account, session.payment_intent, 'expired');
  return account.record('checkout.session.expired', { ...session, status: 'expired', url: null });
}

function expanded(account: Account, session: CheckoutSession, fields: string[]): object {
  if (!session.payment_intent || !fields.includes('payment_intent')) return session;
  return { ...session, payment_intent: lookUp(account.intents, session.payment_intent) };
}

export const checkoutSessionEndpoints = [
  endpoint('POST', '/v1/checkout/sessions', createParams, create),
  endpoint('POST', '/v1/checkout/sessions/:id/expire', { expand }, (params, { account, id }) =>
    expanded(account, expireSession(account, id), params.expand),
  ),
  endpoint('GET', '/v1/checkout/sessions/:id', { expand }, (params, { account, id }) =>
    expanded(account, lookUp(account.sessions, id), params.expand),
  ),
  endpoint('GET', '/v1/checkout/sessions', listParams, (params, { account }) => list(account.sessions, params)),
];
