import { type Binding, hasToolRule, objectionToTool } from '../core/policy.ts';
import type { Platform } from '../platform/platform.ts';
import type { Edition, ShopPolicy } from '../shops/policies.ts';
import type { Shop } from '../shops/shop.ts';
import { type Caller, type Credential, holderOf } from './callers.ts';
import { type Entry, entryAt } from './directory.ts';
import { TOOLS, type Tool } from './tools.ts';

const editionFor = ({ live, trial }: ShopPolicy, key: Credential): Edition | undefined =>
  trial?.credentials.includes(key.id) ? trial : live;

/** The person whom a credential acts for, if it acts for one. */
export const actorOf = ({ person, settings }: Credential): string | undefined => person?.email ?? settings.traveller;

/** The policies that come with a credential. */
export function credentialBindings({ key, shop }: Caller): Binding[] {
  const spender = holderOf(key);
  const bindings: Binding[] = key.policy ? [{ policy: key.policy, spender }] : [];
  for (const [id, named] of shop.policies) {
    const edition = editionFor(named, key);
    if (!edition) continue;
    const { everyone, all_grants } = edition.audience;
    const bound = everyone || key.settings.policy === id || edition.holders.has(spender) || (all_grants && key.person);
    if (bound) bindings.push({ policy: edition.policy, spender });
  }
  return bindings;
}

export const hasGroupPolicies = ({ policies }: Shop): boolean =>
  [...policies.values()].some(({ live, trial }) => live?.audience.groups.length || trial?.audience.groups.length);

/** The policies that come with people, whoever books for them. Each person has budgets of their own. */
function groupBindings({ key, shop }: Caller, people: readonly Entry[]): Binding[] {
  const editions = [...shop.policies.values()].flatMap((named) => editionFor(named, key) ?? []);
  const distinct = new Map(people.map((entry) => [entry.email, entry]));
  return [...distinct.values()].flatMap(({ email, groups }) =>
    editions
      .filter(({ audience }) => audience.groups.some((group) => groups.includes(group)))
      .map(({ policy }) => ({ policy, spender: email })),
  );
}

/** The policies of the callers and of the people concerned. The first caller's own person is first among those. */
export async function bindingsFor(platform: Platform, callers: Caller[], travellers: Entry[] = []) {
  const [caller] = callers as [Caller];
  const own = callers.flatMap(credentialBindings);
  const needsEntry = hasGroupPolicies(caller.shop) || own.some(({ policy }) => policy.approver);
  const actor = needsEntry ? await entryAt(platform, caller.shop.id, actorOf(caller.key)) : undefined;
  const people = actor ? [actor, ...travellers] : travellers;
  return { people, bindings: people.length > 0 ? own.concat(groupBindings(caller, people)) : own };
}

/** Whether any policy that could bind the caller has a list of tools. */
export function limitsTools({ key, shop }: Caller): boolean {
  if (hasToolRule(key.policy)) return true;
  for (const { live, trial } of shop.policies.values())
    if (hasToolRule(live?.policy) || hasToolRule(trial?.policy)) return true;
  return false;
}

/** What the credential's own list and its policies leave it. */
export const toolsUnder = ({ settings }: Credential, bindings: readonly Binding[], nowMs: number): Tool[] =>
  (settings.tools ?? TOOLS).filter((tool) => !objectionToTool(bindings, tool, nowMs));
