import { sum } from './money.ts';
import {
  type Amendment,
  chooseUnits,
  countRefundedUnits,
  disputedMinor,
  type Fulfillment,
  fulfilledQuantity,
  isPaymentReversed,
  type LineQuantity,
  type Order,
  owedQuantity,
  refundedQuantity,
  unitsOf,
} from './order.ts';
import type { Line } from './quote.ts';
import { Refusal } from './refusal.ts';

type Stage = Fulfillment['status'];

export interface FulfillmentRequest extends Pick<Fulfillment, 'status' | 'carrier' | 'trackingNumber' | 'trackingUrl'> {
  /** Absent for everything that can move to the status. */
  lines?: LineQuantity[];
  /** Overrides a fulfilment hold. */
  force?: boolean;
}

type FulfillmentHold = 'disputed' | 'refunded';

const HOLD_REASONS: Record<FulfillmentHold, string> = {
  disputed: "This order's payment has an open or lost dispute.",
  refunded: 'This order is fully refunded.',
};

/** Returns why the order's unshipped units must not be sent, or undefined if they may be. */
export function getFulfillmentHold(order: Order): FulfillmentHold | undefined {
  if (disputedMinor(order) > 0) return 'disputed';
  return isPaymentReversed(order) ? 'refunded' : undefined;
}

/** Throws if the order is on hold, unless the fulfilment only records the delivery of units that had shipped. */
function checkFulfillmentHold(before: Order, after: Order, status: Stage): void {
  const hold = getFulfillmentHold(before);
  const shipsUnits = before.sale.quote.lines.some(
    ({ id }) => fulfilledQuantity(after, id) > fulfilledQuantity(before, id),
  );
  if (!hold || (status === 'delivered' && !shipsUnits)) return;
  const message = `${HOLD_REASONS[hold]} To send its unshipped units anyway, set force to true (--force in the CLI).`;
  throw new Refusal('conflict', `order_${hold}`, message, '$.force');
}

/** Where the units for each status come from, in turn. After these come the units that are in no fulfilment yet. */
const SOURCES: Record<Stage, Stage[]> = {
  processing: [],
  shipped: ['processing'],
  delivered: ['shipped', 'processing'],
};

const some = (lines: LineQuantity[]): LineQuantity[] => lines.filter(({ quantity }) => quantity > 0);

const common = (lines: LineQuantity[], others: LineQuantity[]): LineQuantity[] =>
  some(lines.map(({ id, quantity }) => ({ id, quantity: Math.min(quantity, unitsOf(others, id)) })));

const without = (lines: LineQuantity[], others: LineQuantity[]): LineQuantity[] =>
  some(lines.map(({ id, quantity }) => ({ id, quantity: quantity - unitsOf(others, id) })));

/** A stored refund without `shippedQuantity` may have been for a return, so a request may name units beyond those owed. */
function nameableQuantity(order: Order, { id, quantity }: Line): number {
  const settledQuantity = fulfilledQuantity(order, id) + countRefundedUnits(order, id).unshipped;
  return Math.max(0, quantity - Math.max(settledQuantity, refundedQuantity(order, id)));
}

function movableQuantity(order: Order, line: Line, status: Stage, owed: number): number {
  const unitsAt = (stage: Stage) =>
    sum(order.fulfillments, (each) => (each.status === stage ? unitsOf(each.lines, line.id) : 0));
  if (status === 'processing') return Math.max(0, owed - unitsAt('processing'));
  return status === 'shipped' ? owed : owed + unitsAt('shipped');
}

/** What is to move, and the fulfilments to take it from. A tracking number that is already known names its parcel. */
function plan(order: Order, { status, lines, trackingNumber }: FulfillmentRequest) {
  const earlier = SOURCES[status].flatMap((stage) => order.fulfillments.filter((each) => each.status === stage));
  const named = order.fulfillments.filter((each) => trackingNumber && each.trackingNumber === trackingNumber);
  const parcels = earlier.filter((each) => named.includes(each));
  const sources = [...new Set([...parcels, ...earlier])];
  const limitOf = (line: Line) =>
    movableQuantity(order, line, status, (lines ? nameableQuantity : owedQuantity)(order, line));
  if (lines) return { sources, units: chooseUnits(order, lines, limitOf, `marked ${status}`) };

  const movable = some(order.sale.quote.lines.map((line) => ({ id: line.id, quantity: limitOf(line) })));
  const inParcels = parcels.flatMap((parcel) => parcel.lines);
  return { sources, units: named.length > 0 ? common(movable, inParcels) : movable };
}

/** Moves units on to a status. A fulfilment of which only a part moves is split, and both halves keep its tracking. */
export function fulfil(order: Order, request: FulfillmentRequest, newId: () => string, atMs: number): Amendment {
  const { status } = request;
  if (order.canceledAtMs !== undefined) throw new Refusal('conflict', 'order_canceled', 'This order is canceled.');
  let { sources, units } = plan(order, request);
  if (units.length === 0) throw new Refusal('conflict', 'nothing_to_fulfill', `Nothing is left to mark ${status}.`);

  const fulfillments = new Map(order.fulfillments.map((each) => [each.id, each]));
  const moved: Fulfillment[] = [];
  const move = (id: string, lines: LineQuantity[], from?: Fulfillment) => {
    const { carrier = from?.carrier, trackingNumber = from?.trackingNumber, trackingUrl = from?.trackingUrl } = request;
    moved.push({ id, status, lines, carrier, trackingNumber, trackingUrl, atMs });
    units = without(units, lines);
  };
  for (const source of sources) {
    const taken = common(source.lines, units);
    if (taken.length === 0) continue;
    const staying = without(source.lines, taken);
    fulfillments.set(source.id, { ...source, lines: staying });
    move(staying.length > 0 ? newId() : source.id, taken, source);
  }
  if (units.length > 0) move(newId(), units);
  for (const each of moved) fulfillments.set(each.id, each);
  const fulfilled = { ...order, fulfillments: [...fulfillments.values()] };
  if (!request.force) checkFulfillmentHold(order, fulfilled, status);
  return {
    order: fulfilled,
    happenings: moved.map((fulfillment) => ({ kind: 'fulfillment', fulfillment })),
  };
}
