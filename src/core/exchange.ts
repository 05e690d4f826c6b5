import type { Booking, ServiceRequest } from './booking.ts';
import { displayMoney } from './display-money.ts';
import { sum } from './money.ts';
import { beyond, mergeNeeds, type Need } from './needs.ts';
import {
  type Amendment,
  creditedLineIds,
  type Disruption,
  disputedMinor,
  linesOf,
  type Order,
  type OrderChange,
  type RefundShare,
  suppliedOf,
  unitsOf,
} from './order.ts';
import type { Line, Quote } from './quote.ts';
import { remainingShares, splitShares, totalOfShares } from './refund-shares.ts';
import { type RefundDraft, reserveRefund } from './refunding.ts';
import { Refusal } from './refusal.ts';
import type { Session } from './session.ts';

// A change or a cancellation is an exchange: some of the order's lines are given back at what they are still worth,
// and new ones, fees among them, are bought. The difference is paid or refunded, so taxes always come back in full.

/** What a vertical takes back of an order, by the names of the parts. */
export interface Surrender {
  /** Their money is credited and their units go back on sale. */
  credited: string[];
  /** Only their units go back: the money stays with the part. */
  vacated?: string[];
  /** Nothing is left of the booking. */
  ends?: boolean;
  /** What it does, in a sentence for the buyer. */
  summary: string;
}

export interface Exchange {
  summary: string;
  credits: RefundShare[];
  /** The part of the credits that pays for the new lines. */
  appliedMinor: number;
  refundMinor: number;
  /** The lines whose units go back, and those of the units that the new lines do not take again. */
  vacated: string[];
  returned: Need[];
  ends: boolean;
}

/** What a part of an order has been paid and not had back. */
export interface Worth {
  /** Before tax, and after discounts. */
  netMinor: number;
  totalMinor: number;
}

/** Rises whenever something happens that a quote for a change would have had to know. */
export function versionOf({ changes = [], disruptions = [], refunds, disputes, canceledAtMs }: Order): number {
  return changes.length + disruptions.length + refunds.length + disputes.length + Number(canceledAtMs !== undefined);
}

/** The last disruption, while the quotes that came with it still stand. */
export function openDisruption(order: Order): Disruption | undefined {
  const last = order.disruptions?.at(-1);
  return last?.version === versionOf(order) ? last : undefined;
}

/** Why the buyer's side cannot change the order at all, if it cannot. */
export function objectionToService(order: Order): Refusal | undefined {
  if (order.canceledAtMs !== undefined) return new Refusal('conflict', 'order_canceled', 'This order is canceled.');
  if (disputedMinor(order) === 0) return undefined;
  return new Refusal('conflict', 'disputed', "This order's payment is disputed, so only the shop can change it.");
}

function standingLines(order: Order, parts: readonly string[]): Line[] {
  const gone = creditedLineIds(order);
  return linesOf(order).filter(({ id, part = '' }) => parts.includes(part) && !gone.has(id));
}

function creditsFor(order: Order, remaining: RefundShare[], parts: readonly string[]): RefundShare[] {
  const lineIds = new Set<string | undefined>(standingLines(order, parts).map(({ id }) => id));
  return remaining.filter(({ lineId }) => lineIds.has(lineId));
}

export function appraiser(order: Order, stepMinor: number): (part: string) => Worth {
  const remaining = remainingShares(order, stepMinor);
  return (part) => {
    const credits = creditsFor(order, remaining, [part]);
    const totalMinor = totalOfShares(credits);
    return { netMinor: totalMinor - sum(credits, ({ taxes }) => totalOfShares(taxes)), totalMinor };
  };
}

/** Taken by whichever quote changes the order as it is now, so that two cannot both be paid for. */
export const turnToChange = (order: Order): Need => ({
  counterId: `order:${order.id}:${versionOf(order)}`,
  quantity: 1,
  limit: 1,
});

