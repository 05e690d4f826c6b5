const MIN_PER_TURN = 16;
/** Of a long queue, so that work which does not pass through here cannot starve it. */
const SHARE_PER_TURN = 1 / 16;

/**
 * Lets callers through in order, a few in each turn of the event loop. An idle loop turns at once, so they wait only
 * while the process has other work to do.
 */
export class Turnstile {
  readonly #waiting: (() => void)[] = [];

  pass(): Promise<void> {
    if (this.#waiting.length === 0) setImmediate(() => this.#turn());
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #turn(): void {
    const count = Math.max(MIN_PER_TURN, Math.ceil(this.#waiting.length * SHARE_PER_TURN));
    for (const letThrough of this.#waiting.splice(0, count)) letThrough();
    if (this.#waiting.length > 0) setImmediate(() => this.#turn());
  }
}
