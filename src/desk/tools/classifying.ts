import type { Failure, Finding } from '../../assistants/advisor/port.ts';
import type { Context } from '../../checkout/context.ts';
import { versionOf } from '../../core/exchange.ts';
import { refundableMinor, standingRefunds } from '../../core/order.ts';
import type { CaseKind } from '../../orders/cases.ts';
import { type Action, costless, type Option, option } from '../actions.ts';
import { type Dossier, hasOtherBasket } from '../dossier.ts';
import { isBeingBought } from '../drafting.ts';
import { plightOf } from '../remedies.ts';
import { refundOptions } from './disruptions.ts';

/** What sort of failure it is, and what can be done about it without a search. */
type Classifier = (context: Context, dossier: Dossier) => Finding | Promise<Finding>;

const free = ({ currency }: Dossier, action: Action, summary: string): Option =>
  option(action, summary, costless(currency));

const closing = (dossier: Dossier, summary: string): Option => free(dossier, { type: 'close' }, summary);

const lookingUp = (dossier: Dossier, what: string): Option =>
  free(dossier, { type: 'look_up' }, `Look the ${what} up again`);

const classed = (failure: Failure, ...options: Option[]): Finding => ({ facts: { failure }, options });

const REVOKED = 'Close it: the credential has been revoked, so nothing can be done in its name';

/** Not if any refund has followed the one that failed, since that may have been in its place. */
function refundingAgain({ order, found, currency }: Dossier): Option[] {
  const failed = order?.refunds.find(({ id, status }) => id === found.subjectId && status === 'failed');
  if (!order || !failed || refundableMinor(order) < failed.amountMinor) return [];
  if (standingRefunds(order).some(({ atMs }) => atMs > failed.atMs)) return [];
  const action = { type: 'refund_again', orderVersion: versionOf(order) } as const;
  const cost = { costMinor: failed.amountMinor, currency, costNote: 'Refunded to the buyer' };
  return [option(action, 'Send the refund again', cost)];
}

const disrupted: Classifier = async (context, dossier) => {
  const plight = dossier.order && plightOf(dossier.order, context.clock.nowMs());
  if (!plight) return classed('nothing_to_do', closing(dossier, 'Close it: no flight ahead is disrupted any more'));
  if (!dossier.caller) return classed('nothing_to_do', closing(dossier, `${REVOKED}. Refund from the order instead`));
  const refund = await refundOptions(context, dossier);
  return plight === 'lost'
    ? classed('flight_lost', ...refund, closing(dossier, 'Leave it to the buyer, who has been told'))
    : classed('flight_altered', closing(dossier, 'Keep the booking, which can still be flown'), ...refund);
};

const unmet =
  (failure: Failure, refusing: string): Classifier =>
  (_, dossier) => {
    if (!dossier.caller) return classed('nothing_to_do', closing(dossier, REVOKED));
    if (dossier.session && isBeingBought(dossier.session))
      return classed('nothing_to_do', closing(dossier, 'Close it: the checkout has gone through since'));
    if (hasOtherBasket(dossier))
      return classed('nothing_to_do', closing(dossier, 'Close it: the agent has put something else in the checkout'));
    return classed(failure, closing(dossier, refusing));
  };

const CLASSIFIERS: Record<CaseKind, Classifier> = {
  flight_disrupted: disrupted,
  hotels_full: unmet('no_rooms', 'Close it without a booking'),
  policy_mismatch: unmet('out_of_policy', 'Uphold the policy, and book nothing'),
  payment_unsettled: (_, dossier) =>
    classed(
      'unsettled',
      lookingUp(dossier, 'payment'),
      free(dossier, { type: 'resolve', resolution: 'not_paid' }, 'Declare it unpaid, and release what it holds'),
    ),
  payment_unchecked: (_, dossier) =>
    classed(
      'unsettled',
      ...(dossier.found.subjectId.startsWith('att_') ? [lookingUp(dossier, 'payment')] : []),
      closing(dossier, "Close it, having checked the provider's dashboard"),
    ),
  payment_disputed: (_, dossier) =>
    classed(
      'unsettled',
      closing(
        dossier,
        dossier.matter.disputeStatus === 'lost'
          ? 'Close it, accepting the loss'
          : "Close it, having responded in the provider's dashboard",
      ),
    ),
  refund_unsettled: (_, dossier) =>
    classed(
      'unsettled',
      lookingUp(dossier, 'refund'),
      closing(dossier, "Close it, having checked the provider's dashboard"),
    ),
  refund_failed: (_, dossier) =>
    classed('unsettled', ...refundingAgain(dossier), closing(dossier, 'Close it, having paid the buyer another way')),
  tax_record: (_, dossier) =>
    classed('unsettled', closing(dossier, 'Close it, having mended the record at the tax service')),
  booking_unsettled: (_, dossier) =>
    classed(
      'unsettled',
      lookingUp(dossier, 'booking'),
      free(dossier, { type: 'resolve', resolution: 'not_booked' }, 'Declare it not booked, and return any payment'),
    ),
  booking_unpaid: (_, dossier) =>
    classed('unsettled', closing(dossier, 'Close it, having canceled or settled it with the supplier')),
  supplier_refusing: (_, dossier) =>
    classed('unsettled', closing(dossier, 'Close it, having put it right with the supplier')),
};

export const classify: Classifier = (context, dossier) => CLASSIFIERS[dossier.found.kind as CaseKind](context, dossier);
