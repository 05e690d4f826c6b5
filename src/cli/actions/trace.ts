import { formatMoney } from '../../core/money.ts';
import type { Options } from '../admin-client.ts';
import { list } from '../listing.ts';

interface Line extends Record<'at' | 'actor' | 'operation' | 'outcome', string> {
  user_request: string | null;
  policies: string[];
  approved_by: { by: string }[];
  returned: { status?: string; code?: string; total?: number; refund?: number; currency?: string };
}

function gistOf({ returned: { status, code, total, refund, currency = '' }, approved_by, user_request }: Line): string {
  const parts = [
    status,
    code,
    total && formatMoney(total, currency),
    refund && `refund of ${formatMoney(refund, currency)}`,
    ...approved_by.map(({ by }) => `approved by ${by}`),
    user_request && `asked: ${JSON.stringify(user_request)}`,
  ];
  return parts.filter(Boolean).join(', ');
}

export const trace = (id: string, options: Options) =>
  list<Line>(`/${id.startsWith('ord_') ? 'orders' : 'sessions'}/${encodeURIComponent(id)}/trace`, options, (line) => ({
    at: line.at,
    actor: line.actor,
    operation: line.operation,
    policies: line.policies.join(' '),
    outcome: line.outcome,
    returned: gistOf(line),
  }));
