import { at, defineChange } from './database/change.ts';
import type { Query } from './database/reads.ts';
import type { Platform } from './platform.ts';
import { backoffMs, HOUR_MS, MINUTE_MS } from './time.ts';

/** The party of a job that names none. Such jobs have workers of their own, which no party can take. */
export const NO_PARTY = '';

const OWN_WORKERS = 32;
const WORKERS_PER_PARTY = 32;
/** With this many jobs running, a party's share falls to one worker. So however many hang, the others still move. */
const CROWDED = 512;
const MAX_LEASED_AT_ONCE = 64;
const LEASE_MS = MINUTE_MS;

/**
 * A job runs at least once. `later`, or an error, runs it again after a growing pause.
 * `ageMs` is the business time since it was staged.
 */
export type Handler<Payload> = (shopId: string, payload: Payload, ageMs: number) => Promise<'done' | 'later'>;

interface Leased {
  id: string;
  shopId: string;
  topic: string;
  payload: string;
  lane: string | null;
  party: string;
  tries: number;
  createdAt: Date;
}

export type JobParts = Pick<Platform, 'prisma' | 'store' | 'reads' | 'clock' | 'log'>;

/**
 * Hops along the index from party to party, so that the length of one's backlog costs the others nothing.
 * A lane belongs to the job that has been tried, or else to its earliest. That test is not written with OR, since
 * the planner would then expect few jobs to pass it, and sort whole backlogs.
 * It takes the time, the jobs that are running here, the room of each busy party, and the room of any other.
 */
const LEASE: Query<Leased> = {
  name: 'lease_jobs',
  text: `UPDATE outbox SET due_at = ${at(`($1::bigint + ${LEASE_MS})`)}, tries = tries + 1
    WHERE id = ANY (ARRAY(
      WITH RECURSIVE parties (name) AS (
        SELECT min(party) FROM outbox
        UNION ALL
        SELECT (SELECT min(party) FROM outbox WHERE party > name) FROM parties WHERE name IS NOT NULL)
      SELECT due.id FROM parties, LATERAL (
        SELECT id FROM outbox j
        WHERE party = name AND due_at <= ${at('$1::bigint')} AND id <> ALL ($2::text[])
          AND coalesce(id = (SELECT id FROM outbox WHERE lane = j.lane ORDER BY tries DESC, position LIMIT 1), true)
        ORDER BY due_at
        LIMIT coalesce(($3::jsonb ->> name)::int, $4::int)
        FOR UPDATE SKIP LOCKED) due
      LIMIT ${MAX_LEASED_AT_ONCE}))
    RETURNING id, shop_id AS "shopId", topic, payload, lane, party, tries, created_at AS "createdAt"`,
};

const deleteJob = defineChange({
  name: 'jobs_done',
  columns: { id: 'text' },
  writes: { delete: 'DELETE FROM outbox WHERE id = ANY (ARRAY(SELECT id FROM jobs_done))' },
});

/** One process's workers. Each one that finishes looks for more, so a backlog never waits for a sweep. */
export class JobRunner {
  readonly #running = new Map<string, Promise<void>>();
  readonly #busyByParty = new Map<string, number>();
  #filling?: Promise<void>;
  #mayBeMore = false;
  #stopped = false;
  readonly #parts: JobParts;
  readonly #handlers: ReadonlyMap<string, Handler<never>>;

  constructor(parts: JobParts, handlers: ReadonlyMap<string, Handler<never>>) {
    this.#parts = parts;
    this.#handlers = handlers;
  }

  /** Gives due jobs to free workers. Calls that come during one look at the table share the next. Never rejects. */
  fill(): Promise<void> {
    if (this.#filling) {
      this.#mayBeMore = true;
      return this.#filling;
    }
    if (this.#stopped) return Promise.resolve();
    this.#mayBeMore = false;
    this.#filling = this.#lease()
      .then((jobs) => {
        for (const leased of jobs) this.#start(leased);
        if (jobs.length === MAX_LEASED_AT_ONCE) this.#mayBeMore = true;
      })
      .catch((err) => this.#parts.log.error({ err }, 'Could not read the outbox'))
      .finally(() => {
        this.#filling = undefined;
        if (this.#mayBeMore) void this.fill();
      });
    return this.#filling;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#filling;
    await Promise.all(this.#running.values());
  }

  get #partyShare(): number {
    return this.#running.size < CROWDED ? WORKERS_PER_PARTY : 1;
  }

  roomFor(party: string): number {
    const share = party === NO_PARTY ? OWN_WORKERS : this.#partyShare;
    return Math.max(0, share - (this.#busyByParty.get(party) ?? 0));
  }

  #lease(): Promise<Leased[]> {
    const { reads, clock } = this.#parts;
    const rooms = Object.fromEntries([NO_PARTY, ...this.#busyByParty.keys()].map((name) => [name, this.roomFor(name)]));
    return reads.rows(LEASE, [clock.nowMs(), [...this.#running.keys()], rooms, this.#partyShare]);
  }

  #start(leased: Leased): void {
    this.#count(leased.party, 1);
    const work = this.#execute(leased)
      .catch((err) => this.#parts.log.error({ err, job: leased.id }, 'Could not record how a job ended'))
      .finally(() => {
        this.#running.delete(leased.id);
        this.#count(leased.party, -1);
        void this.fill();
      });
    this.#running.set(leased.id, work);
  }

  #count(party: string, change: 1 | -1): void {
    const busy = (this.#busyByParty.get(party) ?? 0) + change;
    if (busy > 0) this.#busyByParty.set(party, busy);
    else this.#busyByParty.delete(party);
  }

  async #execute({ id, shopId, topic, payload, lane, tries, createdAt }: Leased): Promise<void> {
    const { prisma, store, clock } = this.#parts;
    const verdict = await this.#handlers
      .get(topic)?.(shopId, JSON.parse(payload) as never, clock.nowMs() - createdAt.getTime())
      .catch((err) => this.#parts.log.error({ err, topic, job: id }, 'A job failed and will be tried again'));
    if (verdict === 'done') return store.commit(shopId, [deleteJob({ id })]);
    // The jobs behind it cannot run sooner, and this keeps them out of every look at the table until then.
    const dueAt = new Date(clock.nowMs() + backoffMs(tries, HOUR_MS));
    await prisma.$executeRaw`
      UPDATE outbox SET due_at = ${dueAt}
      WHERE (id = ${id} AND tries = ${tries}) OR (lane = ${lane} AND tries = 0 AND due_at < ${dueAt})`;
  }
}
