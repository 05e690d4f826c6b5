import { firstIdAt } from '../platform/ids.ts';
import type { Platform } from '../platform/platform.ts';
import { SECOND_MS } from '../platform/time.ts';
import { LONGEST_REQUEST_MS, summarise } from './summarising.ts';

/** Small enough that no checkout waits long behind the parsing of one. */
const BATCH = 250;
const WATCHED_PER_LOOK = 2000;
const READER_WAITS_MS = 50;
const BACKGROUND_TURN_MS = 5 * SECOND_MS;
/** With more commits than this in a second, checkouts would feel the work. */
const BUSY_COMMITS = 200;

/**
 * A session's id is made before its commit, so it may turn up behind a sweep that has passed it. The first sweep
 * finds nearly all; the others follow at a distance, and find the stragglers.
 */
const FIRST_LAG_MS = 2 * SECOND_MS;
export const LAGS_MS = [FIRST_LAG_MS, 20 * SECOND_MS, LONGEST_REQUEST_MS];

const PAST_EVERY_ID = 'cs_g';

/** It pauses between batches. */
type Work = AsyncGenerator<void>;

async function* newSessions(platform: Platform, lagMs: number): Work {
  const { prisma } = platform;
  const settledId = firstIdAt('cs', Date.now() - lagMs);
  const beforeId = lagMs === FIRST_LAG_MS ? PAST_EVERY_ID : settledId;
  let after = (await prisma.summarySweep.findUnique({ where: { lagMs } }))?.afterId ?? '';
  for (;;) {
    const batch = await prisma.$queryRaw<{ id: string; known: boolean | null }[]>`
      SELECT session_id AS id, (SELECT true FROM summaries WHERE id = session_id) AS known FROM (
        SELECT DISTINCT session_id FROM journal WHERE session_id > ${after} AND session_id < ${beforeId}
        ORDER BY session_id LIMIT ${BATCH}) opened
      ORDER BY session_id`;
    await summarise(
      platform,
      batch.flatMap(({ id, known }) => (known ? [] : id)),
    );
    const passed = batch.findLast(({ id }) => id < settledId)?.id;
    if (passed) {
      await prisma.$executeRaw`INSERT INTO summary_sweeps AS s (lag_ms, after_id) VALUES (${lagMs}, ${passed})
        ON CONFLICT (lag_ms) DO UPDATE SET after_id = greatest(s.after_id, excluded.after_id)`;
    }
    if (batch.length < BATCH) return;
    after = batch.at(-1)?.id ?? after;
    yield;
  }
}

/** Newest first, since those are the likeliest to have moved. */
async function* movedSessions(platform: Platform): Work {
  const { prisma, clock } = platform;
  for (let before: string | undefined = PAST_EVERY_ID; before;) {
    const watched: { id: string; moved: boolean | null }[] = await prisma.$queryRaw`
      SELECT id, review_at <= ${clock.now()}
        OR (SELECT true FROM journal WHERE session_id = s.id AND revision = s.revision + 1) AS moved
      FROM summaries s WHERE watched AND id < ${before} ORDER BY id DESC LIMIT ${WATCHED_PER_LOOK}`;
    const moved = watched.flatMap(({ id, moved }) => (moved ? id : []));
    await summarise(platform, moved.slice(0, BATCH));
    before = moved[BATCH - 1] ?? watched[WATCHED_PER_LOOK - 1]?.id;
    if (before) yield;
  }
}

/** Only the marks that were read are taken off, so a rewrite that commits meanwhile keeps its own. */
async function* rewrittenOrders(platform: Platform): Work {
  const { staleSummary } = platform.prisma;
  for (;;) {
    const marks = await staleSummary.findMany({ orderBy: { position: 'asc' }, take: BATCH });
    if (marks.length === 0) return;
    await summarise(
      platform,
      marks.map(({ sessionId }) => sessionId),
    );
    await staleSummary.deleteMany({ where: { position: { in: marks.map(({ position }) => position) } } });
    if (marks.length < BATCH) return;
    yield;
  }
}

const pressing = (platform: Platform): Work[] => [
  newSessions(platform, FIRST_LAG_MS),
  movedSessions(platform),
  rewrittenOrders(platform),
];

async function* everything(platform: Platform): Work {
  for (const work of pressing(platform)) yield* work;
  for (const lagMs of LAGS_MS.slice(1)) yield* newSessions(platform, lagMs);
}

/** A batch of each in turn, and at least one round. Answers the work that is left. */
async function workUntil(works: Work[], isTimeUp: () => boolean): Promise<Work[]> {
  let left = works;
  do {
    const unfinished: Work[] = [];
    for (const work of left) if (!(await work.next()).done) unfinished.push(work);
    left = unfinished;
  } while (left.length > 0 && !isTimeUp());
  return left;
}

/** What a reader does first. Answers false if there was more to do than a reader should wait for. */
export async function catchUp(platform: Platform, withinMs = READER_WAITS_MS): Promise<boolean> {
  const deadlineMs = Date.now() + withinMs;
  return (await workUntil(pressing(platform), () => Date.now() > deadlineMs)).length === 0;
}

/** Summarises in the time that checkouts leave over: a busy process does one batch a turn. The result stops it. */
export function startSummaries(platform: Platform): () => Promise<void> {
  let left: Work[] = [];
  let stopping = false;
  let lastTurnMs = Date.now();
  // A rush may begin in the middle of a turn, so this is asked after every batch.
  let window = { fromMs: Date.now(), count: platform.store.count };
  function isBusy(): boolean {
    const busy = platform.store.count - window.count > BUSY_COMMITS;
    if (Date.now() - window.fromMs >= SECOND_MS) window = { fromMs: Date.now(), count: platform.store.count };
    return busy;
  }
  const stop = platform.scheduler.repeat(SECOND_MS, async () => {
    const busy = isBusy();
    if (busy && Date.now() - lastTurnMs <= BACKGROUND_TURN_MS) return;
    lastTurnMs = Date.now();
    const isTimeUp = () => busy || isBusy() || stopping || Date.now() - lastTurnMs > BACKGROUND_TURN_MS;
    left = await workUntil(left.length > 0 ? left : [everything(platform)], isTimeUp);
  });
  return () => {
    stopping = true;
    return stop();
  };
}
