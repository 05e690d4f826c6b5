import { formatMoney } from '../../core/money.ts';
import type { Reconciliation } from '../../doors/admin/reconciliation.ts';
import { AdminClient, type Options, queryOf } from '../admin-client.ts';
import { printJson, table } from '../output.ts';

interface ReconcileOptions extends Options {
  from?: string;
  to?: string;
  exclusive?: boolean;
}

const METHODS = {
  listing: 'from its own listing',
  look_up: 'by looking up each attempt, which cannot show money that no attempt here led to',
};

function describe({ from, before, providers, findings, finding_count: count }: Reconciliation): string {
  const coverage = providers.map(
    ({ provider, method, payments, orders, foreign, under_way }) =>
      `${provider}, ${METHODS[method]}. Payments: ${payments}. Orders: ${orders}. Under way: ${under_way}.` +
      (foreign > 0 ? ` Not Tillgate's: ${foreign}.` : ''),
  );
  const rows = findings.map(
    ({ kind, provider, payment_id, order_id, checkout_session_id, amount, currency, detail }) => ({
      finding: kind,
      provider,
      payment: payment_id,
      for: order_id ?? checkout_session_id,
      amount: amount && currency && formatMoney(amount, currency),
      detail,
    }),
  );
  const verdict = count === 0 ? 'Orders and payments agree.' : table(rows);
  const more = count > rows.length ? [`And ${count - rows.length} more. Choose a shorter period.`] : [];
  return [`From ${from} until ${before}`, ...coverage, '', verdict, ...more].join('\n');
}

export async function reconcile(options: ReconcileOptions): Promise<void> {
  const { from, to, exclusive } = options;
  const query = queryOf({ from, to, exclusive: String(exclusive === true) });
  const report = await new AdminClient(options).inShop<Reconciliation>('GET', `/reconciliation?${query}`);
  if (report.finding_count > 0) process.exitCode = 1;
  if (options.json) printJson(report);
  else console.log(describe(report));
}
