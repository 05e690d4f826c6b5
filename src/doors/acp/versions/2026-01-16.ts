import type { Line } from '../../../core/quote.ts';
import type { Buyer, Session } from '../../../core/session.ts';
import type { Message } from '../messages.ts';
import { CARD_NETWORKS } from '../payment-handler.ts';
import type { Version } from '../version.ts';
import { v2026_01_30 as newer } from './2026-01-30.ts';

const ERROR_CODES = ['missing', 'invalid', 'out_of_stock', 'payment_declined', 'requires_3ds'];

export const CARD_METHODS = [{ type: 'card', supported_card_networks: CARD_NETWORKS }];

/** These versions know of no provider but Stripe, so a shop that is paid only by link names none. */
export const tokenProvider = ({ terms }: Session, methods: unknown[], merchantId?: string) => ({
  payment_provider: terms.takesTokens
    ? { provider: 'stripe', merchant_id: merchantId, supported_payment_methods: methods }
    : undefined,
});

export const lineAmounts = (line: Line) => ({
  id: line.id,
  item: { id: line.itemId, quantity: line.quantity },
  base_amount: line.baseMinor,
  discount: line.discountMinor,
  subtotal: line.baseMinor - line.discountMinor,
  tax: line.taxMinor,
  total: line.totalMinor,
});

/** Both names are required here, though a newer version may have given only a full name, or none. */
function renderBuyer({ firstName, lastName, fullName = '', email, phone }: Buyer) {
  const [first = '', ...rest] = fullName.trim().split(/\s+/);
  return { first_name: firstName ?? first, last_name: lastName ?? rest.join(' '), email, phone_number: phone };
}

/** There are no warnings and few codes. A changed price must not pass as mere information. */
function simplify(message: Message): Message {
  if (message.type === 'error' || message.code === 'price_change') {
    return { ...message, type: 'error', code: ERROR_CODES.find((code) => code === message.code) ?? 'invalid' };
  }
  return { ...message, type: 'info', code: undefined };
}

export const v2026_01_16: Version = {
  ...newer,
  id: '2026-01-16',
  paths: { ...newer.paths, items: '$.items', token: '$.payment_data.token' },
  hasContinueUrl: false,
  hasTaxBreakdown: false,
  statuses: {
    pending_approval: 'not_ready_for_payment',
    awaiting_payment: 'ready_for_payment',
    requires_escalation: 'ready_for_payment',
  },
  linkTypes: { shipping_policy: undefined, contact_us: undefined, support: undefined },
  buyer: renderBuyer,
  line: (line) => ({
    ...lineAmounts(line),
    name: line.title,
    images: line.imageUrl && [line.imageUrl],
    unit_amount: line.unitMinor,
  }),
  message: (message, param) => newer.message(simplify(message), param),
  payment: (session) => tokenProvider(session, CARD_METHODS, session.shopId),
  fulfillment: (session, selections, version) => ({
    ...newer.fulfillment(session, selections, version),
    selected_fulfillment_options: selections.map(({ type, ...choice }) => ({ type, [type]: choice })),
  }),
  extras: () => ({}),
};
