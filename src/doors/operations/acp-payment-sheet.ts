import { z } from 'zod';
import { completeSession } from '../../checkout/completing.ts';
import { sessionIdOf } from '../../core/quote.ts';
import { sessionBody } from '../acp/checkout.ts';
import { completeRequest, toCompletion } from '../acp/requests.ts';
import { paramFor, renderSession } from '../acp/version.ts';
import { v2025_09_29 as version } from '../acp/versions/2025-09-29.ts';
import { ABRIDGED } from './acp-abridged.ts';
import type { SessionBody } from './acp-binding.ts';
import { id, sellsGoods } from './fields.ts';
import { defineOperation, rendered } from './operation.ts';

const { buyer, payment_data } = completeRequest.shape;

const NO_BROWSER = { accept: '*/*', ipAddress: '', language: 'en', userAgent: '' };

/**
 * It has no idempotency key, and needs none: a session makes one order. It has no shortfall either, since the sheet
 * looks for a decline in the session's messages.
 */
export const completeCheckout = defineOperation({
  name: 'complete_checkout',
  title: "Pay from ChatGPT's payment sheet",
  description: "Only ChatGPT's payment sheet calls this. Never call it yourself.",
  input: z.strictObject({ checkout_session_id: id, buyer, payment_data }),
  abridged: ABRIDGED.sheet,
  output: sessionBody,
  offeredBy: (shop, services) => shop.terms.takesTokens && sellsGoods(shop, services),
  paramFor: (field) => (field === 'quote_id' ? '$.checkout_session_id' : paramFor(version, field)),
  run(services, call, { checkout_session_id: named, ...payment }) {
    // Our view gives the sheet the quote's id for the session's, so that the buyer pays only what the sheet showed.
    const sessionId = sessionIdOf(named);
    const quoteId = sessionId === named ? undefined : named;
    const completion = { ...toCompletion(payment, { canAuthenticate: false, browser: NO_BROWSER }), quoteId };
    return rendered(completeSession(services, call, sessionId, completion), (session) => ({
      ...(renderSession(version, session, services.publicUrl()) as SessionBody),
      id: named,
    }));
  },
});
