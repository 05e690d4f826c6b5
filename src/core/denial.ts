import type { Reason } from './policy.ts';
import { Refusal } from './refusal.ts';

const HINTS: [code: RegExp, hint: string][] = [
  [
    /^per_(day|month|agent_session)_/,
    'The budget is spent for now. Choose something within what is left, or ask the buyer to have it raised.',
  ],
  [/^(per_|nightly_)/, 'Choose something within the ceiling. Splitting the purchase or retrying will not help.'],
  [
    /^(payment_method|no_delegated_cap)/,
    'Let the buyer pay at the payment link, or use a payment method from get_policy.',
  ],
  [/^approval_/, 'A person has said no. Tell the buyer, and choose something within the policy.'],
  [/^(tool_|currency_)/, 'Retrying will not help. Only whoever set the policy can change this.'],
];

/** What to do about a verdict that does not allow it yet. */
export function retryHint(reasons: readonly Reason[]): string {
  const denied = reasons.find(({ effect }) => effect === 'deny');
  if (!denied) return 'It needs a person to approve it. Call request_approval, and complete it once they have.';
  return (
    HINTS.find(([code]) => code.test(denied.code))?.[1] ??
    'Choose something that the rule allows. Retrying will not help.'
  );
}

export function denial(reasons: Reason[]): Refusal {
  const denied = reasons.filter(({ effect }) => effect === 'deny');
  const code = denied[0]?.code === 'tool_not_allowed' ? 'tool_not_allowed' : 'policy_denied';
  const refusal = new Refusal('forbidden', code, denied.map(({ message }) => message).join(' '));
  refusal.details = { allowed: false, reasons: denied, retry_hint: retryHint(denied) };
  return refusal;
}
