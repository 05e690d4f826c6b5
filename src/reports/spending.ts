import { bindingsFor } from '../authority/bindings.ts';
import type { Context } from '../checkout/context.ts';
import { budgetOf } from '../core/judging.ts';
import { type Policy, type Rule, rulesInForce, type Scope } from '../core/policy.ts';
import type { Shop } from '../shops/shop.ts';

export interface Ceiling {
  policy: Policy;
  rule: Rule;
  scope: Scope;
  amountMinor: number;
  /** Today or this month. A ceiling on each order, trip or conversation has no one figure. */
  spentMinor?: number;
}

async function ceilingsOn(context: Context, shop: Shop, keyId: string) {
  const nowMs = context.clock.nowMs();
  const { bindings } = await bindingsFor(context, [{ key: await context.callers.credential(keyId), shop }]);
  return bindings.flatMap((binding) =>
    rulesInForce(binding.policy, nowMs).flatMap((rule) => {
      if (rule.limit.kind !== 'ceiling') return [];
      const { scope, amountMinor } = rule.limit;
      const budget = scope === 'agent_session' ? undefined : budgetOf(binding, rule, { nowMs });
      return { policy: binding.policy, rule, scope, amountMinor, budget };
    }),
  );
}

/** For each credential, the ceilings that bind it, read from the very counters that a purchase takes. */
export async function spendingOf(context: Context, shopId: string, keyIds: string[]): Promise<Map<string, Ceiling[]>> {
  const shop = await context.shops.read(shopId);
  const ceilings = await Promise.all(keyIds.map((id) => ceilingsOn(context, shop, id)));
  const used = await context.counters.usedOf(
    shopId,
    ceilings.flat().flatMap(({ budget }) => budget ?? []),
  );
  const withSpend = ceilings.map((ofKey) =>
    ofKey.map(({ budget, ...ceiling }) => ({ ...ceiling, spentMinor: budget ? (used.get(budget) ?? 0) : undefined })),
  );
  return new Map(keyIds.map((id, index) => [id, withSpend[index] ?? []]));
}
