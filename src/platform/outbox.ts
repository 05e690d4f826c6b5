import { at, type Change, defineChange } from './database/change.ts';
import type { Transaction } from './database/database.ts';
import { writeIn } from './database/writing.ts';
import { newId } from './ids.ts';
import { type Handler, type JobParts, JobRunner, NO_PARTY } from './job-runner.ts';

/** A name for one kind of job, which carries the type of its payload. */
export type Topic<Payload> = string & { payload?: Payload };

export interface Job {
  topic: string;
  payload: unknown;
  delayMs?: number;
  /** Jobs in one lane run one at a time, in the order they were staged. One that is not done holds up the rest. */
  lane?: string;
  /** The outside party that the job waits on. One that is slow takes only its share of the workers. */
  party?: string;
}

export const job = <Payload>(
  topic: Topic<Payload>,
  payload: NoInfer<Payload>,
  options?: Omit<Job, 'topic' | 'payload'>,
): Job => ({
  topic,
  payload,
  ...options,
});

/** Asks whichever process is free to sweep now. The request may be lost: the regular sweep makes up for it. */
export interface Courier {
  send(): Promise<void>;
}

const insertJob = defineChange({
  name: 'new_jobs',
  columns: {
    id: 'text',
    shop_id: 'text',
    topic: 'text',
    payload: 'text',
    lane: 'text',
    party: 'text',
    due_ms: 'bigint',
    at_ms: 'bigint',
  },
  writes: {
    insert: `INSERT INTO outbox (id, shop_id, topic, payload, lane, party, due_at, created_at)
      SELECT id, shop_id, topic, payload, lane, party, ${at('due_ms')}, ${at('at_ms')} FROM new_jobs`,
  },
});

/** Work that must follow a commit. It is staged in that commit, so that neither can exist without the other. */
export class Outbox {
  readonly #handlers = new Map<string, Handler<never>>();
  readonly #runner: JobRunner;
  #courier?: Courier;
  #prompting?: Promise<void>;
  readonly #parts: JobParts;

  constructor(parts: JobParts) {
    this.#parts = parts;
    this.#runner = new JobRunner(parts, this.#handlers);
  }

  handle<Payload>(topic: Topic<Payload>, handler: Handler<Payload>): void {
    this.#handlers.set(topic, handler);
  }

  deliverThrough(courier: Courier): void {
    this.#courier = courier;
  }

  /** For a commit on the write path. */
  stage(shopId: string, { topic, payload, lane, party = NO_PARTY, delayMs = 0 }: Job): Change {
    const nowMs = this.#parts.clock.nowMs();
    const change = insertJob({
      id: newId('job'),
      shop_id: shopId,
      topic,
      payload: JSON.stringify(payload),
      lane: lane ?? null,
      party,
      due_ms: Math.round(nowMs + delayMs),
      at_ms: nowMs,
    });
    if (delayMs === 0) change.committed = () => this.#prompt(party);
    return change;
  }

  /** For a transaction off the write path. The next sweep starts them. */
  stageIn(tx: Transaction, shopId: string, jobs: readonly Job[]): Promise<void> {
    return writeIn(
      tx,
      jobs.map((work) => this.stage(shopId, work)),
    );
  }

  /** Starts whatever is due: retries, and jobs whose prompt was lost with a process or with Redis. */
  sweep(): Promise<void> {
    return this.#runner.fill();
  }

  /** Starts no more jobs, and waits for those under way. */
  stop(): Promise<void> {
    return this.#runner.stop();
  }

  /** Jobs that commit together share one prompt. */
  #prompt(party: string): void {
    // A party whose workers are all busy has a backlog, which they are already working through.
    if (this.#runner.roomFor(party) === 0) return;
    if (!this.#courier) return void this.sweep();
    this.#prompting ??= this.#courier
      .send()
      .catch(() => this.sweep())
      .finally(() => {
        this.#prompting = undefined;
      });
  }
}
