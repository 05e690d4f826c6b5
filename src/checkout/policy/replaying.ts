import { judge, type Proposal } from '../../core/judging.ts';
import type { Reason } from '../../core/policy.ts';
import type { Session } from '../../core/session.ts';
import { firstIdAt } from '../../platform/ids.ts';
import { DAY_MS } from '../../platform/time.ts';
import { toEdition } from '../../shops/policies.ts';
import { type Named, versionOf } from '../../shops/policy-releases.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Context } from '../context.ts';
import { Turn } from '../perform.ts';
import type { TracedVerdict } from './governing.ts';
import { weigh } from './weighing.ts';

/** Of a session that has been revised more often than this since it was last judged, the verdict is not found. */
const MAX_ROWS_READ = 100;

export const OUTCOMES = ['allowed', 'needs_approval', 'denied'] as const;

type Outcome = (typeof OUTCOMES)[number];

/** The last time that a session was judged, or its sale if no policy had a say. */
interface Occasion {
  session: Session;
  atMs: number;
  /** All that stood in its way, with what was then approved. */
  reasons: Reason[];
  facts?: Partial<Proposal>;
  bought: boolean;
}

interface Difference extends Pick<Occasion, 'session' | 'atMs'> {
  was: Outcome;
  wouldBe: Outcome;
  /** Those of the version being tried. */
  reasons: Reason[];
}

interface Replay {
  version: number;
  replayed: number;
  differences: Difference[];
}

function outcomeOf(reasons: readonly Reason[]): Outcome {
  if (reasons.some(({ effect, code }) => effect === 'deny' && code !== 'approval_rejected')) return 'denied';
  return reasons.length > 0 ? 'needs_approval' : 'allowed';
}

/** Newest first. Ids are in order of time, so the sessions' own index bounds the search. */
async function recentSessionIds({ prisma }: Context, shopId: string, days: number, limit: number): Promise<string[]> {
  const rows = await prisma.$queryRaw<{ id: string }[]>`
    SELECT DISTINCT session_id AS id FROM journal
    WHERE session_id >= ${firstIdAt('cs', Date.now() - days * DAY_MS)} AND shop_id = ${shopId}
      AND (strpos(trace, '"verdict":{') > 0 OR (operation = 'settle' AND strpos(state, '"status":"completed"') > 0))
    ORDER BY session_id DESC LIMIT ${limit}`;
  return rows.map(({ id }) => id);
}

async function occasionOf({ prisma }: Context, sessionId: string): Promise<Occasion | undefined> {
  const rows = await prisma.journalEntry.findMany({
    where: { sessionId },
    orderBy: [{ createdAt: 'desc' }, { revision: 'desc' }],
    take: MAX_ROWS_READ,
  });
  const sessionAt = (from: number): Session | undefined =>
    JSON.parse(rows.slice(from).find(({ kind }) => kind === 'session')?.state ?? 'null') ?? undefined;
  const verdicts = rows.map(({ trace }): TracedVerdict | undefined => JSON.parse(trace ?? '{}').verdict);
  const bought = sessionAt(0)?.status === 'completed';
  // A verdict that was asked for after the sale is not the one that it was made under.
  const soldAt = bought ? rows.findIndex(({ kind }) => kind === 'session') : 0;
  const judgedAt = verdicts.findIndex((verdict, index) => verdict && index >= soldAt);
  const index = Math.max(judgedAt, soldAt);
  const [row, verdict, session] = [rows[index], verdicts[index], sessionAt(index)];
  if (!row || !session || !(verdict || bought)) return undefined;
  const granted = session.approvals?.filter(({ id }) => verdict?.approved_by.some((by) => by.approval_id === id));
  const reasons = [...(verdict?.reasons ?? []), ...(granted ?? []).flatMap((approval) => approval.reasons)];
  return { session, atMs: row.createdAt.getTime(), reasons, facts: verdict?.facts, bought };
}

/** The shop as if this version were live, with every rule of it already in force. */
async function shopUnder(context: Context, named: Named, asked?: number): Promise<[Shop, version: number]> {
  const { version, document } = await versionOf(context.prisma, named, asked);
  const live = await toEdition(context.prisma, named.id, version, document);
  live.policy.rules = live.policy.rules.map((rule) => ({ ...rule, effectiveFrom: '0000-01-01' }));
  const policies = new Map([[named.id, { live }]]);
  return [{ ...(await context.shops.read(named.shopId)), policies }, version];
}

/**
 * What would have gone otherwise under a version. Other policies keep the say that they had, and budgets start empty
 * at the oldest session. It writes nothing.
 */
export async function replay(
  context: Context,
  named: Named,
  { version: asked, days, limit }: { version?: number; days: number; limit: number },
): Promise<Replay> {
  const [shop, version] = await shopUnder(context, named, asked);
  const occasions: Occasion[] = [];
  for (const id of await recentSessionIds(context, shop.id, days, limit)) {
    const occasion = await occasionOf(context, id);
    if (occasion) occasions.push(occasion);
  }
  const used = new Map<string, number>();
  const usedOf = (counterId: string) => used.get(counterId) ?? 0;
  const differences: Difference[] = [];
  for (const { session, atMs, reasons: had, facts, bought } of occasions.reverse().sort((a, b) => a.atMs - b.atMs)) {
    const caller = { key: await context.callers.credential(session.keyId), shop };
    const { bindings, proposal } = await weigh(context, new Turn(context, caller, true), session);
    const ours = bindings.filter(({ policy }) => policy.id === named.id);
    const { reasons, draws } = judge(ours, { ...proposal, ...facts, nowMs: atMs }, usedOf);
    const was = outcomeOf(had);
    const wouldBe = outcomeOf([...had.filter(({ rule }) => rule.policy !== named.id), ...reasons]);
    if (was !== wouldBe) differences.push({ session, atMs, was, wouldBe, reasons });
    // What only the policy stopped is taken to have been bought once the policy allows it.
    const spends = bought ? wouldBe !== 'denied' : wouldBe === 'allowed' && was !== 'allowed';
    for (const counterId of new Set(spends ? draws.map((draw) => draw.counterId) : []))
      used.set(counterId, usedOf(counterId) + proposal.dueMinor);
  }
  return { version, replayed: occasions.length, differences };
}
