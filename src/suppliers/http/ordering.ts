import { afterWrite, answered, type Reading, unknown } from '../../platform/calling.ts';
import type { BookingOutcome, Commitment, Declined, Reply } from '../port.ts';
import { faultInOrder } from './audit.ts';
import type { CallName, Question, Standing } from './contract.ts';
import type { Endpoint } from './endpoint.ts';
import { commitQuestion } from './questions.ts';

const NOT_TAKEN = "The shop's system did not take the order.";

export const declined = (cause: string, reason = NOT_TAKEN): Declined => ({ status: 'declined', reason, cause });

/** A cache or a shared variable can hand one caller another's answer. */
const about = (reference: string, answer: Reading<Standing>): Reading<Standing> =>
  answer.status === 'answered' && answer.reply.reference !== reference
    ? unknown(`The backend was asked about ${reference}, and answered about another reference`)
    : answer;

/** Makes, finds and undoes orders with whichever calls the backend has. */
export class Ordering {
  readonly #endpoint: Endpoint;
  readonly #calls: readonly CallName[];

  constructor(endpoint: Endpoint, calls: readonly CallName[]) {
    this.#endpoint = endpoint;
    this.#calls = calls;
  }

  async book(commitment: Commitment): Promise<BookingOutcome> {
    const commit = commitQuestion(commitment);
    return this.#outcome(commit, await this.#commit(commit));
  }

  async find(commitment: Commitment): Promise<BookingOutcome> {
    const commit = commitQuestion(commitment);
    return afterWrite(await this.#outcome(commit, await this.#search(commit, commitment.abandoned)));
  }

  async cancel(reference: string): Promise<Reply<null>> {
    const answer = await this.#ask('cancel', reference);
    if (answer.status !== 'answered') return answer;
    const { status } = answer.reply;
    if (status === 'canceled' || status === 'declined') return answered(null);
    return status === 'committed' ? declined('it is too late to cancel it') : unknown(`its cancel is ${status}`);
  }

  /** "Not found" settles nothing, since the commit may be on its way. A cancel bars it, and a repeat decides it. */
  async #search(commit: Question<'commit'>, abandoned = false): Promise<Reading<Standing>> {
    const canCancel = this.#calls.includes('cancel');
    if (this.#calls.includes('lookup')) {
      const answer = await this.#ask('lookup', commit.reference);
      if (answer.status !== 'answered' || answer.reply.status !== 'not_found') return answer;
      if (canCancel) return this.#ask('cancel', commit.reference);
    }
    // A repeat can be the first to arrive, and must not make an order that nobody is paying for.
    if (!abandoned) return this.#commit(commit);
    return canCancel ? this.#ask('cancel', commit.reference) : unknown('it can only be asked by committing again');
  }

  async #outcome(commit: Question<'commit'>, answer: Reading<Standing>): Promise<BookingOutcome> {
    if (answer.status !== 'answered') return answer;
    const standing = answer.reply;
    switch (standing.status) {
      case 'committed': {
        const fault = faultInOrder(commit, standing);
        return fault ? this.#disown(commit.reference, fault) : { status: 'booked', reference: standing.order_id };
      }
      case 'declined':
        return declined(standing.message, standing.message);
      case 'canceled':
        return declined('the commit did not arrive in time, or was canceled');
      case 'pending':
        return { status: 'pending' };
      case 'not_found':
        return unknown('The backend answered a commit or a cancel with not_found');
    }
  }

  /** An order at another price is never paid for. Unless it can be undone, it is left to a person. */
  async #disown(reference: string, fault: string): Promise<BookingOutcome> {
    const undone = this.#calls.includes('cancel') && (await this.cancel(reference)).status === 'answered';
    return undone ? declined(fault) : unknown(fault);
  }

  async #commit(commit: Question<'commit'>): Promise<Reading<Standing>> {
    return about(commit.reference, await this.#endpoint.send('commit', commit));
  }

  async #ask(name: 'lookup' | 'cancel', reference: string): Promise<Reading<Standing>> {
    return about(reference, await this.#endpoint.call(name, { reference }));
  }
}
