import { sum } from '../../../../src/core/money.ts';
import { bookingOf } from '../../../../src/core/order.ts';
import { BUDGET, CABIN_PLACES, COUPON_USES, ROOMS, STOCK } from '../world/shops.ts';
import { groupBy } from './books.ts';

// What an order has is read from what its buyer sees, and not from the needs that it declared to the counters.

const use = (name, most, quantity = 1) => ({ name, most, quantity });

const goodsOf = ({ lines, discounts }) => [
  ...lines.flatMap(({ itemId, quantity }) =>
    itemId.startsWith('rare') ? use(`stock:${itemId}`, STOCK, quantity) : [],
  ),
  ...discounts.map(({ id }) => use(`discount:${id}`, COUPON_USES)),
];

const placesOf = ({ legs }) =>
  legs.flatMap(({ flights, family: { cabin }, coupons }) =>
    coupons.flatMap(({ seats }) =>
      flights.flatMap(({ id }) => [
        use(`cabin:${id}:${cabin}`, CABIN_PLACES[cabin]),
        ...(seats[id] ? [use(`seat:${id}:${seats[id].id}`, 1)] : []),
      ]),
    ),
  );

const nightsOf = ({ property, room, rooms, nightlyMinor }) =>
  Object.keys(nightlyMinor).map((night) => use(`room:${property.id}:${room.id}:${night}`, ROOMS, rooms));

const USES = {
  goods: (order) => goodsOf(order.sale.quote),
  airline: (order) => placesOf(bookingOf(order)),
  hotels: (order) => nightsOf(bookingOf(order)),
};

function* units({ shops, orders, counters }, { casesClosed }) {
  const kinds = new Map(shops.map(({ id, kind }) => [id, kind]));
  const uses = orders
    .filter(({ canceledAtMs }) => canceledAtMs === undefined)
    .flatMap((order) => USES[kinds.get(order.sale.shopId)]?.(order).map((each) => ({ ...each, order })) ?? []);
  const sold = groupBy(uses, ({ name, order }) => `${name} of ${order.sale.shopId}`);
  const soldOf = (name) => sum(sold.get(name) ?? [], ({ quantity }) => quantity);
  for (const [name, all] of sold) {
    if (soldOf(name) > all[0].most)
      yield `${name} has ${all[0].most}, and ${soldOf(name)} were sold: ${all.map(({ order }) => order.id)}`;
  }
  // Nothing is held any more, so a counter that differs would sell too much later, or too little.
  for (const { shop_id, id, used } of casesClosed ? counters : []) {
    const name = `${id} of ${shop_id}`;
    if (/^(stock|discount|cabin|seat|room|holds):/.test(id) && Number(used) !== soldOf(name))
      yield `${name} counts ${used} in use, and ${soldOf(name)} were sold`;
  }
}

function* budgets({ orders, payments }) {
  const paid = groupBy(payments, ({ sessionId }) => sessionId);
  const budgeted = orders.filter(({ sale }) => sale.agentSession);
  for (const [conversation, all] of groupBy(budgeted, ({ sale }) => sale.agentSession)) {
    const spent = sum(
      all.flatMap(({ sale }) => paid.get(sale.id) ?? []),
      (each) => each.amountMinor - each.refundedMinor,
    );
    if (spent > BUDGET) yield `${conversation} has ${BUDGET}, and spent ${spent}: ${all.map(({ id }) => id)}`;
  }
}

/** Promise 3. */
export function* scarcity(books, stage) {
  yield* units(books, stage);
  yield* budgets(books);
}
