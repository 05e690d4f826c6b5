import type { Pass } from '../context.ts';
import { GROUP_PREFIX } from '../entry.ts';
import { listed } from '../products.ts';

/** Matches no product. It stands while a send is under way, since a send with no answer may have been applied. */
export const IN_DOUBT = '';

/** What one receiver holds, as a fingerprint for each product. */
export class Published {
  readonly #pass: Pass;
  readonly #feedId: string;

  constructor(pass: Pass, feedId: string) {
    this.#pass = pass;
    this.#feedId = feedId;
  }

  async fingerprintsOf(ids: string[]): Promise<Map<string, string | null>> {
    // One look-up each: a join's plan would depend on statistics that a table just filled does not have.
    const rows = await this.#pass.context.prisma.$queryRaw<{ id: string; fingerprint: string | null }[]>`
      SELECT n.id, (SELECT fingerprint FROM feed_items i
        WHERE i.shop_id = ${this.#pass.shop.id} AND i.feed_id = ${this.#feedId} AND i.id = n.id) AS fingerprint
      FROM unnest(${ids}::text[]) AS n (id)`;
    return new Map(rows.map(({ id, fingerprint }) => [id, fingerprint]));
  }

  async record(ids: string[], fingerprints: string[]): Promise<void> {
    await this.#pass.context.prisma.$executeRaw`
      INSERT INTO feed_items (shop_id, feed_id, id, fingerprint)
      SELECT ${this.#pass.shop.id}, ${this.#feedId}, * FROM unnest(${ids}::text[], ${fingerprints}::text[])
      ON CONFLICT (shop_id, feed_id, id) DO UPDATE SET fingerprint = excluded.fingerprint`;
  }

  /** Without ids, everything. */
  async forget(ids?: string[]): Promise<void> {
    const where = { shopId: this.#pass.shop.id, feedId: this.#feedId, id: { in: ids } };
    await this.#pass.context.prisma.feedItem.deleteMany({ where });
  }

  /** The next ids that the receiver holds and that no listed product has. */
  async orphansAfter(id: string, limit: number): Promise<string[]> {
    const pass = this.#pass;
    const rows = await pass.context.prisma.$queryRaw<{ id: string }[]>`
      SELECT id FROM feed_items i
      WHERE shop_id = ${pass.shop.id} AND feed_id = ${this.#feedId} AND id > ${id}
        AND (SELECT 1 FROM products p WHERE ${listed(pass)} AND starts_with(i.id, ${GROUP_PREFIX})
          AND p.group_id = substr(i.id, ${GROUP_PREFIX.length + 1}::int) LIMIT 1) IS NULL
        AND (SELECT 1 FROM products p WHERE ${listed(pass)} AND p.id = i.id AND p.group_id IS NULL) IS NULL
      ORDER BY id LIMIT ${limit}`;
    return rows.map((row) => row.id);
  }
}
