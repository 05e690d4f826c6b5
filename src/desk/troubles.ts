import { LRUCache } from 'lru-cache';
import { holderOf } from '../authority/callers.ts';
import { isStoredMethod } from '../authority/payment-methods.ts';
import type { Context } from '../checkout/context.ts';
import type { Trouble, Turn } from '../checkout/perform.ts';
import { displayMoney } from '../core/display-money.ts';
import { plural } from '../core/words.ts';
import { paperOf } from '../orders/bookings.ts';
import { type CaseKind, openCase } from '../orders/cases.ts';
import type { Transaction } from '../platform/database/database.ts';
import { lockName } from '../platform/database/locking.ts';
import { shortHash } from '../platform/secrets.ts';
import { Tasks } from '../platform/tasks.ts';
import { DAY_MS, MINUTE_MS, utcDay } from '../platform/time.ts';
import { onlySearches } from '../shops/shop.ts';
import type { FlightQuery } from '../verticals/flights/search/query.ts';
import type { Point } from '../verticals/places/distance.ts';
import { resolvePlace } from '../verticals/places/resolve.ts';
import { staysShelf } from '../verticals/stays/inventory.ts';
import { inPlace } from '../verticals/stays/nearby.ts';
import { ALL_FULL, type StayQuery } from '../verticals/stays/query.ts';
import { findStays } from '../verticals/stays/search.ts';
import { NO_ROOMS } from '../verticals/supplied-stays/search.ts';
import { lapsing } from './closing.ts';
import { basketOf, type Matter, ReadingTurn, unlessRefused } from './dossier.ts';
import { allowedFlightsFor, flightsFor, isDenied, roomsFor } from './prospects.ts';

// Cases that an agent's request opens. They are looked into after it has been answered, and they are rationed.

const MOST_A_DAY = { holder: 20, shop: 500 };
const MAX_AT_ONCE = 64;
/** Of one holder's, in one process. */
const MAX_LOOKS_A_MINUTE = 30;

interface Want {
  id: string;
  shopId: string;
  holderId: string;
}

interface Opening {
  kind: CaseKind;
  summary: string;
  sessionId?: string;
  matter: Matter;
}

/** `about` is the same however often, and with whatever filters, the same thing is asked for. */
interface Lead {
  about: unknown;
  lookInto(context: Context, turn: Turn): Promise<Opening | undefined>;
}

function ofDenial({ denied, reasons, token }: Extract<Trouble, { token: string }>, nowMs: number): Lead {
  const { lines, booking, totalMinor, currency } = denied.quote;
  return {
    about: [lines.map(({ title, quantity }) => [title, quantity]), booking?.travellers, utcDay(nowMs)],
    async lookInto(context) {
      const what = booking ? paperOf(context, booking).headline : lines.map(({ title }) => title).join(', ');
      const why = reasons.map(({ message }) => message).join(' ');
      const summary = `Policy denied ${what.slice(0, 200)} for ${displayMoney(totalMinor, currency)}. ${why}`.slice(
        0,
        1000,
      );
      const matter = { basket: basketOf(denied), methodId: isStoredMethod(token) ? token : undefined };
      return { kind: 'policy_mismatch', summary, sessionId: denied.id, matter };
    },
  };
}

/** So that the search can be widened. A name that is no place is that of a hotel, or of its street. */
async function centreOf({ prisma }: Context, { shop }: Turn, where: string | Point): Promise<string | Point> {
  if (typeof where !== 'string') return where;
  const [hotel] = inPlace([...((await staysShelf(prisma).read(shop))?.values() ?? [])], where);
  const centre = hotel && hotel.distanceKm === undefined ? hotel.property : resolvePlace(where)[0];
  return centre ? { latitude: centre.latitude, longitude: centre.longitude } : where;
}

function ofStays({ where, radiusKm, checkIn, checkOut, rooms, adults, childAges, refundableOnly }: StayQuery): Lead {
  const query: StayQuery = { where, radiusKm, checkIn, checkOut, rooms, adults, childAges, sort: 'distance' };
  const place = typeof where === 'string' ? where : `${where.latitude.toFixed(1)}, ${where.longitude.toFixed(1)}`;
  const asked = `at ${place} from ${checkIn} to ${checkOut}, for ${plural(rooms, 'room')}`;
  return {
    about: asked.toLowerCase(),
    async lookInto(context, turn) {
      const { reason } = await findStays(context, turn, query, { skip: 0, limit: 0 });
      const full = reason === ALL_FULL || reason === NO_ROOMS;
      const onSale = full ? [] : await roomsFor(context, turn, query);
      if (!full && !(onSale.length > 0 && onSale.every(isDenied))) return undefined;
      const matter = { stays: { ...query, refundableOnly, where: await centreOf(context, turn, where) } };
      return full
        ? { kind: 'hotels_full', summary: `Every hotel is full ${asked}.`, matter }
        : { kind: 'policy_mismatch', summary: `No room on sale fits the policy ${asked}.`, matter };
    },
  };
}

