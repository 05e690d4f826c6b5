import type { FeedFormat } from '../../shops/feed-settings.ts';
import type { Shop } from '../../shops/shop.ts';
import { type FeedContext, newPass, type Pass } from '../context.ts';
import { entriesAfter } from '../entries.ts';
import type { Position } from '../entry.ts';
import { newReport, note, type Report } from '../report.ts';
import { FORMATS } from './formats.ts';
import { missingPolicies, type Row, rowMaker } from './row.ts';
import { shardName } from './shard-names.ts';

/** ChatGPT takes 500 MB. The rest is room for what the encoder still holds. */
const MAX_SHARD_BYTES = 450_000_000;

/** ChatGPT's feed, one shard after another. */
export class Snapshot {
  #ended = false;
  readonly #pass: Pass;
  /** Where the shard before ended. */
  after?: Position;

  constructor(pass: Pass, after?: Position) {
    this.#pass = pass;
    this.after = after;
  }

  /** Whether every entry has been read. */
  get ended(): boolean {
    return this.#ended;
  }

  nextName(format: FeedFormat): string {
    return shardName(this.#pass.shop.id, this.#pass.report.shards.length + 1, format);
  }

  async *nextShard(format: FeedFormat): AsyncGenerator<Uint8Array> {
    const { report, shop } = this.#pass;
    const shard = { name: this.nextName(format), items: 0, bytes: 0 };
    const itemsBefore = report.items;
    const isFull = () => report.items - itemsBefore >= shop.feeds.openai.shard_items || shard.bytes >= MAX_SHARD_BYTES;
    for await (const bytes of FORMATS[format].encode(this.rows(isFull))) {
      shard.bytes += bytes.length;
      yield bytes;
    }
    report.shards.push({ ...shard, items: report.items - itemsBefore });
  }

  /** Stops only before an entry that makes a row, so no later shard is empty. */
  async *rows(isFull: () => boolean): AsyncGenerator<Row[]> {
    const { report, shop } = this.#pass;
    if (!this.after) for (const link of missingPolicies(shop)) note(report, 'checkout_off', link);
    const toRow = rowMaker(shop);
    for await (const entries of entriesAfter(this.#pass, this.after)) {
      const rows: Row[] = [];
      for (const entry of entries) {
        const { row, problems } = toRow(entry);
        if (row && isFull()) return yield rows;
        this.after = entry;
        report.read++;
        if (row) rows.push(row);
        report[row ? 'items' : 'leftOut']++;
        // There is nothing to mend in a product that is no longer sold.
        if (entry.availability !== 'withdrawn') for (const code of problems) note(report, code, entry.id);
        else if (row) report.withdrawn++;
        else note(report, 'withdrawn_unlisted', entry.id);
      }
      yield rows;
    }
    this.#ended = true;
  }
}

/** What a run would report, with nothing written or sent. */
export async function checkFeed(context: FeedContext, shop: Shop, idsKept: number): Promise<Report> {
  const report = newReport(idsKept);
  for await (const _rows of new Snapshot({ ...newPass(context, shop, report), isCheck: true }).rows(() => false));
  return report;
}
