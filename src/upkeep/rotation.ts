import { connectionName } from '../platform/database/database.ts';
import { listTables, type Table } from '../platform/database/tables.ts';
import type { Platform } from '../platform/platform.ts';
import { MINUTE_MS, SECOND_MS } from '../platform/time.ts';

/** Longer than any request or job keeps a value that it has read, and may write back under the old secret. */
const SETTLING_MS = 5 * MINUTE_MS;
const ROWS_PER_SCAN = 20_000;
const ROWS_PER_BATCH = 200;

/** Each step is one batch, and says whether that had anything to seal again. */
type Pass = AsyncGenerator<boolean>;

/** A row that was rewritten after it was read is left alone, for the next scan. */
async function resealRows({ prisma, secrets }: Platform, { name, textColumns }: Table, places: string[]) {
  const rows = await prisma.$queryRawUnsafe<{ place: string; texts: string[] }[]>(
    `SELECT ctid::text AS place, ARRAY[${textColumns.map((column) => `coalesce(${column}, '')`)}] AS texts
     FROM ${name} WHERE ctid = ANY ($1::text[]::tid[])`,
    places,
  );
  // One that has moved since the scan may still hold something.
  let found = rows.length < places.length;
  for (const { place, texts } of rows) {
    const changes = texts.flatMap((text, index) => {
      const resealed = secrets.reseal(text);
      return resealed === text ? [] : { column: textColumns[index], values: [text, resealed] };
    });
    if (changes.length === 0) continue;
    found = true;
    const equal = (first: number) => changes.map(({ column }, index) => `${column} = $${first + 2 * index}`);
    await prisma.$executeRawUnsafe(
      `UPDATE ${name} SET ${equal(3)} WHERE ctid = $1::text::tid AND ${equal(2).join(' AND ')}`,
      place,
      ...changes.flatMap(({ values }) => values),
    );
  }
  return found;
}

/** Searches every text column of every table, so that a new place for a sealed value cannot be forgotten. */
async function* resealEverything(platform: Platform, oldMark: string): Pass {
  const { prisma } = platform;
  for (const table of await listTables((sql) => prisma.$queryRawUnsafe(sql))) {
    for (let again = table.textColumns.length > 0; again;) {
      again = false;
      const rows = await prisma.$queryRawUnsafe<{ place: string }[]>(
        `SELECT ctid::text AS place FROM ${table.name}
         WHERE strpos(concat(${table.textColumns}), $1) > 0 LIMIT ${ROWS_PER_SCAN}`,
        oldMark,
      );
      for (let start = 0; start < rows.length; start += ROWS_PER_BATCH) {
        const places = rows.slice(start, start + ROWS_PER_BATCH).map(({ place }) => place);
        const found = await resealRows(platform, table, places);
        again ||= found;
        yield found;
      }
    }
  }
}

/** Makes the new secret the one to seal with, unless a process is still running that could not open its work. */
async function switchOver({ prisma, secrets, clock }: Platform, sealedHashingKey: string): Promise<boolean> {
  const resealed = secrets.reseal(sealedHashingKey);
  const count = await prisma.$executeRaw`
    UPDATE installation SET sealed_hashing_key = ${resealed}, old_mark = ${secrets.oldMark},
      reseal_due_ms = ${clock.nowMs() + SETTLING_MS}
    WHERE sealed_hashing_key = ${sealedHashingKey} AND NOT EXISTS (
      SELECT FROM pg_stat_activity WHERE datname = current_database()
        AND starts_with(application_name, ${connectionName('~')}) AND application_name <> ${connectionName(secrets.mark)})`;
  if (count > 0) secrets.sealLike(resealed);
  return count > 0;
}

/** Answers whether it went through everything and found nothing. Each find puts the next pass off. */
async function pass(platform: Platform, oldMark: string, isStopping: () => boolean): Promise<boolean> {
  const { prisma, clock } = platform;
  let clean = true;
  for await (const found of resealEverything(platform, oldMark)) {
    if (found) await prisma.installation.updateMany({ data: { resealDueMs: clock.nowMs() + SETTLING_MS } });
    if (isStopping()) return false;
    clean &&= !found;
  }
  return clean;
}

const STANDINGS = {
  waiting: 'The rotation of TILLGATE_SECRET begins once every process has been restarted with both secrets.',
  resealing: 'The rotation of TILLGATE_SECRET is under way. Keep TILLGATE_OLD_SECRET for now.',
  finished: 'The rotation of TILLGATE_SECRET has finished. Remove TILLGATE_OLD_SECRET.',
};

/**
 * Carries a rotation through: one process at a time seals everything again, until a pass that follows a quiet spell
 * finds nothing. All its state is the installation's row, so any process can take it up. The result stops it.
 */
export function rotateSecret(platform: Platform): () => Promise<void> {
  const { prisma, secrets, clock, scheduler, log } = platform;
  const { oldMark } = secrets;
  if (!oldMark) return async () => {};
  let stopping = false;
  let told: string | undefined;
  const tell = (standing: keyof typeof STANDINGS) => {
    if (standing !== told) log.info(STANDINGS[standing]);
    told = standing;
  };
  const stop = scheduler.repeat(SECOND_MS, async () => {
    const stamp = await prisma.installation.findFirstOrThrow();
    secrets.sealLike(stamp.sealedHashingKey);
    if (stamp.sealedHashingKey.startsWith(oldMark)) {
      const switched = await switchOver(platform, stamp.sealedHashingKey);
      tell(switched ? 'resealing' : 'waiting');
      if (switched) await pass(platform, oldMark, () => stopping);
      return;
    }
    if (stamp.oldMark !== oldMark) return tell('finished');
    tell('resealing');
    const turn = { resealDueMs: clock.nowMs() + SETTLING_MS };
    const due = { resealDueMs: { lte: clock.nowMs() } };
    if ((await prisma.installation.updateMany({ where: due, data: turn })).count === 0) return;
    if (await pass(platform, oldMark, () => stopping))
      await prisma.installation.updateMany({ where: turn, data: { oldMark: null } });
  });
  return () => {
    stopping = true;
    return stop();
  };
}
