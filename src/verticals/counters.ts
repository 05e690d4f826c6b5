import { LRUCache } from 'lru-cache';
import type { Need } from '../core/needs.ts';
import type { Session } from '../core/session.ts';
import { unitsLeft } from '../core/stock.ts';
import { type Change, defineChange } from '../platform/database/change.ts';
import type { Query, Reads } from '../platform/database/reads.ts';
import type { Reading } from './port.ts';

const levelGuard = defineChange({
  name: 'levels',
  columns: { shop_id: 'text', counter_id: 'text', needed: 'int', seen: 'int' },
  // `seen` is how many of the needed units the decision took to be there.
  failsIf: `SELECT FROM levels l WHERE l.seen IS DISTINCT FROM (
    SELECT greatest(0, least(l.needed, capacity - used)) FROM counters WHERE shop_id = l.shop_id AND id = l.counter_id)`,
});

const moveHold = defineChange({
  name: 'moves',
  columns: { shop_id: 'text', session_id: 'text', counter_id: 'text', units: 'int' },
  writes: {
    pin: `INSERT INTO holds (shop_id, session_id, counter_id, quantity) SELECT * FROM moves WHERE units > 0`,
    end: `DELETE FROM holds WHERE session_id = ANY (ARRAY(SELECT session_id FROM moves WHERE units <= 0))`,
    // A merchant may set stock below what is pinned, so this is a guard on pinning and not a CHECK on the table.
    count: `UPDATE counters c
      SET used = CASE WHEN m.pins AND c.used + m.units > c.capacity THEN refuse('stock') ELSE c.used + m.units END
      FROM (SELECT shop_id, counter_id, sum(units) AS units, bool_or(units > 0) AS pins FROM moves WHERE units <> 0
            GROUP BY shop_id, counter_id ORDER BY shop_id COLLATE "C", counter_id COLLATE "C") m
      WHERE c.shop_id = m.shop_id AND c.id = m.counter_id`,
  },
});

/** For counters that are made on first use. Each taker brings its own limit, and a giver none. */
const moveLimited = defineChange({
  name: 'moves_limited',
  columns: { shop_id: 'text', counter_id: 'text', units: 'bigint', most: 'bigint' },
  writes: {
    net: `SELECT shop_id, counter_id, sum(units) AS units, min(most) AS most FROM moves_limited GROUP BY 1, 2`,
    // Giving back does not bring back a counter that retention has deleted: the next giver would take it below zero.
    count: `INSERT INTO counters AS c (shop_id, id, used)
      SELECT shop_id, counter_id, CASE WHEN units > most THEN refuse('limit') ELSE greatest(units, 0) END
      FROM moves_limited_net n
      WHERE units >= 0 OR (SELECT true FROM counters WHERE shop_id = n.shop_id AND id = n.counter_id)
      ORDER BY shop_id COLLATE "C", counter_id COLLATE "C"
      ON CONFLICT (shop_id, id) DO UPDATE SET used = (
        SELECT CASE WHEN c.used + m.units > m.most THEN refuse('limit') ELSE c.used + m.units END
        FROM moves_limited_net m WHERE m.shop_id = c.shop_id AND m.counter_id = c.id)`,
  },
});

type Taker = Pick<Session, 'id' | 'shopId'>;

function move({ id, shopId }: Taker, { counterId, quantity, limit }: Need, sign: number): Change {
  const units = sign * quantity;
  return limit === undefined
    ? moveHold({ shop_id: shopId, session_id: id, counter_id: counterId, units })
    : moveLimited({ shop_id: shopId, counter_id: counterId, units, most: sign > 0 ? limit : null });
}

/** Takes units out of what can be sold, or fails the commit. */
export const takeUnits = (taker: Taker, needs: readonly Need[]): Change[] => needs.map((need) => move(taker, need, 1));

export const giveBack = (taker: Taker, needs: readonly Need[]): Change[] => needs.map((need) => move(taker, need, -1));

/** For units that were sold, and so are nobody's hold. */
export const returnUnits = (shopId: string, needs: readonly Need[]): Change[] =>
  needs.map(({ counterId, quantity }) =>
    moveLimited({ shop_id: shopId, counter_id: counterId, units: -quantity, most: null }),
  );

/** The units are sold: they stay used, and have left the merchant's shelf. */
export const postUnits = (taker: Taker, needs: readonly Need[]): Change[] =>
  needs.filter(({ limit }) => limit === undefined).map((need) => move(taker, need, 0));

const LEVELS: Query<{ id: string; capacity: number | null; used: number }> = {
  name: 'counter_levels',
  text: 'SELECT id, capacity::float8, used::float8 FROM counters WHERE shop_id = $1 AND id = ANY ($2::text[])',
};

/** Tells pricing what is running short. It guesses "enough" until a commit proves otherwise. */
export class Counters {
  readonly #left = new LRUCache<string, number>({ max: 50_000 });
  readonly #reads: Reads;

  constructor(reads: Reads) {
    this.#reads = reads;
  }

  /** What is left of each counter that cannot meet its need. */
  async shortOf(shopId: string, needs: readonly Need[], reading: Reading): Promise<Map<string, number>> {
    if (reading.fresh && needs.length > 0) await this.#read(shopId, needs);
    const short = new Map<string, number>();
    for (const { counterId, quantity } of needs) {
      const seen = Math.min(quantity, this.#left.get(`${shopId} ${counterId}`) ?? quantity);
      if (seen < quantity) short.set(counterId, seen);
      reading.relyOn(levelGuard({ shop_id: shopId, counter_id: counterId, needed: quantity, seen }));
    }
    return short;
  }

  /** What is in use of each counter. One that has not been made yet has nothing. */
  async usedOf(shopId: string, ids: readonly string[]): Promise<Map<string, number>> {
    const rows = await this.#reads.rows(LEVELS, [shopId, ids]);
    return new Map(rows.map(({ id, used }) => [id, used]));
  }

  async #read(shopId: string, needs: readonly Need[]): Promise<void> {
    const rows = await this.#reads.rows(LEVELS, [shopId, needs.map((need) => need.counterId)]);
    for (const row of rows) this.#left.set(`${shopId} ${row.id}`, unitsLeft(row) ?? Infinity);
  }
}
