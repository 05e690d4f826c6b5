import type { Booking, ServiceRequest } from './booking.ts';
import { sum } from './money.ts';
import type { Need } from './needs.ts';
import type { Line, Quote } from './quote.ts';
import { Refusal } from './refusal.ts';
import type { Session } from './session.ts';
import type { Supplied } from './supplied.ts';
import type { Tax } from './tax.ts';

/** So many units of one of the sale's lines. */
export interface LineQuantity {
  id: string;
  quantity: number;
}

export interface Fulfillment {
  id: string;
  status: 'processing' | 'shipped' | 'delivered';
  lines: LineQuantity[];
  carrier?: string;
  trackingNumber?: string;
  trackingUrl?: string;
  atMs: number;
}

/** The part of a refund that falls on one line, or on shipping. */
export interface RefundShare {
  /** Absent for shipping. */
  lineId?: string;
  /** Units given back. Zero where the refund named only an amount. */
  quantity: number;
  /** How many of `quantity` had shipped. Where it is absent, they count as unshipped while the line has such units. */
  shippedQuantity?: number;
  /** With its taxes. */
  amountMinor: number;
  taxes: Tax[];
}

/** Which of an order's payments something befell. */
interface OfPayment {
  /** Absent for the first. */
  changeId?: string;
}

export interface OrderRefund extends OfPayment {
  id: string;
  amountMinor: number;
  status: 'pending' | 'succeeded' | 'failed';
  /** They add up to the amount. */
  shares: RefundShare[];
  /** Whether it was made here, or in the provider's dashboard. */
  source: 'tillgate' | 'provider';
  reference?: string;
  reason?: string;
  /** Identifies the request that made it, to detect a repeat that has no idempotency key. */
  requestHash?: string;
  atMs: number;
}

export interface Dispute extends OfPayment {
  reference: string;
  amountMinor: number;
  status: 'open' | 'won' | 'lost';
  reason?: string;
  atMs: number;
}

/** `reference` is the provider's id for the money. */
export interface OrderPayment {
  provider: string;
  reference: string;
}

/** A change or a cancellation that the buyer's side confirmed. */
export interface OrderChange {
  /** Its session's. */
  id: string;
  kind: ServiceRequest['kind'];
  quote: Quote;
  payment?: OrderPayment;
  /** What older lines gave towards its new ones. */
  applied: RefundShare[];
  atMs: number;
}

/** A quote that the shop made unasked, to put a disruption right. */
export interface Remedy {
  sessionId: string;
  quoteId: string;
  kind: ServiceRequest['kind'];
  summary: string;
  refundMinor: number;
  expiresAtMs: number;
}

/** The shop could not keep to the booking. */
export interface Disruption {
  notice: string;
  /** The best first. */
  remedies: Remedy[];
  /** The order's version that they were quoted for. */
  version: number;
  atMs: number;
}

/** What has happened since the sale. Entries are added and their statuses move on; none is removed. */
interface History {
  fulfillments: Fulfillment[];
  refunds: OrderRefund[];
  disputes: Dispute[];
  canceledAtMs?: number;
  /** Units that have gone back on sale. */
  restocked?: LineQuantity[];
  changes?: OrderChange[];
  disruptions?: Disruption[];
  /** As it stands, once that differs from the sale's. */
  booking?: Booking;
  supplied?: Supplied;
}

export interface Order extends History {
  id: string;
  /** The session as it was completed. */
  sale: Session;
  /** Absent for a free order. */
  payment?: OrderPayment;
  /** Rises with every write. */
  revision: number;
}

/** The first sale, or a change: some lines, and what was paid for them. */
export interface Sale extends OfPayment {
  quote: Quote;
  payment?: OrderPayment;
}

/** One change to an order. `refund` and `dispute` come again with each change of status. */
export type Happening =
  | { kind: 'placed' }
  | { kind: 'fulfillment'; fulfillment: Fulfillment }
  | { kind: 'refund'; refund: OrderRefund; was?: OrderRefund['status'] }
  | { kind: 'dispute'; dispute: Dispute }
  | { kind: 'changed'; change: OrderChange }
  | { kind: 'disrupted'; disruption: Disruption }
  | { kind: 'canceled' };

/** A decision about an order: what it becomes, what to announce, and what goes back to its counters. */
export interface Amendment {
  order: Order;
  happenings: Happening[];
  returned?: Need[];
}

export type OrderStatus = 'confirmed' | 'processing' | 'shipped' | 'delivered' | 'canceled';

export const salesOf = ({ sale, payment, changes = [] }: Order): Sale[] => [
  { quote: sale.quote, payment },
  ...changes.map(({ id, quote, payment }) => ({ changeId: id, quote, payment })),
];

export const linesOf = (order: Order): Line[] => salesOf(order).flatMap(({ quote }) => quote.lines);

export const bookingOf = (order: Order): Booking | undefined => order.booking ?? order.sale.quote.booking;

export const suppliedOf = (order: Order): Supplied | undefined => order.supplied ?? order.sale.quote.supplied;

export const paidMinor = (order: Order): number => sum(salesOf(order), ({ quote }) => quote.totalMinor);

/** The refunds and disputes of one of the order's payments. */
export const historyOf = (order: Order, { changeId }: OfPayment): History => ({
  fulfillments: [],
  refunds: order.refunds.filter((refund) => refund.changeId === changeId),
  disputes: order.disputes.filter((dispute) => dispute.changeId === changeId),
});

