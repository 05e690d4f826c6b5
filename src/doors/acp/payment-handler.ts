import { Refusal } from '../../core/refusal.ts';
import type { Session } from '../../core/session.ts';
import type { Shop } from '../../shops/shop.ts';

export const CARD_HANDLER_ID = 'card_tokenized';
export const CARD_NETWORKS = ['visa', 'mastercard', 'amex', 'discover'];

/**
 * Returns the validation error to send for `refusal`. If `shop` takes no tokens, no correction of `payment_data` can
 * succeed, so the message points to the payment link and names no handler.
 */
export function addHandlerAdvice(refusal: Refusal, shop: Shop): Refusal {
  if (shop.terms.takesTokens || !/^\$(\.payload)?\.payment_data\b/.test(refusal.field ?? '')) return refusal;
  const message =
    "This shop has no payment handler, and takes no payment_data. Send the buyer to the session's payment link, which is in continue_url or in messages.";
  return new Refusal('invalid', 'invalid', message, refusal.field);
}

/** ACP's tokenized card handler. It takes Stripe's shared payment tokens and our own vault tokens. */
export const cardHandler = ({ shopId, terms }: Session) => ({
  id: CARD_HANDLER_ID,
  name: 'dev.acp.tokenized.card',
  version: '2026-01-22',
  spec: 'https://acp.dev/handlers/tokenized.card',
  requires_delegate_payment: true,
  requires_pci_compliance: false,
  psp: 'stripe',
  config_schema: 'https://acp.dev/schemas/handlers/tokenized.card/config.json',
  instrument_schemas: ['https://acp.dev/schemas/handlers/tokenized.card/instrument.json'],
  config: {
    merchant_id: shopId,
    psp: 'stripe',
    accepted_brands: CARD_NETWORKS,
    supports_3ds: terms.acquirer !== undefined,
    environment: terms.live ? 'production' : 'sandbox',
  },
});
