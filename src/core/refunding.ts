import { discountCounterId } from './discounts.ts';
import { formatMoney } from './money.ts';
import type { Need } from './needs.ts';
import {
  type Amendment,
  chooseUnits,
  disputedMinor,
  findLine,
  fulfilledQuantity,
  linesOf,
  type Order,
  type OrderRefund,
  paidMinor,
  type RefundShare,
  refundableFrom,
  refundableMinor,
  refundedQuantity,
  salesOf,
  unitsOf,
} from './order.ts';
import type { Line } from './quote.ts';
import {
  areSharesRefundable,
  hasSubstance,
  remainingShares,
  sharesOfAmount,
  sharesOfUnits,
  splitShares,
  totalOfShares,
} from './refund-shares.ts';
import { countShippedUnits, type RefundLine } from './refund-units.ts';
import { Refusal } from './refusal.ts';

export type RefundRequest = { amountMinor: number } | { lines: RefundLine[]; shipping: boolean; restock: boolean };

/** What a new refund is given from outside. Its provider takes only multiples of `stepMinor`. */
export interface RefundDraft extends Pick<OrderRefund, 'id' | 'reason' | 'requestHash' | 'atMs'> {
  stepMinor: number;
}

function checkRefundable(order: Order, amountMinor: number, field: string): void {
  if (amountMinor <= refundableMinor(order)) return;
  const money = (minor: number) => formatMoney(minor, order.sale.quote.currency);
  const left = `${money(refundableMinor(order))} is left to refund, which is less than ${money(amountMinor)}.`;
  if (disputedMinor(order) === 0) throw new Refusal('conflict', 'amount_too_large', left, field);
  throw new Refusal('conflict', 'disputed', `${money(disputedMinor(order))} is disputed. ${left}`, field);
}

/**
 * One refund for each payment that the shares need, the latest payment first. A refund of nothing, as for a free line,
 * has only its units to record, and no provider to wait for.
 */
export function reserveRefund(
  order: Order,
  shares: RefundShare[],
  { id, stepMinor, ...details }: RefundDraft,
): Amendment {
  const refunds: OrderRefund[] = [];
  let owed = shares;
  for (const sale of salesOf(order).reverse()) {
    const { changeId } = sale;
    const amountMinor = Math.min(totalOfShares(owed), refundableFrom(order, sale));
    if (owed.length === 0 || (amountMinor === 0 && changeId)) continue;
    const [part, rest] = splitShares(owed, amountMinor, stepMinor);
    const status = amountMinor > 0 ? 'pending' : 'succeeded';
    const partId = refunds.length === 0 ? id : `${id}_${refunds.length + 1}`;
    refunds.push({ id: partId, changeId, amountMinor, status, shares: part, source: 'tillgate', ...details });
    owed = rest;
  }
  return {
    order: { ...order, refunds: [...order.refunds, ...refunds] },
    happenings: refunds.map((refund) => ({ kind: 'refund', refund })),
  };
}

/** The refunds that one draft became. */
export const refundsFrom = ({ refunds }: Order, draftId: string): OrderRefund[] =>
  refunds.filter(({ id }) => id.startsWith(draftId));

/** Puts units back on sale until each line has had `targetOf` put back in all. */
function restock(amendment: Amendment, targetOf: (line: Line, restocked: number) => number): Amendment {
  const { restocked = [] } = amendment.order;
  const lines = linesOf(amendment.order).flatMap((line) => {
    const before = unitsOf(restocked, line.id);
    const quantity = targetOf(line, before) - before;
    return quantity > 0 && line.counterIds ? { id: line.id, counterIds: line.counterIds, quantity } : [];
  });
  const units = lines.flatMap(({ counterIds, quantity }) => counterIds.map((counterId) => ({ counterId, quantity })));
  return {
    ...amendment,
    order: { ...amendment.order, restocked: [...restocked, ...lines.map(({ id, quantity }) => ({ id, quantity }))] },
    returned: [...(amendment.returned ?? []), ...units],
  };
}

function refundAmount(order: Order, amountMinor: number, draft: RefundDraft): Amendment {
  const { stepMinor } = draft;
  if (amountMinor % stepMinor !== 0) {
    const message = `The payment provider refunds only multiples of ${formatMoney(stepMinor, order.sale.quote.currency)}.`;
    throw new Refusal('invalid', 'invalid', message, '$.amount');
  }
  checkRefundable(order, amountMinor, '$.amount');
  return reserveRefund(order, sharesOfAmount(order, amountMinor, stepMinor), draft);
}

