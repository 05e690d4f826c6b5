import { notFound } from '../core/refusal.ts';
import type { Case, CaseKind } from '../orders/cases.ts';
import { type Page, type PageRequest, readPage } from '../platform/paging.ts';
import type { Platform } from '../platform/platform.ts';
import type { Proposal } from './actions.ts';
import type { Outcome } from './outcome.ts';

/** A case, with what is proposed for it and what was last tried. */
export interface Docket extends Case {
  kind: CaseKind;
  runId?: string;
  proposals: Proposal[];
  lastOutcome?: Outcome;
}

export async function findCase({ prisma }: Platform, shopId: string, id: string): Promise<Case> {
  const found = await prisma.case.findFirst({ where: { id, shopId } });
  if (!found) throw notFound('case');
  return found;
}

interface Latest {
  runId: string | null;
  proposals: string | null;
  outcome: string | null;
}

async function docketsOf({ prisma }: Platform, cases: readonly Case[]): Promise<Docket[]> {
  const latest = await prisma.$queryRaw<Latest[]>`
    SELECT r.id AS "runId", r.proposals,
      (SELECT outcome FROM case_applications WHERE case_id = c.id AND proposal::json ->> 'id' IS NOT NULL
        ORDER BY id DESC LIMIT 1) AS outcome
    FROM unnest(${cases.map(({ id }) => id)}::text[], ${cases.map(({ round }) => round)}::int[])
      WITH ORDINALITY AS c(id, round, position)
    LEFT JOIN LATERAL (
      SELECT id, proposals FROM advisor_runs WHERE case_id = c.id AND round = c.round ORDER BY id DESC LIMIT 1) r ON true
    ORDER BY position`;
  return latest.map(({ runId, proposals, outcome }, index) => ({
    ...(cases[index] as Case & { kind: CaseKind }),
    runId: runId ?? undefined,
    proposals: JSON.parse(proposals ?? '[]'),
    lastOutcome: outcome ? JSON.parse(outcome) : undefined,
  }));
}

export const docketOf = async (platform: Platform, found: Case): Promise<Docket> =>
  (await docketsOf(platform, [found]))[0] as Docket;

export async function listDockets(
  platform: Platform,
  shopId: string,
  { open, kind }: { open: boolean; kind?: CaseKind },
  page: PageRequest,
): Promise<Page<Docket>> {
  const closedAt = open ? null : { not: null };
  const { data, nextCursor } = await readPage(page, 'desc', ({ id, ...query }) =>
    platform.prisma.case.findMany({ where: { shopId, kind, id, closedAt }, ...query }),
  );
  return { data: await docketsOf(platform, data), nextCursor };
}
