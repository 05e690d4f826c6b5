import type { Refused } from './call.ts';

const BAD_NUMBER = 'The card number is not valid.';
const BAD_EXPIRY = "The card's expiry date is not valid.";
const BAD_CVC = "The card's security code is not correct.";
export const NOT_AUTHENTICATED = "The card's security check was not passed. Try again or use another card.";

// Lost, stolen and fraudulent cards are left out on purpose: Stripe asks that they read as plain declines.
const REASONS = new Map([
  ['amount_too_large', 'The total is too large for this way to pay.'],
  ['amount_too_small', 'The total is too small for this way to pay.'],
  ['authentication_required', NOT_AUTHENTICATED],
  ['charge_already_refunded', 'The payment has already been refunded.'],
  ['charge_disputed', 'The payment is under dispute.'],
  ['expired_card', 'The card has expired.'],
  ['incorrect_cvc', BAD_CVC],
  ['incorrect_number', BAD_NUMBER],
  ['insufficient_funds', 'The card has insufficient funds.'],
  ['invalid_cvc', BAD_CVC],
  ['invalid_expiry_month', BAD_EXPIRY],
  ['invalid_expiry_year', BAD_EXPIRY],
  ['invalid_number', BAD_NUMBER],
  ['payment_intent_authentication_failure', NOT_AUTHENTICATED],
  ['processing_error', 'The card could not be processed. Try again in a moment.'],
]);

/** Our own sentence for a refusal, never Stripe's. An agent and the buyer both read it, so it speaks of neither. */
export function reasonFor(
  { declined, declineCode = '', code = '' }: Pick<Refused, 'declined' | 'declineCode' | 'code'>,
  otherwise: string,
): string {
  return REASONS.get(declineCode) ?? REASONS.get(code) ?? (declined ? 'The card was declined.' : otherwise);
}