/** Reserves a refund on the order, so that no other can take the same money. Sending it comes after. */
export function refund(order: Order, request: RefundRequest, draft: RefundDraft): Amendment {
  if ('amountMinor' in request) return refundAmount(order, request.amountMinor, draft);
  if (request.restock && order.sale.quote.booking) {
    const message = 'A booking keeps its places until it is canceled. Refund without restock, or cancel the order.';
    throw new Refusal('invalid', 'invalid', message, '$.restock');
  }
  const units = chooseUnits(
    order,
    request.lines,
    (line) => line.quantity - refundedQuantity(order, line.id),
    'refunded',
  );
  const remaining = remainingShares(order, draft.stepMinor);
  const shipping = remaining.filter((left) => request.shipping && left.lineId === undefined && hasSubstance(left));
  const unitShares = sharesOfUnits(remaining, units, draft.stepMinor).map((share) => ({
    ...share,
    shippedQuantity: countShippedUnits(order, findLine(order, share.lineId as string) as Line, request.lines),
  }));
  const shares = [...unitShares, ...shipping];
  const field = units.length > 0 ? '$.line_items' : '$.shipping';
  // Once all the money is back, a refund of nothing would pass for a second payment to the buyer.
  const costMoney = linesOf(order).some((line) => line.totalMinor > 0 && unitsOf(units, line.id) > 0);
  const spent = paidMinor(order) > 0 && totalOfShares(remaining) === 0;
  if (shares.length === 0 || (spent && costMoney && !request.restock)) {
    throw new Refusal('conflict', 'nothing_to_refund', 'Nothing of that is left to refund.', field);
  }
  checkRefundable(order, totalOfShares(shares), field);
  const reserved = reserveRefund(order, shares, draft);
  if (!request.restock) return reserved;
  // Units of a refund that failed are on sale already, and refunding them again must not add them twice.
  return restock(reserved, ({ id }, before) =>
    Math.min(before + unitsOf(units, id), refundedQuantity(reserved.order, id)),
  );
}

/**
 * Reserves the `failed` refund again for the same units, so that the unshipped ones are no longer owed. If other refunds
 * have taken part of its shares, it is repeated by amount.
 */
export function repeatRefund(order: Order, failed: OrderRefund, draft: RefundDraft): Amendment {
  const { shares, amountMinor } = failed;
  if (!areSharesRefundable(order, shares, draft.stepMinor)) return refundAmount(order, amountMinor, draft);
  checkRefundable(order, amountMinor, '$.amount');
  return reserveRefund(order, shares, draft);
}

function refundTheRest(order: Order, draft: RefundDraft): Amendment {
  const leftMinor = refundableMinor(order);
  if (leftMinor === 0) return { order, happenings: [] };
  if (disputedMinor(order) > 0) return refundAmount(order, leftMinor, draft);
  return reserveRefund(order, remainingShares(order, draft.stepMinor).filter(hasSubstance), draft);
}

/** A discount that the merchant's backend gave is counted there, and took nothing here. */
export const couponUsesOf = ({ sale: { quote } }: Order): Need[] =>
  quote.needs.filter(({ counterId }) => quote.discounts.some(({ id }) => discountCounterId(id) === counterId));

/** Undoes a sale that has not shipped: its money, its coupons' uses and, if asked, its stock. Safe to repeat. */
export function cancel(order: Order, restocking: boolean, draft: RefundDraft): Amendment {
  if (order.canceledAtMs !== undefined) return { order, happenings: [] };
  const sent = order.sale.quote.lines.find((line) => fulfilledQuantity(order, line.id) > 0);
  if (sent) {
    const message = `${sent.title} has shipped, so the order cannot be canceled. Refund its lines instead.`;
    throw new Refusal('conflict', 'already_shipped', message);
  }
  const refunded = refundTheRest({ ...order, canceledAtMs: draft.atMs }, draft);
  const canceled: Amendment = {
    order: refunded.order,
    happenings: [{ kind: 'canceled' }, ...refunded.happenings],
    returned: couponUsesOf(order),
  };
  return restocking ? restock(canceled, (line) => line.quantity) : canceled;
}
