import { ExecutionError, type Lock, Redlock, ResourceLockedError } from '@sesamecare-oss/redlock';
import type { Redis } from 'ioredis';

const LOCK_MS = 1000;

/** Short locks that keep a stampede off the database. They decide nothing, so without Redis nobody is kept out. */
export interface Locks {
  /** Answers false, without doing the work, if someone else has any of the names. */
  around(names: string[], work: () => Promise<void>): Promise<boolean>;
}

async function isTaken(error: unknown): Promise<boolean> {
  const stats = error instanceof ExecutionError ? await error.attempts[0] : undefined;
  return [...(stats?.votesAgainst.values() ?? [])].some((vote) => vote instanceof ResourceLockedError);
}

export function redisLocks(redis: Redis, prefix: string): Locks {
  const redlock = new Redlock([redis], { retryCount: 0 });
  return {
    async around(names, work) {
      let lock: Lock | undefined;
      try {
        lock = await redlock.acquire(
          names.map((name) => `${prefix}:${name}`),
          LOCK_MS,
        );
      } catch (error) {
        if (await isTaken(error)) return false;
      }
      try {
        await work();
        return true;
      } finally {
        // One that cannot be released runs out by itself.
        await lock?.release().catch(() => {});
      }
    },
  };
}
