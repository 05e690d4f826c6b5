import type { Logger } from './logger.ts';

/** A bounded set of background tasks, which shutdown can wait for. */
export class Tasks {
  readonly #running = new Set<Promise<void>>();
  readonly #limit: number;
  readonly #log: Logger;

  constructor(limit: number, log: Logger) {
    this.#limit = limit;
    this.#log = log;
  }

  get room(): number {
    return Math.max(0, this.#limit - this.#running.size);
  }

  start(work: Promise<unknown>): Promise<void> {
    const task = work
      .then(
        () => {},
        (err) => this.#log.error({ err }, 'A background task failed'),
      )
      .finally(() => this.#running.delete(task));
    this.#running.add(task);
    return task;
  }

  async drain(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }
}