/** Sets what is given back against a quote for the new lines. Its total becomes what is still to pay. */
export function exchanged(order: Order, priced: Quote, surrender: Surrender, stepMinor: number): Quote {
  const { credited, vacated = [], ends = false, summary } = surrender;
  const credits = creditsFor(order, remainingShares(order, stepMinor), credited);
  const appliedMinor = Math.min(priced.totalMinor, totalOfShares(credits));
  const leaving = standingLines(order, [...credited, ...vacated]).filter(
    ({ id, counterIds }) => counterIds && unitsOf(order.restocked ?? [], id) === 0,
  );
  const freed = mergeNeeds(
    leaving.flatMap(({ counterIds = [], quantity }) => counterIds.map((counterId) => ({ counterId, quantity }))),
  );
  const edition = (order.changes?.length ?? 0) + 1;
  return {
    ...priced,
    lines: priced.lines.map((line) => ({ ...line, id: `${line.id}_c${edition}` })),
    totalMinor: priced.totalMinor - appliedMinor,
    needs: [...beyond(priced.needs, freed), turnToChange(order)],
    exchange: {
      summary,
      credits,
      appliedMinor,
      refundMinor: totalOfShares(credits) - appliedMinor,
      vacated: leaving.map(({ id }) => id),
      returned: beyond(freed, priced.needs),
      ends,
    },
  };
}

/** A balance that no provider would take is let go. It comes off the new lines, as rounding does. */
export function waivingBelow(leastMinor: number, quote: Quote): Quote {
  const { totalMinor, roundingMinor, currency, exchange } = quote;
  if (!exchange || totalMinor === 0 || totalMinor >= leastMinor) return quote;
  const summary = `${exchange.summary} The balance of ${displayMoney(totalMinor, currency)} is waived.`;
  return { ...quote, totalMinor: 0, roundingMinor: roundingMinor + totalMinor, exchange: { ...exchange, summary } };
}

/** What the shop keeps for its trouble, with tax. */
export const feeOf = ({ lines }: Quote): number => sum(lines, (line) => (line.fee ? line.totalMinor : 0));

/** The part of the fee that comes out of money already paid, so that no new payment shows the buyer's consent. */
export const lossOf = (quote: Quote): number => Math.max(0, feeOf(quote) - quote.totalMinor);

export interface Amends {
  orderId: string;
  /** The order's version when the change was asked for. */
  version: number;
  request: ServiceRequest;
  /** By the shop, unasked. */
  offered?: boolean;
}

export const purposeOf = ({ intent }: Session): ServiceRequest['kind'] | 'purchase' =>
  intent.amends?.request.kind ?? 'purchase';

/** Each kind of quote has its own tool, which a key may have without the others. */
export const COMMITTED_BY = {
  purchase: 'complete_booking',
  change: 'confirm_change',
  cancellation: 'confirm_cancellation',
} as const;

/** Puts a completed exchange on its order, and reserves the refund that it leaves. */
export function applyExchange(
  order: Order,
  { id, quote: { booking, supplied, ...quote } }: Session,
  { request }: Amends,
  payment: OrderChange['payment'],
  draft: RefundDraft,
): Amendment {
  const { credits, appliedMinor, vacated, returned, ends } = quote.exchange as Exchange;
  const [applied, refunded] = splitShares(credits, appliedMinor, draft.stepMinor);
  const change: OrderChange = { id, kind: request.kind, quote, payment, applied, atMs: draft.atMs };
  const restocked = linesOf(order).flatMap(({ id, quantity }) => (vacated.includes(id) ? { id, quantity } : []));
  const changed: Order = {
    ...order,
    booking: booking as Booking,
    supplied: supplied && { ...supplied, sentAs: suppliedOf(order)?.sentAs },
    changes: [...(order.changes ?? []), change],
    restocked: [...(order.restocked ?? []), ...restocked],
    canceledAtMs: ends ? draft.atMs : undefined,
  };
  const reserved = refunded.length > 0 ? reserveRefund(changed, refunded, draft) : { order: changed, happenings: [] };
  return { order: reserved.order, happenings: [{ kind: 'changed', change }, ...reserved.happenings], returned };
}
