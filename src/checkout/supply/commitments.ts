import type { Session } from '../../core/session.ts';
import type { Supplied } from '../../core/supplied.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Commitment } from '../../suppliers/port.ts';
import type { Attempt } from '../attempts.ts';

/** How a quote was, or is about to be, sent to its supplier. */
export type Sending = Pick<Commitment, 'reference' | 'sentAtMs' | 'payment'>;

export function sendingOf({ id, provider, request, createdAtMs }: Attempt): Sending {
  const { atMs = createdAtMs, money } = request?.sent ?? {};
  return { reference: id, sentAtMs: atMs, payment: money && { provider, reference: money.paymentId } };
}

/** Without a `sending`, it is about the session as a whole: a hold, a reservation or a release. */
export const commitmentOf = (
  { secrets, clock }: Platform,
  session: Session,
  sending: Sending = { reference: session.id, sentAtMs: clock.nowMs() },
): Commitment => ({
  ...sending,
  session,
  supplied: session.quote.supplied as Supplied,
  request: session.intent.amends?.request,
  numberOf: ({ sealedNumber }) => secrets.unseal(sealedNumber),
});
