import { Inject, Injectable } from '@nestjs/common';
import {
  isGraphQlErrorResult,
  type Order,
  type OrderLine,
  OrderService,
  type Promotion,
  type RequestContext,
  type ShippingLine,
  TransactionalConnection,
} from '@vendure/core';
import { type Cart, Carts, type Stocked } from './carts';
import type { Basket, Problem } from './messages';

interface Rules {
  included: boolean;
  promotions: Promotion[];
}

/** Vendure rounds each discount apart from the line's total, so the last one takes up the difference. */
function chargeOf(line: OrderLine | ShippingLine, price: number, net: number, gross: number, rules: Rules) {
  let unexplained = price - (rules.included ? gross : net);
  const discounts = line.discounts.map(({ description, adjustmentSource, amount, amountWithTax }, index, all) => {
    const own = Math.min(unexplained, -(rules.included ? amountWithTax : amount));
    const share = index === all.length - 1 ? unexplained : own;
    unexplained -= share;
    const code = rules.promotions.find((promotion) => promotion.getSourceId() === adjustmentSource)?.couponCode;
    return { name: description, code: code || null, amount: share };
  });
  const name = line.taxLines.map(({ description }) => description).join(' + ');
  const taxes = gross > net ? [{ name, percent: line.taxRate, amount: gross - net }] : [];
  return { discounts, taxes, total: gross };
}

const labelOf = ({ id, quantity, variant, available }: Stocked) => ({
  id,
  quantity,
  title: variant.name,
  available: available < Number.MAX_SAFE_INTEGER ? available : null,
});

/** Vendure will not put more in an order than it can sell, so a basket that cannot be had is shown at list prices. */
function atListPrices(stocked: Stocked[], problems: Problem[]) {
  const lines = stocked.map((each) => {
    const price = each.variant.listPrice;
    return { ...labelOf(each), unit_price: price, total: price * each.quantity };
  });
  return { lines, problems, total: lines.reduce((total, line) => total + line.total, 0) };
}

@Injectable()
export class Quotes {
  @Inject(TransactionalConnection) private connection!: TransactionalConnection;
  @Inject(OrderService) private orders!: OrderService;
  @Inject(Carts) private carts!: Carts;

  /** The order that it prices is rolled back, along with its customer and its events. */
  quote(outer: RequestContext, basket: Basket): Promise<object> {
    return this.connection.withTransaction(outer, async (ctx) => {
      const stocked = await this.carts.find(ctx, basket.items);
      if (typeof stocked === 'string') return { status: 'unknown_item', id: stocked };
      const prices = await this.#price(ctx, basket, stocked);
      await this.connection.rollBackTransaction(ctx);
      return { status: 'quoted', currency: ctx.currencyCode, tax_included: ctx.channel.pricesIncludeTax, ...prices };
    });
  }

  async #price(ctx: RequestContext, basket: Basket, stocked: Stocked[]) {
    if (stocked.some(({ quantity, available }) => quantity > available)) return atListPrices(stocked, []);
    const cart = await this.carts.fill(ctx, basket, stocked);
    if (typeof cart === 'string') return atListPrices(stocked, [{ code: 'invalid', field: 'lines', message: cart }]);
    const { order, options, chosenId } = await this.#ship(ctx, cart, basket.shipping_id);
    const rules = await this.#rulesOf(ctx, order);
    const lines = stocked.map((each) => {
      const line = order.lines.find(({ productVariantId }) => productVariantId === each.variant.id) as OrderLine;
      const unit = rules.included ? line.unitPriceWithTax : line.unitPrice;
      const charge = chargeOf(line, unit * line.quantity, line.proratedLinePrice, line.proratedLinePriceWithTax, rules);
      return { ...labelOf(each), unit_price: unit, ...charge };
    });
    return {
      lines,
      shipping_options: options,
      shipping_id: chosenId,
      rejected_codes: cart.rejectedCodes,
      problems: cart.problems,
      total: order.totalWithTax,
    };
  }

  /** Promotions reach only the method that is set, so each is set in turn, and the chosen one last. */
  async #ship(ctx: RequestContext, cart: Cart, wanted?: string) {
    let { order } = cart;
    const served = !cart.problems.some(({ field }) => field === 'address');
    const methods = served ? await this.orders.getEligibleShippingMethods(ctx, order.id) : [];
    const chosen = methods.find(({ code }) => code === wanted) ?? methods.at(0);
    const options = [];
    for (const method of methods.toSorted((a, b) => Number(a === chosen) - Number(b === chosen))) {
      const result = await this.orders.setShippingMethod(ctx, order.id, [method.id]);
      if (isGraphQlErrorResult(result)) throw new Error(result.message);
      order = result;
      const [line] = order.shippingLines;
      const rules = await this.#rulesOf(ctx, order);
      const price = rules.included ? line.priceWithTax : line.price;
      const charge = chargeOf(line, price, line.discountedPrice, line.discountedPriceWithTax, rules);
      options[methods.indexOf(method)] = { id: method.code, title: method.name, price, ...charge };
    }
    return { order, options, chosenId: chosen?.code };
  }

  async #rulesOf(ctx: RequestContext, { id }: Order): Promise<Rules> {
    return { included: ctx.channel.pricesIncludeTax, promotions: await this.orders.getOrderPromotions(ctx, id) };
  }
}
