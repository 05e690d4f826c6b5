import type { Logger } from './logger.ts';

/** Runs one process's periodic background work. */
export class Scheduler {
  readonly #log: Logger;
  readonly #runTriggers = new Set<() => void>();

  constructor(log: Logger) {
    this.#log = log;
  }

  /**
   * Runs `work` now, and again `intervalMs` after each run ends. An error is logged.
   * @returns A function that stops the repetition and waits for the run in progress.
   */
  repeat(intervalMs: number, work: () => Promise<void>): () => Promise<void> {
    let stopped = false;
    let nextRun = Promise.withResolvers<void>();
    const triggerRun = (): void => nextRun.resolve();
    this.#runTriggers.add(triggerRun);
    const loop = (async () => {
      while (!stopped) {
        // Created before the run, so that a wake-up during the run is not lost.
        nextRun = Promise.withResolvers();
        await work().catch((err) => this.#log.error({ err }, 'Background work failed'));
        const timer = setTimeout(triggerRun, intervalMs);
        await nextRun.promise;
        clearTimeout(timer);
      }
    })();
    return () => {
      stopped = true;
      this.#runTriggers.delete(triggerRun);
      triggerRun();
      return loop;
    };
  }

  /** Starts the next run of all periodic work without waiting for its interval, and so every job that is due. */
  runNow(): void {
    for (const triggerRun of this.#runTriggers) triggerRun();
  }
}