/** Refunds that have been made or are on their way. A failed one frees its amount. */
export const standingRefunds = ({ refunds }: History): OrderRefund[] =>
  refunds.filter((refund) => refund.status !== 'failed');

export const refundedMinor = (history: History): number =>
  sum(standingRefunds(history), (refund) => refund.amountMinor);

/** Money that the buyer's bank holds, or has given back to them. */
export const disputedMinor = ({ disputes }: History): number =>
  sum(disputes, (dispute) => (dispute.status === 'won' ? 0 : dispute.amountMinor));

export function refundableFrom(order: Order, sale: Sale): number {
  const history = historyOf(order, sale);
  return Math.max(0, sale.quote.totalMinor - refundedMinor(history) - disputedMinor(history));
}

export const refundableMinor = (order: Order): number => sum(salesOf(order), (sale) => refundableFrom(order, sale));

/** What has been taken off the lines: refunded, or spent on a change. */
export const spentShares = (history: History): RefundShare[] => [
  ...standingRefunds(history).flatMap((refund) => refund.shares),
  ...(history.changes ?? []).flatMap((change) => change.applied),
];

/** The lines that a change or a cancellation has given back. They are done with, whatever became of their refund. */
export const creditedLineIds = ({ changes = [] }: History): Set<string | undefined> =>
  new Set(changes.flatMap(({ quote }) => quote.exchange?.credits ?? []).map(({ lineId }) => lineId));

export const unitsOf = (lines: readonly LineQuantity[], lineId: string): number =>
  sum(lines, (line) => (line.id === lineId ? line.quantity : 0));

/** Units of a line that have left the merchant. */
export function fulfilledQuantity({ fulfillments }: History, lineId: string): number {
  return sum(fulfillments, ({ status, lines }) => (status === 'processing' ? 0 : unitsOf(lines, lineId)));
}

export function refundedQuantity(history: History, lineId: string): number {
  return sum(spentShares(history), (share) => (share.lineId === lineId ? share.quantity : 0));
}

/** Counts the refunded units of a line that are recorded as shipped, and those that are recorded as unshipped. */
export function countRefundedUnits(history: History, lineId: string): { shipped: number; unshipped: number } {
  const shares = spentShares(history).filter((share) => share.lineId === lineId);
  return {
    shipped: sum(shares, ({ shippedQuantity = 0 }) => shippedQuantity),
    unshipped: sum(shares, ({ quantity, shippedQuantity = quantity }) => quantity - shippedQuantity),
  };
}

/** Units of a line still to be sent: those that have neither shipped nor been refunded. */
export function owedQuantity(history: History, { id, quantity }: Line): number {
  const refundedUnshipped = refundedQuantity(history, id) - countRefundedUnits(history, id).shipped;
  return Math.max(0, quantity - fulfilledQuantity(history, id) - refundedUnshipped);
}

/** Units of a line that the merchant has yet to send. A booking and a canceled order have none. */
export const getUnshippedQuantity = (order: Order, line: Line): number =>
  order.canceledAtMs !== undefined || bookingOf(order) ? 0 : owedQuantity(order, line);

export const hasUnshippedUnits = (order: Order): boolean =>
  order.sale.quote.lines.some((line) => getUnshippedQuantity(order, line) > 0);

/** Whether all that was paid has gone back to the buyer, through refunds and lost disputes. False for a free order. */
export function isPaymentReversed(order: Order): boolean {
  const lostMinor = sum(order.disputes, ({ status, amountMinor }) => (status === 'lost' ? amountMinor : 0));
  return paidMinor(order) > 0 && refundedMinor(order) + lostMinor >= paidMinor(order);
}

export function statusOf(order: Order): OrderStatus {
  if (order.canceledAtMs !== undefined) return 'canceled';
  if (order.fulfillments.length === 0) return 'confirmed';
  const sent = order.fulfillments.filter(({ status }) => status !== 'processing');
  if (sent.length === 0 || order.sale.quote.lines.some((line) => owedQuantity(order, line) > 0)) return 'processing';
  return sent.every(({ status }) => status === 'delivered') ? 'delivered' : 'shipped';
}

/** Finds a line by its own id, or else by its item's id. */
export function findLine(order: Order, id: string): Line | undefined {
  const lines = linesOf(order);
  return lines.find((line) => line.id === id) ?? lines.find((line) => line.itemId === id && !line.part);
}

/**
 * The units that a request names, by line id or item id, with one entry for each line. `limitOf` says how many of a
 * line's units can be `done`: shipped, say.
 */
export function chooseUnits(
  order: Order,
  asked: readonly LineQuantity[],
  limitOf: (line: Line) => number,
  done: string,
): LineQuantity[] {
  const chosen = new Map<string, number>();
  asked.forEach(({ id, quantity }, index) => {
    const field = `$.line_items[${index}]`;
    const line = findLine(order, id);
    if (!line) throw new Refusal('invalid', 'invalid_line_id', `This order has no line "${id}".`, `${field}.id`);
    const units = (chosen.get(line.id) ?? 0) + quantity;
    if (units > limitOf(line)) {
      const message = `Of ${line.quantity} × ${line.title}, ${limitOf(line)} can still be ${done}.`;
      throw new Refusal('conflict', 'quantity_too_large', message, `${field}.quantity`);
    }
    chosen.set(line.id, units);
  });
  return Array.from(chosen, ([id, quantity]) => ({ id, quantity }));
}
