import type { Amendment, Order } from '../core/order.ts';
import type { Change } from '../platform/database/change.ts';
import type { Transaction } from '../platform/database/database.ts';
import { writeIn } from '../platform/database/writing.ts';
import { returnUnits } from '../verticals/counters.ts';
import { followersOf, type OrderContext } from './news.ts';
import { lockOrder, rewriteOrder } from './orders.ts';
import { updateStockLedger } from './stock-ledger.ts';

type Amend = (tx: Transaction, decide: (order: Order) => Amendment) => Promise<Amendment>;

/** Gives the changes that save an amendment and stage what follows from it. They fail if the order has moved. */
async function recorderOf(context: OrderContext, { sale }: Order): Promise<(amendment: Amendment) => Change[]> {
  const jobsFor = await followersOf(context, sale);
  return ({ order, happenings, returned = [] }) => [
    rewriteOrder(order),
    ...happenings
      .flatMap((happening) => jobsFor(happening, order))
      .map((work) => context.outbox.stage(sale.shopId, work)),
    ...returnUnits(sale.shopId, returned),
  ];
}

/** Locks the order, decides and records, all in the caller's transaction. Call this before that transaction opens. */
export async function amenderOf(context: OrderContext, found: Order): Promise<Amend> {
  const record = await recorderOf(context, found);
  return async (tx, decide) => {
    const before = await lockOrder(tx, found.id);
    const amendment = decide(before);
    if (amendment.order !== before) {
      await writeIn(tx, [...record(amendment), ...updateStockLedger(before, amendment.order)]);
    }
    return amendment;
  };
}

/** For a commit on the write path, which takes no lock. */
export const amendOnWritePath = async (context: OrderContext, amendment: Amendment): Promise<Change[]> =>
  (await recorderOf(context, amendment.order))(amendment);
