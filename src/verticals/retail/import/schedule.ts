import { Refusal } from '../../../core/refusal.ts';
import type { ImportSource } from '../../../platform/database/generated/client.ts';
import type { Platform } from '../../../platform/platform.ts';
import type { Targets } from '../../../platform/targets.ts';
import { Tasks } from '../../../platform/tasks.ts';
import { MINUTE_MS, SECOND_MS } from '../../../platform/time.ts';
import type { Shops } from '../../../shops/shops.ts';
import { download } from './download.ts';
import { Import } from './importing.ts';
import { recordRun } from './runs.ts';
import type { SourceSettings } from './sources.ts';

const POLL_MS = SECOND_MS;
/** An import outlasts a job's lease, so it has its own, which its process renews. */
const LEASE_MS = 2 * MINUTE_MS;
const RENEW_MS = 20 * SECOND_MS;
const RETRY_MS = 10 * MINUTE_MS;
const MAX_RUNNING = 2;

type Context = Platform & { shops: Shops };
type Leased = Pick<ImportSource, 'shopId' | 'sealedSettings' | 'dueAt' | 'fileHash'>;

const leaseEnd = () => new Date(Date.now() + LEASE_MS);

const leaseOne = ({ prisma, clock }: Context) => prisma.$queryRaw<Leased[]>`
  UPDATE import_sources SET leased_until = ${leaseEnd()}
  WHERE shop_id = (
    SELECT shop_id FROM import_sources WHERE due_at <= ${clock.now()} AND coalesce(leased_until < ${new Date()}, true)
    ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
  RETURNING shop_id AS "shopId", sealed_settings AS "sealedSettings", due_at AS "dueAt", file_hash AS "fileHash"`;

/** Answers the hash of the file that the shop now has. */
async function refresh(context: Context, targets: Targets, source: Leased & SourceSettings, signal: AbortSignal) {
  const fetching = await Import.begin(context, await context.shops.read(source.shopId), 'url');
  return fetching.run(async () => {
    const { bytes, modifiedAt } = await download(targets, source, signal);
    const fileHash = await fetching.receive(bytes);
    if (fileHash === source.fileHash) {
      await recordRun(context.prisma, fetching.start, { status: 'unchanged' });
    } else {
      const origin = { actor: 'tillgate', operation: 'import_products' };
      await fetching.apply(origin, { ...source, modifiedAt, watch: () => signal.throwIfAborted() });
    }
    return fileHash;
  });
}

async function runLeased(context: Context, targets: Targets, leased: Leased, signal: AbortSignal): Promise<void> {
  const { prisma, secrets, clock, log } = context;
  const { shopId, sealedSettings, dueAt } = leased;
  const update = (where: Partial<Leased>, data: Partial<ImportSource>) =>
    prisma.importSource.updateMany({ where: { shopId, ...where }, data });
  const settings = secrets.unseal<SourceSettings>(sealedSettings);
  const [startedAtMs, everyMs] = [clock.nowMs(), settings.everyMinutes * MINUTE_MS];
  const stopRenewing = context.scheduler.repeat(
    RENEW_MS,
    async () => void (await update({}, { leasedUntil: leaseEnd() })),
  );
  // New settings, or a call to run now, that came meanwhile keep their own due time.
  try {
    await update({ sealedSettings }, { fileHash: await refresh(context, targets, { ...leased, ...settings }, signal) });
    await update({ dueAt }, { dueAt: new Date(startedAtMs + everyMs) });
  } catch (err) {
    if (signal.aborted) return;
    log[err instanceof Refusal ? 'warn' : 'error']({ err, shop: shopId }, 'A scheduled import failed');
    await update({ dueAt }, { dueAt: new Date(clock.nowMs() + Math.min(everyMs, RETRY_MS)) });
  } finally {
    await stopRenewing();
    await update({}, { leasedUntil: null });
  }
}

/** Every process looks for imports that are due, and one gets each. The result stops it, and hands its imports back. */
export function importOnSchedule(context: Context, targets: Targets): () => Promise<void> {
  const running = new Tasks(MAX_RUNNING, context.log);
  const stopping = new AbortController();
  const stopPolling = context.scheduler.repeat(POLL_MS, async () => {
    while (running.room > 0 && !stopping.signal.aborted) {
      const [leased] = await leaseOne(context);
      if (!leased) return;
      void running.start(runLeased(context, targets, leased, stopping.signal));
    }
  });
  return async () => {
    stopping.abort();
    await stopPolling();
    await running.drain();
  };
}
