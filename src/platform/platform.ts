import type { Clock } from './clock.ts';
import type { Prisma } from './database/database.ts';
import type { Reads } from './database/reads.ts';
import type { Store } from './database/store.ts';
import type { Logger } from './logger.ts';
import type { Outbox } from './outbox.ts';
import type { Scheduler } from './scheduler.ts';
import type { Secrets } from './secrets.ts';

/** What every use case stands on. */
export interface Platform {
  prisma: Prisma;
  store: Store;
  reads: Reads;
  /** The embedded database has one connection, so a transaction cannot wait for work outside it. */
  embedded: boolean;
  outbox: Outbox;
  scheduler: Scheduler;
  clock: Clock;
  secrets: Secrets;
  log: Logger;
}
