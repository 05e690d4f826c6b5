import pg from 'pg';
import { type Change, statementFor } from './change.ts';

const MAX_BATCH = 256;
/** How long a shop that met a held lock commits apart from the others. */
const APART_MS = 5000;
const MAX_LOCK_WAIT_MS = 15_000;

/** A unique key, a CHECK, and the refuse() function that guards call. The loser of a race may meet any of them first. */
const REFUSALS = ['23505', '23514', 'TG001'];
/** lock_timeout, and deadlock. */
const LOCK_ERRORS = ['55P03', '40P01'];
/** Rivals that met in one batch, data exceptions and constraint violations: the fault of a row, not of the database. */
const ROW_ERROR = /^2[123]/;

/** Nothing was written, because something that the decision relied on has changed. Read again and decide again. */
export class Conflict extends Error {}

/** Postgres did not confirm the commit. It may have happened: only a read can tell. */
export class CommitUnknown extends Error {}

interface Commit {
  shopId: string;
  changes: readonly Change[];
  queuedAtMs: number;
  resolve(): void;
  reject(error: Error): void;
}

/**
 * Commits lists of changes, each all or nothing. Whatever arrives while one statement runs shares the next, so a busy
 * server pays for one flush to disk per batch, and a lone request waits for nobody.
 */
export class Store {
  /** The queue of each lane that is running. The shared lane's name is empty; a shop's own is its id. */
  readonly #lanes = new Map<string, Commit[]>();
  readonly #apartUntilMs = new Map<string, number>();

  /** Commits asked for since the process began. */
  count = 0;
  readonly #pool: pg.Pool;

  constructor(pool: pg.Pool) {
    this.#pool = pool;
  }

  /** Commits that wait in the shared lane. A shop that waits apart holds up nobody else, and is not counted. */
  get queued(): number {
    return this.#lanes.get('')?.length ?? 0;
  }

  commit(shopId: string, changes: readonly Change[]): Promise<void> {
    this.count++;
    return new Promise((resolve, reject) =>
      this.#enqueue({ shopId, changes, queuedAtMs: Date.now(), resolve, reject }),
    );
  }

  /** For a commit that a rival may have made first. Answers false where `commit` would raise a conflict. */
  async tryCommit(shopId: string, changes: readonly Change[]): Promise<boolean> {
    try {
      await this.commit(shopId, changes);
      return true;
    } catch (error) {
      if (error instanceof Conflict) return false;
      throw error;
    }
  }

  #enqueue(commit: Commit): void {
    const lane = Date.now() < (this.#apartUntilMs.get(commit.shopId) ?? 0) ? commit.shopId : '';
    const queue = this.#lanes.get(lane) ?? this.#openLane(lane);
    queue.push(commit);
  }

  #openLane(lane: string): Commit[] {
    const queue: Commit[] = [];
    this.#lanes.set(lane, queue);
    setImmediate(async () => {
      while (queue.length > 0) await this.#write(lane, queue.splice(0, MAX_BATCH));
      this.#lanes.delete(lane);
    });
    return queue;
  }

  async #write(lane: string, batch: Commit[]): Promise<void> {
    const changes = ([] as Change[]).concat(...batch.map((commit) => commit.changes));
    try {
      await this.#send(changes);
    } catch (error) {
      return this.#recover(lane, batch, error as Error);
    }
    for (const change of changes) change.committed?.();
    for (const commit of batch) commit.resolve();
  }

  async #send(changes: Change[]): Promise<void> {
    // Not pool.query, which throws the connection and its prepared statements away whenever a guard refuses.
    const client = await this.#pool.connect();
    try {
      await client.query(statementFor(changes));
      client.release();
    } catch (error) {
      client.release(!(error instanceof pg.DatabaseError));
      throw error;
    }
  }

  async #recover(lane: string, batch: Commit[], error: Error): Promise<void> {
    const code = (error instanceof pg.DatabaseError && error.code) || '';
    const locked = LOCK_ERRORS.includes(code);
    const refused = REFUSALS.includes(code);
    if (locked && (lane === '' || batch.length === 1)) {
      for (const commit of batch) this.#retryApart(commit, error);
    } else if (!locked && !refused && !ROW_ERROR.test(code)) {
      for (const commit of batch) commit.reject(new CommitUnknown(error.message, { cause: error }));
    } else if (batch.length === 1) {
      batch[0]?.reject(refused ? new Conflict(error.message) : error);
    } else {
      const half = Math.ceil(batch.length / 2);
      await this.#write(lane, batch.slice(0, half));
      await this.#write(lane, batch.slice(half));
    }
  }

  /** Something holds a lock for long, such as an import. Its shop waits in a lane of its own, and the rest go on. */
  #retryApart(commit: Commit, error: Error): void {
    this.#apartUntilMs.set(commit.shopId, Date.now() + APART_MS);
    if (Date.now() - commit.queuedAtMs < MAX_LOCK_WAIT_MS) this.#enqueue(commit);
    else commit.reject(new CommitUnknown(error.message, { cause: error }));
  }
}
