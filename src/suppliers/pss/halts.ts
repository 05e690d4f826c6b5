import { answered, unknown } from '../../platform/calling.ts';
import type { NotSent, Unknown } from '../../platform/outcomes.ts';
import type { Declined, Reply } from '../port.ts';

// One errand is a dozen calls, any of which can end it. So they throw, and `replyOf` turns that back into an outcome.

export class Halt extends Error {
  readonly outcome: Declined | NotSent | Unknown;

  constructor(outcome: Declined | NotSent | Unknown) {
    super(outcome.cause);
    this.outcome = outcome;
  }
}

export const notSent = (cause: string): Halt => new Halt({ status: 'not_sent', cause });

export const inDoubt = (cause: string): Halt => new Halt(unknown(cause));

export const declined = (reason: string, cause = reason): Halt => new Halt({ status: 'declined', reason, cause });

/** The airline said no to one call. Only its caller knows what that means for the buyer. */
export class Rejection extends Halt {
  readonly httpStatus: number;

  constructor(cause: string, httpStatus: number) {
    super({ status: 'not_sent', cause });
    this.httpStatus = httpStatus;
  }
}

/** The token has ended, and its draft with it. */
export class TokenGone extends Halt {}

/** For `catch`: answers a rejection as a value. */
export function rejection(error: unknown): Rejection {
  if (error instanceof Rejection) return error;
  throw error;
}

/** For `catch`, where a token that has gone is no obstacle. */
export function unlessGone(error: unknown): undefined {
  if (!(error instanceof TokenGone)) throw error;
}

export function outcomeOf(error: unknown): Halt['outcome'] {
  if (error instanceof Halt) return error.outcome;
  throw error;
}

export const replyOf = <T>(work: Promise<T>): Promise<Reply<T>> => work.then(answered, outcomeOf);
