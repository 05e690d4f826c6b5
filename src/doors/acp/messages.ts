import { type Approval, isPending } from '../../core/approvals.ts';
import type { Problem } from '../../core/quote.ts';
import type { Session, Setback } from '../../core/session.ts';
import type { Status } from '../../core/transitions.ts';

/** A message in the newest version's words. Older versions keep the part that they can say. */
export interface Message {
  type: 'info' | 'warning' | 'error';
  code?: string;
  resolution?: 'recoverable' | 'requires_buyer_input' | 'requires_buyer_review';
  field?: string;
  content: string;
}

const SETBACKS: Record<Setback['code'], Omit<Message, 'content'>> = {
  declined: { type: 'error', code: 'payment_declined', resolution: 'requires_buyer_input' },
  price_changed: { type: 'warning', code: 'price_change', resolution: 'requires_buyer_review' },
  approval_rejected: { type: 'error', code: 'invalid', resolution: 'requires_buyer_review' },
  not_booked: { type: 'error', code: 'invalid', resolution: 'requires_buyer_review' },
  not_sent: { type: 'info', resolution: 'recoverable' },
};

function awaitingApproval(approvals: Approval[]): Message {
  const why = approvals.flatMap(({ reasons }) =>
    reasons.map(({ code, message, rule }) => `${message} (${code}, rule ${rule.id})`),
  );
  const who = approvals.some(({ approver }) => approver) ? 'A person has been asked' : "The shop's staff have";
  const content = `${who} to approve it (${approvals.map(({ id }) => id).join(', ')}). ${why.join(' ')} Nothing has been charged. Complete it again once they have.`;
  return { type: 'error', code: 'approval_required', resolution: 'requires_buyer_review', content };
}

const WAITS: Partial<Record<Status, Message>> = {
  in_progress: { type: 'info', content: 'The payment is under way. Get the session again to see how it ends.' },
  awaiting_payment: {
    type: 'info',
    content:
      'The buyer has opened a payment page. Get the session again to see how it ends. Changing the session closes that page.',
  },
  authentication_required: {
    type: 'error',
    code: 'requires_3ds',
    content:
      "The card's issuer asks for 3-D Secure, which the buyer can pass at this session's link. Nothing has been charged.",
  },
};

export const messageAbout = ({ code, field, message }: Problem): Message => ({
  type: 'error',
  code,
  resolution: 'requires_buyer_input',
  field,
  content: message,
});

/** Fields of a booking, for which ACP has no place. */
export const BEYOND_ACP = /^(passengers|seats|addons)\b/;

/** The way on for a session that lacks what only our page can be told. */
export function handover({ status, quote }: Session, link: string): Message[] {
  if (status === 'canceled' || !quote.problems.some(({ field }) => BEYOND_ACP.test(field))) return [];
  const content = `ACP cannot carry travellers' details. Send the buyer to ${link}, where they can give them and pay.`;
  return [{ type: 'info', resolution: 'requires_buyer_input', content }];
}

/** `link` is given where the version has no field for it. */
export function messagesOf({ status, approvals = [], quote, setback }: Session, link?: string): Message[] {
  if (status === 'canceled') return [{ type: 'info', content: 'This checkout was canceled. Nothing was charged.' }];
  const messages: Message[] = setback ? [{ ...SETBACKS[setback.code], content: setback.message }] : [];
  if (WAITS[status]) messages.push(WAITS[status]);
  if (status === 'pending_approval') messages.push(awaitingApproval(approvals.filter(isPending)));
  if (quote.notice && !setback && status !== 'completed')
    messages.push({ ...SETBACKS.price_changed, content: quote.notice });
  messages.push(...quote.problems.map(messageAbout));
  for (const { reason, index, message } of quote.rejectedCodes) {
    messages.push({
      type: 'warning',
      code: `discount_code_${reason}`,
      resolution: 'recoverable',
      field: `codes[${index}]`,
      content: message,
    });
  }
  if (link && status !== 'completed')
    messages.push({ type: 'info', content: `The buyer can review this order and pay at ${link}` });
  return messages;
}
