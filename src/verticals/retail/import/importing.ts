import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Refusal } from '../../../core/refusal.ts';
import type { Prisma, Transaction } from '../../../platform/database/database.ts';
import { type Answer, type Origin, recallResult } from '../../../platform/idempotency.ts';
import { newId } from '../../../platform/ids.ts';
import type { Platform } from '../../../platform/platform.ts';
import { checkCurrencyUnchanged } from '../../../shops/currency-check.ts';
import type { Shop } from '../../../shops/shop.ts';
import { type CountType, readDatabaseTime } from '../stock.ts';
import { inTurn } from '../turns.ts';
import { type Absence, applyProducts, applySearch } from './apply.ts';
import { applyCounts, applyCountsApart, type Counted, type FileCount } from './counting.ts';
import { clearParked } from './parking.ts';
import type { Watcher } from './progress.ts';
import { type ColumnMapping, openProductFile } from './read.ts';
import { appliedWith, type Dating, failureOf, madeAt, type Report, recordRun, type Start } from './runs.ts';
import { resolveTaxClasses } from './tax-classes.ts';

export const MAX_FILE_BYTES = 2 ** 30;
export const DEFAULT_MAX_MISSING_PERCENT = 50;
/** A file of this size is worth a second connection. */
const LARGE_BYTES = 100_000;
/** Search cannot wait for Postgres to notice so many new products by itself. */
const ANALYZED_ROWS = 4000;

interface ImportOptions extends Partial<Absence>, Dating {
  /** The default is `on_hand`. */
  countType?: CountType;
  columns?: ColumnMapping;
  watch?: Watcher;
}

export const fileTooLarge = (): Refusal =>
  new Refusal('too_large', 'file_too_large', 'A product file may be 1 GiB at most. Split it, and import each part.');

/** One import, from its first byte to its record. */
export class Import {
  readonly start: Start;
  #path = '';
  #bytes = 0;
  readonly #platform: Platform;
  readonly #shop: Shop;

  private constructor(platform: Platform, shop: Shop, start: Start) {
    this.#platform = platform;
    this.#shop = shop;
    this.start = start;
  }

  static async begin(platform: Platform, shop: Shop, source: Start['source']): Promise<Import> {
    const startedAt = await readDatabaseTime(platform.prisma);
    return new Import(platform, shop, { id: newId('imp', startedAt.getTime()), shopId: shop.id, source, startedAt });
  }

  /** Gives `work` room on disk, and records its failure. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    const folder = await mkdtemp(join(tmpdir(), 'tillgate-import-'));
    this.#path = join(folder, 'upload');
    try {
      return await work();
    } catch (error) {
      await recordRun(this.#platform.prisma, this.start, { status: 'failed', error: failureOf(error) });
      throw error;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** Some formats are read twice, so the file goes to disk first. Answers its hash. */
  async receive(bytes: AsyncIterable<Buffer>): Promise<string> {
    const hash = createHash('sha256');
    let size = 0;
    async function* measured() {
      for await (const chunk of bytes) {
        size += chunk.length;
        if (size > MAX_FILE_BYTES) throw fileTooLarge();
        hash.update(chunk);
        yield chunk;
      }
    }
    await pipeline(measured, createWriteStream(this.#path));
    this.#bytes = size;
    this.start.fileHash = hash.digest('hex');
    return this.start.fileHash;
  }

  /** Changes nothing that a buyer can see until the whole file has been read and checked. */
  async apply(origin: Origin, options: ImportOptions): Promise<Answer<Report>> {
    const platform = this.#platform;
    const shop = this.#shop;
    const { start } = this;
    const { prisma, clock } = platform;
    const { missing = 'keep', maxMissingPercent = DEFAULT_MAX_MISSING_PERCENT, watch = () => {} } = options;
    const locale = { currency: shop.priceList.currency, timeZone: shop.timeZone };
    const file = await openProductFile(this.#path, locale, options);
    const rows = resolveTaxClasses(file.rows, shop.priceList.tax);
    const spare = this.#bytes >= LARGE_BYTES && !platform.embedded ? prisma : undefined;
    const answer = await inTurn(platform, shop.id, origin, async (tx) => {
      await checkCurrencyUnchanged(tx, shop);
      const asOf = await madeAt(tx, start, options);
      const count: FileCount = {
        countedAt: asOf,
        source: 'file',
        isTimeInferred: !options.asOf,
        type: options.countType,
      };
      const applied = await applyProducts(
        tx,
        start,
        { ...file, rows },
        { missing, maxMissingPercent, now: clock.now(), spare },
      );
      const report = {
        format: file.format,
        ...applied,
        ignoredColumns: file.listIgnoredColumns(),
        asOf: asOf.toISOString(),
        ...(await this.#finish(tx, count, watch, spare)),
      };
      await recordRun(tx, start, appliedWith(report));
      return report;
    }).finally(() => clearParked(prisma, start.id));
    if (answer.value.added >= ANALYZED_ROWS) {
      await prisma.$executeRaw`ANALYZE (SKIP_LOCKED) search_entries, products (shop_id, id, group_id, active)`;
    }
    return answer;
  }

  /** Search and stock. A new product must find its counter, so the products do not commit while any is unwritten. */
  async #finish(tx: Transaction, count: FileCount, watch: Watcher, spare?: Prisma): Promise<Counted> {
    const counting = spare && applyCountsApart(spare, this.start, count);
    const countingEnded = Promise.allSettled([counting]);
    await applySearch(tx, this.#shop.id, watch, spare).finally(() => countingEnded);
    return counting ?? applyCounts(tx, this.start, count);
  }
}

/** Imports a file that the merchant sends. */
export async function importProducts(
  platform: Platform,
  shop: Shop,
  bytes: AsyncIterable<Buffer>,
  originFor: (fileHash: string) => Origin,
  options: ImportOptions = {},
): Promise<Answer<Report>> {
  const upload = await Import.begin(platform, shop, 'upload');
  return upload.run(async () => {
    const origin = originFor(await upload.receive(bytes));
    return (await recallResult<Report>(platform, origin)) ?? upload.apply(origin, options);
  });
}
