import { COMMITTED_BY, purposeOf } from '../../core/exchange.ts';
import type { Session } from '../../core/session.ts';

const THEN_CHECK = 'Then call check_payment_status. Nothing is done until it shows status completed.';

function toCommit(session: Session, link: string): string[] {
  const { quote, terms } = session;
  const tool = quote.booking ? COMMITTED_BY[purposeOf(session)] : 'complete_checkout_session';
  if (quote.totalMinor === 0) {
    const what = quote.exchange ? 'the summary, the fee and the refund' : 'what they will get';
    return [`Tell the buyer ${what}. Nothing has changed yet.`, `If they agree, call ${tool}.`];
  }
  const byToken = terms.takesTokens ? [`Or, if the buyer gave you a payment token, call ${tool} with it.`] : [];
  return [`Show the buyer the total and this payment link: ${link}`, THEN_CHECK, ...byToken];
}

function toMend({ quote }: Session, link: string): string[] {
  if (quote.problems.some(({ code }) => code === 'out_of_stock')) return ['It is sold out. Search again.'];
  const tool = quote.booking ? 'update_booking_checkout' : 'update_checkout_session';
  return [
    `Show the buyer this link, where they can add what messages asks for, and pay: ${link}`,
    `Or send it with ${tool}.`,
  ];
}

/** What an agent should do next, in order. Models forget the link, so every step that needs it spells it out. */
export function nextSteps(session: Session, link: string): string[] {
  switch (session.status) {
    case 'not_ready_for_payment':
    case 'ready_for_payment':
      return session.quote.problems.length > 0 ? toMend(session, link) : toCommit(session, link);
    case 'authentication_required':
    case 'awaiting_payment':
      return [`Show the buyer this link, where they can finish paying: ${link}`, THEN_CHECK];
    case 'pending_approval':
      return [
        'Tell the buyer that a person has to approve it, and why. You cannot approve it, and nothing has been done.',
        'Later, call check_payment_status. Once status is ready_for_payment, commit the quote again with a new idempotency_key.',
      ];
    case 'in_progress':
      return ['The payment is under way. Do not pay again. Call check_payment_status in a few seconds.'];
    case 'completed':
      if (session.quote.exchange) return ["It is done. Tell the buyer what changed, any refund, and the order's link."];
      return ["It is done. Give the buyer the order's confirmation code, if it has one, and its link."];
    default:
      return ['This checkout has ended, and nothing was charged. Start again if the buyer still wants it.'];
  }
}
