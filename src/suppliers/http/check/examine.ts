import { ORDER_CHECKS } from './orders.ts';
import { QUOTE_CHECKS } from './quotes.ts';
import { harmless, SIGNATURE_CHECKS } from './signatures.ts';
import { type Check, insist, Shortfall, type Trial } from './trial.ts';

export interface Verdict {
  claim: string;
  /** `held back` could have been tried, but not safely. */
  result: 'passed' | 'failed' | 'skipped' | 'held back';
  note?: string;
}

interface Leave {
  /** Whether orders may be made at a backend that cannot cancel them. */
  leaveOrders: boolean;
  stop: AbortSignal;
}

const DISCOVERY: Check = {
  claim: 'It answers signed requests, with 501 for any call that it lacks',
  needs: [],
  async run(trial) {
    for (const [name, body] of harmless(trial)) {
      const reply = await trial.endpoint.post(body);
      if (reply instanceof Error) throw new Shortfall(`No reply came (${reply.message}). Is it running at that URL?`);
      const { status } = reply;
      insist(status !== 401 && status !== 403, `It answered ${status}. Check the secret, and both machines' clocks.`);
      insist(
        status < 300 || status >= 400,
        `It redirects (${status}), and Tillgate does not follow. Give the last URL.`,
      );
      const advice = 'Answer 200 with a `status`, even for what you do not find, or 501 if you lack the call.';
      insist(status === 200 || status === 501, `It answered ${name} with ${status}. ${advice}`);
      if (status === 200) trial.calls.add(name);
    }
  },
};

async function attempt(trial: Trial, { claim, run }: Check): Promise<Verdict> {
  try {
    const note = await run(trial);
    return note ? { claim, result: 'skipped', note } : { claim, result: 'passed' };
  } catch (error) {
    if (!(error instanceof Shortfall)) throw error;
    return { claim, result: 'failed', note: error.message };
  } finally {
    await trial.tidy();
  }
}

function reasonNotToOrder(trial: Trial, { leaveOrders }: Leave, unsound: boolean): string | undefined {
  if (unsound) return 'mend what failed above first';
  if (trial.calls.has('cancel'))
    return trial.outstanding.size > 0 ? 'an earlier order could not be canceled' : undefined;
  return leaveOrders ? undefined : 'it has no cancel, so test orders would stay. Allow that with --leave-orders';
}

/** Tries each check in turn. Every order is canceled before the next is made, and once that fails no more are. */
export async function* examine(trial: Trial, leave: Leave): AsyncGenerator<Verdict> {
  const reached = await attempt(trial, DISCOVERY);
  yield reached;
  if (reached.result === 'failed') return;
  let unsound = false;
  for (const check of [...SIGNATURE_CHECKS, ...QUOTE_CHECKS, ...ORDER_CHECKS]) {
    const { claim, needs, orders, vital } = check;
    const lacking = needs.find((name) => !trial.calls.has(name));
    const dependent = orders || needs.includes('quote') || needs.includes('hold');
    const risk = orders
      ? reasonNotToOrder(trial, leave, unsound)
      : unsound && dependent && 'mend what failed above first';
    if (leave.stop.aborted) return yield { claim, result: 'held back', note: 'interrupted' };
    if (lacking) yield { claim, result: 'skipped', note: `it has no ${lacking}` };
    else if (risk) yield { claim, result: 'held back', note: risk };
    else {
      const verdict = await attempt(trial, check);
      unsound ||= vital === true && verdict.result === 'failed';
      yield verdict;
    }
  }
}
