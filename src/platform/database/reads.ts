import DataLoader from 'dataloader';
import type pg from 'pg';

const MAX_BATCH = 256;

/** A query that is prepared once on each connection. */
export interface Query<Row> {
  name: string;
  text: string;
  /** Only carries the type. */
  row?: Row;
}

/** The reads that every sale or job makes, at a fraction of what Prisma's would cost. They are never cached. */
export class Reads {
  readonly #loaders = new Map<string, DataLoader<string, unknown>>();
  readonly #pool: pg.Pool;

  constructor(pool: pg.Pool) {
    this.#pool = pool;
  }

  async rows<Row>({ name, text }: Query<Row>, values: unknown[]): Promise<Row[]> {
    return (await this.#pool.query({ name, text, values })).rows;
  }

  /** One row, for a query that takes an array of ids. Reads that arrive together share a statement. */
  async byId<Row extends { id: string }>(query: Query<Row>, id: string): Promise<Row | undefined> {
    // No row has a NUL in its id, and Postgres would refuse the whole statement for it.
    if (id.includes('\0')) return undefined;
    const loader = this.#loaders.get(query.name) ?? this.#loaderFor(query);
    return loader.load(id) as Promise<Row | undefined>;
  }

  #loaderFor<Row extends { id: string }>(query: Query<Row>) {
    const loader = new DataLoader(
      async (ids: readonly string[]) => {
        const found = new Map((await this.rows(query, [[...new Set(ids)]])).map((row) => [row.id, row]));
        return ids.map((id) => found.get(id));
      },
      { cache: false, maxBatchSize: MAX_BATCH, batchScheduleFn: setImmediate },
    );
    this.#loaders.set(query.name, loader);
    return loader;
  }
}
