import { Inject, Injectable } from '@nestjs/common';
import {
  isGraphQlErrorResult,
  type Order,
  OrderService,
  type RequestContext,
  StockLevelService,
  TransactionalConnection,
} from '@vendure/core';
import { Carts } from './carts';
import type { Commit } from './messages';
import { type Answer, TillgateOutcome } from './outcome';

/** Thrown, so that the half-made order is rolled back. Its message is for the buyer. */
class Decline extends Error {}

type Decide = (ctx: RequestContext, earlier: Answer | null) => Promise<Answer>;

@Injectable()
export class Sales {
  @Inject(TransactionalConnection) private connection!: TransactionalConnection;
  @Inject(OrderService) private orders!: OrderService;
  @Inject(StockLevelService) private stock!: StockLevelService;
  @Inject(Carts) private carts!: Carts;

  async commit(outer: RequestContext, commit: Commit): Promise<Answer> {
    const { reference } = commit;
    try {
      return await this.#settle(outer, reference, async (ctx, earlier) => earlier ?? this.#place(ctx, commit));
    } catch (error) {
      if (!(error instanceof Decline)) throw error;
      const { message } = error;
      return this.#settle(outer, reference, async (_, earlier) => earlier ?? { status: 'declined', message });
    }
  }

  async lookup(ctx: RequestContext, reference: string): Promise<Answer | { status: 'not_found' }> {
    const outcome = await this.connection.getRepository(ctx, TillgateOutcome).findOneBy({ reference });
    return outcome?.answer ?? { status: 'not_found' };
  }

  cancel(outer: RequestContext, reference: string): Promise<Answer> {
    return this.#settle(outer, reference, async (ctx, earlier) => {
      if (earlier?.status !== 'committed') return { status: 'canceled' };
      const { id, state } = (await this.orders.findOneByCode(ctx, earlier.order_id)) as Order;
      if (state === 'Cancelled') return { status: 'canceled' };
      if (state !== 'PaymentSettled') return earlier;
      const reason = 'Canceled in Tillgate, which voids or refunds the payment. Do not refund it here.';
      const result = await this.orders.cancelOrder(ctx, { orderId: id, reason, cancelShipping: true });
      if (isGraphQlErrorResult(result)) throw new Error(result.message);
      return { status: 'canceled' };
    });
  }

  /** Decides under the reference's lock, and stores the answer in the same transaction as the order. */
  #settle(outer: RequestContext, reference: string, decide: Decide): Promise<Answer> {
    return this.connection.withTransaction(outer, async (ctx) => {
      const outcomes = this.connection.getRepository(ctx, TillgateOutcome);
      await outcomes.createQueryBuilder().insert().values({ reference }).orIgnore().updateEntity(false).execute();
      const outcome = await outcomes.findOneOrFail({ where: { reference }, lock: { mode: 'pessimistic_write' } });
      outcome.answer = await decide(ctx, outcome.answer);
      await outcomes.save(outcome);
      return outcome.answer;
    });
  }

  async #place(ctx: RequestContext, commit: Commit): Promise<Answer> {
    const { id: orderId } = await this.#prepare(ctx, commit);
    const { reference, checkout_id, payment, test } = commit;
    if (isGraphQlErrorResult(await this.orders.transitionToState(ctx, orderId, 'ArrangingPayment'))) {
      throw new Decline('The order can no longer be made.');
    }
    const order = await this.orders.addManualPaymentToOrder(ctx, {
      orderId,
      method: 'tillgate',
      transactionId: payment?.reference,
      metadata: { reference, checkout_id, provider: payment?.provider, test },
    });
    if (isGraphQlErrorResult(order)) throw new Error(order.message);
    // Only now, since Vendure prices the order once more at each of those steps.
    if (order.totalWithTax !== commit.total || order.currencyCode.toLowerCase() !== commit.currency) {
      throw new Decline('The price has changed.');
    }
    const note = [test && 'A test: ship nothing.', commit.notes].filter(Boolean).join(' ');
    if (note) await this.orders.addNoteToOrder(ctx, { id: orderId, note, isPublic: false });
    return { status: 'committed', order_id: order.code, currency: order.currencyCode, total: order.totalWithTax };
  }

  async #prepare(ctx: RequestContext, commit: Commit): Promise<Order> {
    const stocked = await this.carts.find(ctx, commit.lines);
    if (typeof stocked === 'string') throw new Decline('An item is no longer on sale.');
    const variantIds = stocked.map(({ variant }) => variant.id);
    await this.stock.lockStockLevelsForVariants(ctx, variantIds);
    const cart = await this.carts.fill(ctx, { ...commit, items: commit.lines }, stocked);
    if (typeof cart === 'string') throw new Decline('There is no longer enough in stock.');
    if (cart.problems.length > 0) throw new Decline(cart.problems[0].message);
    const methods = await this.orders.getEligibleShippingMethods(ctx, cart.order.id);
    const method = methods.find(({ code }) => code === commit.shipping?.id);
    if (!method) throw new Decline('That way of shipping is no longer offered.');
    await this.orders.setShippingMethod(ctx, cart.order.id, [method.id]);
    return cart.order;
  }
}
