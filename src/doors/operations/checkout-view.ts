import { z } from 'zod';
import { type Approval, isOfDuplicate } from '../../core/approvals.ts';
import { displayMoney } from '../../core/display-money.ts';
import { feeOf } from '../../core/exchange.ts';
import { totalsOf } from '../../core/quote.ts';
import type { Session } from '../../core/session.ts';
import { hasEnded, TRANSITIONS } from '../../core/transitions.ts';
import type { Answer } from '../../platform/idempotency.ts';
import { isoTime } from '../../platform/time.ts';
import { NEWEST } from '../acp/dialect.ts';
import { messagesOf } from '../acp/messages.ts';
import { renderTotal } from '../acp/version.ts';
import type { Services } from '../door.ts';
import { checkoutUrl, orderUrl } from '../links.ts';
import { bookingFields, linesField, receiptFields, renderBooking, renderLines, renderReceipt } from './booking-view.ts';
import { amount, amountFields } from './fields.ts';
import { nextSteps } from './next-steps.ts';
import { paramOf, rendered, type Shortfall } from './operation.ts';

export const checkoutBody = z
  .object({
    checkout_session_id: z.string(),
    quote_id: z.string(),
    status: z.enum(Object.keys(TRANSITIONS)).describe('Only `completed` means that it is done.'),
    currency: z.string(),
    ...amountFields('total'),
    totals: z.array(
      z.looseObject({ type: z.string(), display_text: z.string(), amount: z.int(), display: z.string() }),
    ),
    lines: linesField,
    ...bookingFields,
    payment_url: z.string().describe('Show this link to the buyer.'),
    expires_at: z.iso.datetime().optional(),
    messages: z.array(
      z.object({ type: z.string(), code: z.string().optional(), param: z.string().optional(), content: z.string() }),
    ),
    next_steps: z.array(z.string()),
    hold: z.object({ hold_id: z.string(), expires_at: z.iso.datetime() }).optional(),
    approvals: z
      .array(
        z.object({
          approval_id: z.string(),
          status: z.string(),
          approver: z.string(),
          expires_at: z.iso.datetime(),
          reasons: z.array(z.looseObject({})),
        }),
      )
      .optional(),
    order: z.object(receiptFields).optional(),
  })
  .meta({ id: 'Checkout' });

export type CheckoutBody = z.input<typeof checkoutBody>;

/** Whoever confirms a duplicate is some other key's buyer, so not even a part of their address is shown. */
function approverOf(approval: Approval): string {
  const { approver } = approval;
  if (!approver) return 'the shop';
  return isOfDuplicate(approval) ? "the other booking's buyer" : approver.replace(/(?<=^.).*(?=@)/, '***');
}

const renderApproval = (approval: Approval) => ({
  approval_id: approval.id,
  status: approval.status,
  approver: approverOf(approval),
  expires_at: isoTime(approval.expiresAtMs),
  reasons: approval.reasons.map((reason) => ({ ...reason })),
});

function renderCheckout(session: Session, publicUrl: string): CheckoutBody {
  const { id, status, quote, orderId } = session;
  const { currency } = quote;
  const link = checkoutUrl(publicUrl, session);
  return {
    checkout_session_id: id,
    quote_id: quote.id,
    status,
    currency,
    ...amount('total', quote.totalMinor, currency),
    totals: totalsOf(quote).map((row) => ({
      ...renderTotal(NEWEST, row),
      display: displayMoney(row.amountMinor, currency),
    })),
    lines: renderLines(quote.lines, currency),
    ...renderBooking(quote.booking, currency),
    payment_url: link,
    expires_at: orderId ? undefined : isoTime(session.expiresAtMs),
    messages: messagesOf(session).map(({ type, code, field, content }) => ({
      type,
      code,
      param: field && paramOf(field),
      content,
    })),
    next_steps: nextSteps(session, link),
    hold:
      session.intent.held && !hasEnded(status) ? { hold_id: id, expires_at: isoTime(session.expiresAtMs) } : undefined,
    approvals: session.approvals?.map(renderApproval),
    order: orderId ? renderReceipt(orderId, quote.booking, orderUrl(publicUrl, session)) : undefined,
  };
}

export const asCheckout = (services: Services, answer: Promise<Answer<Session>>) =>
  rendered(answer, (session) => renderCheckout(session, services.publicUrl()));

export const serviceQuoteBody = checkoutBody
  .extend({
    order_id: z.string(),
    summary: z.string(),
    ...amountFields('fee'),
    ...amountFields('refund'),
    ...amountFields('amount_due'),
  })
  .meta({ id: 'ServiceQuote', description: 'The refund and the amount due are both after the fee. One is zero.' });

export function renderServiceQuote(session: Session, publicUrl: string): z.input<typeof serviceQuoteBody> {
  const { quote, intent } = session;
  return {
    order_id: intent.amends?.orderId ?? '',
    summary: quote.exchange?.summary ?? '',
    ...amount('fee', feeOf(quote), quote.currency),
    ...amount('refund', quote.exchange?.refundMinor ?? 0, quote.currency),
    ...amount('amount_due', quote.totalMinor, quote.currency),
    ...renderCheckout(session, publicUrl),
  };
}

/** What our checkout and ACP's session have in common. */
interface Outcome {
  status: string;
  messages: Record<string, unknown>[];
}

/** Why a commit came to nothing. One that waits for the buyer or the bank has not failed. */
export function shortfallOf({ status, messages }: Outcome): Shortfall | undefined {
  const failed = messages.find(({ code }) => code === 'payment_declined');
  // A supplier's refusal, like a decline, leaves the checkout ready for another try.
  const refused = status === 'ready_for_payment' ? messages.find(({ code }) => code === 'invalid') : undefined;
  const reason = failed ?? refused ?? (status === 'not_ready_for_payment' ? messages[0] : undefined);
  return reason && { code: String(reason.code ?? 'not_ready'), message: String(reason.content) };
}
