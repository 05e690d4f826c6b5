import type { OrderContext } from '../orders/news.ts';
import type { Locks } from '../platform/locks.ts';
import type { Tasks } from '../platform/tasks.ts';
import type { Turnstile } from '../platform/turnstile.ts';
import type { Counters } from '../verticals/counters.ts';
import type { Journal } from './journal.ts';
import type { Turn } from './perform.ts';

/** Everything that a use case may touch. */
export interface Context extends OrderContext {
  journal: Journal;
  counters: Counters;
  /** Bookings that are finished after their caller has been answered. */
  bookings: Tasks;
  /** Where new sessions wait while the process is busy. */
  entrance: Turnstile;
  sendsMail: boolean;
  /** Present with Redis. */
  locks?: Locks;
  /** Present once the exception desk has started. */
  noticeTrouble?(turn: Turn): void;
}
