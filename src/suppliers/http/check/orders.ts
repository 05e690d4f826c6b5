import { newId } from '../../../platform/ids.ts';
import { tooMany, UNTRACKED } from './quotes.ts';
import { FORGED_COMMIT } from './signatures.ts';
import { type Check, described, insist } from './trial.ts';

const RACERS = 5;

const STORE = 'Store the outcome under the reference, and answer every later commit from what is stored.';
const LOCK = 'Make the reference a unique key, and write it in the same transaction as the order.';
const BAR =
  'Store `canceled` under the reference, even one that you have never seen, and have commit look there first.';

/** Unlike `Promise.all`, it leaves no request under way when one fails, so the tidying up comes after them all. */
async function race<T>(calls: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(calls);
  return Promise.all(calls);
}

export const ORDER_CHECKS: Check[] = [
  {
    claim: 'A look-up of an unknown reference says not_found',
    needs: ['lookup'],
    async run(trial) {
      const { status } = await trial.lookup(newId('check'));
      insist(status === 'not_found', `It says ${status}. Answer not_found unless a commit or a cancel has come.`);
    },
  },
  {
    claim: 'A cancel of an unknown reference says canceled',
    needs: ['cancel'],
    vital: true,
    async run(trial) {
      const { status } = await trial.cancel(newId('check'));
      insist(status === 'canceled', `It says ${status}. ${BAR}`);
    },
  },
  {
    claim: 'An order can be canceled, twice over, and stays canceled',
    needs: ['cancel'],
    orders: true,
    vital: true,
    async run(trial) {
      const commit = await trial.newCommit();
      await trial.order(commit);
      for (const which of ['A cancel', 'A second cancel']) {
        const standing = await trial.cancel(commit.reference);
        insist(standing.status === 'canceled', `${which} was answered with ${described(standing)}. Undo the order.`);
      }
      const later = trial.calls.has('lookup') ? [await trial.lookup(commit.reference)] : [];
      for (const standing of [...later, await trial.commit(commit)]) {
        insist(standing.status === 'canceled', `After its cancel, the reference gave ${described(standing)}. ${BAR}`);
      }
    },
  },
  {
    claim: 'A commit makes an order at its total, and a repeat gives the same order',
    needs: [],
    orders: true,
    vital: true,
    async run(trial) {
      const commit = await trial.newCommit();
      const first = await trial.order(commit);
      const again = await trial.commit(commit);
      const same = again.status === 'committed' && again.order_id === first;
      insist(same, `The first gave the order ${first}, and the repeat ${described(again)}. ${STORE}`);
    },
  },
  {
    claim: `${RACERS} commits of one reference at once make one order`,
    needs: [],
    orders: true,
    async run(trial) {
      const commit = await trial.newCommit();
      const standings = await race(Array.from({ length: RACERS }, () => trial.commit(commit)));
      const answers = [...new Set(standings.map(described))];
      insist(answers.length === 1 && standings[0]?.status === 'committed', `They gave ${answers.join(', ')}. ${LOCK}`);
    },
  },
  {
    claim: 'After a lost reply, a look-up finds the order',
    needs: ['lookup'],
    orders: true,
    async run(trial) {
      const commit = await trial.newCommit();
      trial.track(commit.reference);
      await trial.endpoint.send('commit', commit);
      const found = await trial.lookup(commit.reference);
      const advice = 'Read from where commit writes, and not from a replica or a cache.';
      insist(found.status === 'committed', `The look-up says ${found.status}. ${advice}`);
      const made = await trial.order(commit);
      insist(made === found.order_id, `The look-up gave the order ${found.order_id}, and a repeat ${made}. ${STORE}`);
    },
  },
  {
    claim: 'A commit that arrives after its cancel makes no order',
    needs: ['cancel'],
    orders: true,
    async run(trial) {
      const commit = await trial.newCommit();
      await trial.cancel(commit.reference);
      const late = await trial.commit(commit);
      insist(late.status !== 'committed', `It made ${described(late)}, which nobody would pay for. ${BAR}`);
    },
  },
  {
    claim: 'A commit that races its cancel leaves no order',
    needs: ['cancel'],
    orders: true,
    async run(trial) {
      const commit = await trial.newCommit();
      const [, canceled] = await race([trial.commit(commit), trial.cancel(commit.reference)]);
      const after = await trial.commit(commit);
      const advice = 'Have commit and cancel lock the same row.';
      insist(
        after.status !== 'committed',
        `The cancel said ${canceled?.status}, yet ${described(after)} stands. ${advice}`,
      );
    },
  },
  {
    claim: 'A commit at another price is declined, and stays declined',
    needs: ['quote'],
    orders: true,
    async run(trial) {
      const commit = await trial.newCommit();
      const dearer = <Part extends { total: number }>(part: Part, more: number) => ({
        ...part,
        total: part.total + more,
      });
      const lines = commit.lines.map((line) => dearer({ ...line, unit_price: line.unit_price + 1 }, 1));
      const payment = commit.payment && { ...commit.payment, amount: commit.total + 1 };
      const wrong = await trial.commit(dearer({ ...commit, lines, payment }, 1));
      const advice = 'Price the order again, and decline unless the totals agree.';
      insist(wrong.status === 'declined', `A total that was off by 1 gave ${described(wrong)}. ${advice}`);
      const again = await trial.commit(commit);
      insist(again.status === 'declined', `A reference that was declined later gave ${described(again)}. ${STORE}`);
    },
  },
  {
    claim: 'A commit of more than is in stock is declined',
    needs: ['quote', 'cancel'],
    orders: true,
    async run(trial) {
      const quantity = await tooMany(trial);
      if (quantity === undefined) return UNTRACKED;
      const standing = await trial.commit(await trial.newCommit(quantity));
      insist(
        standing.status === 'declined',
        `${quantity} units gave ${described(standing)}. Check stock in the commit.`,
      );
      return undefined;
    },
  },
  FORGED_COMMIT,
];