function ofFlights({ legs: given, party, cabin }: FlightQuery): Lead {
  const legs = given.map(({ origin, destination, day, fields }) => ({ origin, destination, day, fields }));
  const flights: FlightQuery = { legs, party, cabin, filters: {}, sort: 'price' };
  const asked = legs.map(({ origin, destination, day }) => `${origin} to ${destination} on ${day}`).join(', then ');
  return {
    about: [asked.toLowerCase(), party],
    async lookInto(context, turn) {
      if ((await allowedFlightsFor(context, turn, flights)).length > 0) return undefined;
      if ((await flightsFor(context, turn, flights)).length === 0) return undefined;
      return { kind: 'policy_mismatch', summary: `No flight on sale fits the policy: ${asked}.`, matter: { flights } };
    },
  };
}

function leadOf(trouble: Trouble, nowMs: number): Lead {
  if ('denied' in trouble) return ofDenial(trouble, nowMs);
  return 'stays' in trouble ? ofStays(trouble.stays as StayQuery) : ofFlights(trouble.flights as FlightQuery);
}

async function isWithinRation({ clock }: Context, db: Transaction, { id, shopId, holderId }: Want): Promise<boolean> {
  if (await db.case.count({ where: { subjectId: id } })) return false;
  const where = { shopId, holderId: { not: null }, createdAt: { gt: new Date(clock.nowMs() - DAY_MS) } };
  const today = await db.case.findMany({ where, select: { holderId: true } });
  const theirs = today.filter((each) => each.holderId === holderId);
  return today.length < MOST_A_DAY.shop && theirs.length < MOST_A_DAY.holder;
}

async function openRationed(context: Context, turn: Turn, want: Want, lead: Lead): Promise<void> {
  const { prisma, clock, outbox } = context;
  // Looking may search at suppliers, who count each search, so the ration is also checked before it.
  const opening = (await isWithinRation(context, prisma, want)) && (await unlessRefused(lead.lookInto(context, turn)));
  if (!opening) return;
  const matter = { ...opening.matter, keyId: turn.caller.key.id, agentSession: turn.agentSession };
  await prisma.$transaction(async (tx) => {
    await lockName(tx, `cases ${want.shopId}`);
    if (!(await isWithinRation(context, tx, want))) return;
    const subject = { ...want, sessionId: opening.sessionId, matter };
    await openCase({ prisma: tx, clock }, opening.kind, subject, opening.summary);
    await outbox.stageIn(tx, want.shopId, [lapsing(want.id)]);
  });
}

/** `notice` returns at once, and never throws: the request that met the trouble owes the desk nothing. */
export function watchForTrouble(context: Context): { notice(turn: Turn): void; drain(): Promise<void> } {
  const tasks = new Tasks(MAX_AT_ONCE, context.log);
  const looked = new LRUCache<string, Set<string>>({ max: 10_000, ttl: MINUTE_MS });
  let queue = Promise.resolve();

  async function lookInto({ caller, trouble, agentSession, nowMs }: Turn): Promise<void> {
    const holderId = holderOf(caller.key);
    const lead = leadOf(trouble as Trouble, nowMs);
    const id = `want_${shortHash(JSON.stringify([holderId, lead.about]))}`;
    const lately = looked.get(holderId) ?? new Set<string>();
    if (lately.has(id) || lately.size >= MAX_LOOKS_A_MINUTE) return;
    if (lately.size === 0) looked.set(holderId, lately);
    lately.add(id);
    // One at a time, so that the desk never takes more than one of the connections that requests need.
    const turn = new ReadingTurn(context, caller, { agentSession });
    const mine = queue.then(() => openRationed(context, turn, { id, shopId: caller.shop.id, holderId }, lead));
    queue = mine.catch(() => void lately.delete(id));
    await mine;
  }

  return {
    notice(turn) {
      if (!turn.caller.key.anonymous && !onlySearches(turn.shop) && tasks.room > 0) tasks.start(lookInto(turn));
    },
    drain: () => tasks.drain(),
  };
}
