import { nameKeyOf } from '../../authority/directory.ts';
import { type Booking, fullName, type Traveller, type TripPart } from '../../core/booking.ts';
import { bookingOf, paidMinor, refundedMinor } from '../../core/order.ts';
import { contactOf, type Session } from '../../core/session.ts';
import { getOrder } from '../../orders/orders.ts';
import { at, type Change, defineChange } from '../../platform/database/change.ts';
import { DAY_MS } from '../../platform/time.ts';
import { takeUnits } from '../../verticals/counters.ts';
import { partsOfTrip } from '../../verticals/port.ts';
import type { Context } from '../context.ts';
import type { Turn } from '../perform.ts';

// Who is travelling when, across every key of a shop. A row only says where to look: whether that booking stands is
// read from its session or its order, so nothing has to be cleaned up when a payment fails or a trip is canceled.

const insertJourney = defineChange({
  name: 'journeys_begun',
  columns: { shop_id: 'text', key: 'text', session_id: 'text', from_ms: 'bigint', until_ms: 'bigint' },
  writes: {
    insert: `INSERT INTO journeys (shop_id, key, session_id, starts_at, ends_at)
      SELECT shop_id, key, session_id, ${at('from_ms')}, ${at('until_ms')} FROM journeys_begun ON CONFLICT DO NOTHING`,
  },
});

/** Another booking of one of the same travellers, on the same trip as this one. */
export interface Neighbour {
  vertical: string;
  parts: TripPart[];
  spentMinor: number;
  paid: boolean;
  sale: Session;
}

/** What is known of a booking's travellers beyond the agent's word, and how far to look. */
export interface Outlook {
  marksOf(name: string): (string | undefined)[];
  /** Also the neighbours' neighbours, so that a trip bought night by night is still one trip. */
  wholeTrip: boolean;
}

const travelling = ({ travellers }: Booking): Traveller[] =>
  travellers.filter(({ lastName, canceled }) => lastName && !canceled);

/** For each key that a traveller is known by, their name. */
type Keys = Map<string, string>;

/** A traveller is a name with a date of birth, or with the buyer's email or another mark: a hotel asks for no date. */
function keysOf({ secrets }: Context, booking: Booking, session: Session, { marksOf }: Outlook): Keys {
  const email = contactOf(session).email?.toLowerCase();
  const keys: Keys = new Map();
  for (const traveller of travelling(booking)) {
    const name = nameKeyOf(fullName(traveller));
    for (const mark of [traveller.dateOfBirth, email, ...marksOf(fullName(traveller))])
      if (mark) keys.set(secrets.keyedHash(`${name} ${mark}`).slice(0, 22), name);
  }
  return keys;
}

const spanOf = (parts: readonly TripPart[]) => ({
  fromMs: Math.min(...parts.map((part) => part.startsAtMs)),
  untilMs: Math.max(...parts.map((part) => part.endsAtMs)),
});

function overlap(a: readonly TripPart[], b: readonly TripPart[], slackMs = 0): boolean {
  const [one, other] = [spanOf(a), spanOf(b)];
  return one.fromMs - slackMs < other.untilMs && other.fromMs - slackMs < one.untilMs;
}

/** Nobody is in two places at once, or leaves for the same place twice in a day. */
export const clashes = (ours: readonly TripPart[], theirs: readonly TripPart[]): boolean =>
  overlap(ours, theirs) ||
  ours.some(({ from, to, startsAtMs }) =>
    theirs.some(
      (part) => from && (from === part.from || to === part.to) && Math.abs(startsAtMs - part.startsAtMs) < DAY_MS,
    ),
  );

/** What a session has become: an order that stands, a payment under way, or nothing. */
async function standing(context: Context, session: Session) {
  const { shopId, orderId, attempt, quote } = session;
  if (!orderId) return attempt && { sale: session, booking: quote.booking, spentMinor: quote.totalMinor, paid: false };
  const order = await getOrder(context, shopId, orderId);
  if (order.canceledAtMs !== undefined) return undefined;
  return {
    sale: order.sale,
    booking: bookingOf(order),
    spentMinor: paidMinor(order) - refundedMinor(order),
    paid: true,
  };
}

/** The bookings within a day of a trip. `counted` has the orders and sessions to leave out, and gains those found. */
async function neighboursOf(context: Context, shopId: string, keys: Keys, trip: TripPart[], counted: Set<unknown>) {
  const { fromMs, untilMs } = spanOf(trip);
  const rows = await context.prisma.journey.findMany({
    where: {
      shopId,
      key: { in: [...keys.keys()] },
      startsAt: { lt: new Date(untilMs + DAY_MS) },
      endsAt: { gt: new Date(fromMs - DAY_MS) },
    },
  });
  const neighbours: Neighbour[] = [];
  for (const id of new Set(rows.map(({ sessionId }) => sessionId))) {
    const other = counted.has(id) ? undefined : await context.journal.latest(id, true);
    if (!other || counted.has(other.orderId ?? other.intent.amends?.orderId ?? id)) continue;
    const found = await standing(context, other);
    if (!found?.booking) continue;
    const { booking, ...facts } = found;
    const names = rows.flatMap(({ sessionId, key }) => (sessionId === id ? [keys.get(key)] : []));
    const parts = partsOfTrip(context.verticals, booking);
    const shared = travelling(booking).some((traveller) => names.includes(nameKeyOf(fullName(traveller))));
    if (!shared || !overlap(trip, parts, DAY_MS)) continue;
    counted.add(id).add(other.orderId);
    neighbours.push({ ...facts, vertical: booking.vertical, parts });
  }
  return neighbours;
}

/**
 * The travellers' other bookings around this one, and the changes that put this one among them. Those changes fail
 * if any of these travellers has been booked since, so two claims at one instant cannot miss each other.
 */
export async function journeysAround(
  context: Context,
  turn: Turn,
  session: Session,
  booking: Booking,
  outlook: Outlook,
): Promise<{ neighbours: Neighbour[]; changes: Change[] }> {
  const { shopId } = session;
  const keys = keysOf(context, booking, session, outlook);
  const parts = partsOfTrip(context.verticals, booking);
  if (keys.size === 0 || parts.length === 0) return { neighbours: [], changes: [] };
  const counterIds = Array.from(keys.keys(), (key) => `journeys:${key}`);
  const usedOf = await turn.usedOf(counterIds);
  const neighbours: Neighbour[] = [];
  const counted = new Set([session.id, session.intent.amends?.orderId]);
  for (let growing = true; growing;) {
    const trip = parts.concat(neighbours.flatMap((neighbour) => neighbour.parts));
    const found = await neighboursOf(context, shopId, keys, trip, counted);
    neighbours.push(...found);
    growing = outlook.wholeTrip && found.length > 0;
  }
  const { fromMs, untilMs } = spanOf(parts);
  const turns = counterIds.map((counterId) => ({ counterId, quantity: 1, limit: usedOf(counterId) + 1 }));
  const rowFor = (key: string) =>
    insertJourney({ shop_id: shopId, key, session_id: session.id, from_ms: fromMs, until_ms: untilMs });
  return { neighbours, changes: [...takeUnits(session, turns), ...Array.from(keys.keys(), rowFor)] };
}
