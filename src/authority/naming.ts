import { mayTravel } from '../core/judging.ts';
import { rulesInForce } from '../core/policy.ts';
import type { Platform } from '../platform/platform.ts';
import { actorOf, bindingsFor } from './bindings.ts';
import type { Caller } from './callers.ts';
import type { Entry } from './directory.ts';

/**
 * The directory's entries at these addresses, of those whom the caller may name. A checkout shows its passengers, so
 * naming someone is reading their entry: that takes acting for them, or a rule on travellers that lists them.
 */
export async function nameableAmong(platform: Platform, caller: Caller, emails: string[]): Promise<Entry[]> {
  if (emails.length === 0) return [];
  const actor = actorOf(caller.key);
  const { bindings } = await bindingsFor(platform, [caller]);
  const lists = bindings
    .flatMap(({ policy }) => rulesInForce(policy, platform.clock.nowMs()))
    .flatMap(({ limit }) => (limit.kind === 'travellers' ? [limit.allowed] : []));
  const listed = (entry: Entry) =>
    lists.length > 0 && lists.every((allowed) => mayTravel({ name: '', entries: [entry] }, allowed, actor));
  const rows = await platform.prisma.traveller.findMany({ where: { shopId: caller.shop.id, email: { in: emails } } });
  return [...new Set(emails)]
    .flatMap((email) => rows.find((row) => row.email === email) ?? [])
    .filter((entry) => entry.email === actor || listed(entry));
}
