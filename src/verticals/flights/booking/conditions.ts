import { displayMoney } from '../../../core/display-money.ts';
import type { FareTerms } from '../model.ts';

// A fare's conditions in words. What a supplier has not stated is said to be unknown, and never guessed.

export function baggageOf({ bags: { cabinKg, checked, checkedKg } }: FareTerms): string {
  if (checked === undefined) return 'baggage allowance unknown';
  const each = checkedKg === undefined ? `checked bag${checked > 1 ? 's' : ''}` : `× ${checkedKg} kg checked`;
  const hold = checked > 0 ? `${checked} ${each}` : 'no checked bag';
  return cabinKg === undefined ? hold : `${cabinKg} kg cabin, ${hold}`;
}

/** Its rules for changes and for refunds, a sentence each, and then whatever else its supplier says. */
export function rulesOf({ rules, supplied }: FareTerms, currency: string): string {
  const whose = supplied ? 'for the party' : 'a passenger';
  const costing = (feeMinor?: number) => {
    if (feeMinor === undefined) return 'fee unknown';
    return feeMinor > 0 ? `${displayMoney(feeMinor, supplied?.currency ?? currency)} ${whose}` : 'no fee';
  };
  const closing = supplied ? 'before departure' : `until ${rules.closingHours} hours before departure`;
  const changes = {
    true: `Changes ${closing}: ${costing(rules.changeFeeMinor)}, plus any fare difference and tax.`,
    false: 'No changes.',
    undefined: 'Whether it can be changed is unknown.',
  };
  const refunds = {
    true: `Cancellation ${closing}: ${costing(rules.cancellationFeeMinor)}.`,
    false: supplied ? 'Non-refundable.' : 'Non-refundable, but for taxes and airport fees.',
    undefined: 'Whether it can be refunded is unknown.',
  };
  return [changes[`${rules.changeable}`], refunds[`${rules.refundable}`], ...(supplied?.notes ?? [])].join(' ');
}
