import { Counter } from 'prom-client';

const counterFor = (party: 'provider' | 'supplier') =>
  new Counter({
    name: `tillgate_${party}_errors_total`,
    help: `Calls to a ${party} that were not sent, were answered late, or have an unknown outcome. A refusal is not an error.`,
    labelNames: ['shop', party, 'outcome'],
    registers: [],
  });

export const OUTSIDE_ERRORS = { provider: counterFor('provider'), supplier: counterFor('supplier') };

/** Passes an outcome on, and counts it if it is no answer. */
export function counted<T>(party: keyof typeof OUTSIDE_ERRORS, shop: string, name: string, outcome: T): T {
  const status = (outcome as { status?: string } | undefined)?.status;
  if (status === 'unknown' || status === 'not_sent' || status === 'late')
    OUTSIDE_ERRORS[party].inc({ shop, [party]: name, outcome: status });
  return outcome;
}
