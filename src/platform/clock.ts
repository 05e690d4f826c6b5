import type { Prisma, Transaction } from './database/database.ts';
import { isoTime } from './time.ts';

/** Business time: expiry, leases and retries. It is the wall clock, except that the sandbox can move it forward. */
export class Clock {
  #offsetMs = 0;
  readonly #prisma: Prisma;
  readonly #movable: boolean;

  constructor(prisma: Prisma, movable: boolean) {
    this.#prisma = prisma;
    this.#movable = movable;
  }

  nowMs(): number {
    return Date.now() + this.#offsetMs;
  }

  now(): Date {
    return new Date(this.nowMs());
  }

  /** Catches up with a move made through another process. */
  async sync(): Promise<void> {
    if (!this.#movable) return;
    const { clockOffsetMs } = await this.#prisma.installation.findFirstOrThrow();
    this.#offsetMs = Math.max(this.#offsetMs, Number(clockOffsetMs));
  }

  /** Every shop's version moves too, so that each process's next commit fails its guard and reads the new time. */
  async advance(tx: Transaction, byMs: number): Promise<string> {
    const { clockOffsetMs } = await tx.installation.update({
      where: { id: 1 },
      data: { clockOffsetMs: { increment: byMs } },
    });
    await tx.shop.updateMany({ data: { version: { increment: 1 } } });
    return isoTime(Date.now() + Number(clockOffsetMs));
  }
}
