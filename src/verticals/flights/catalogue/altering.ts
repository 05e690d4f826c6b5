import { notFound, Refusal } from '../../../core/refusal.ts';
import { type Answer, type Origin, transactOnce } from '../../../platform/idempotency.ts';
import type { Platform } from '../../../platform/platform.ts';
import { DAY_MS } from '../../../platform/time.ts';
import type { Shop } from '../../../shops/shop.ts';
import type { Airport } from '../../places/airports.ts';
import { instantsOf, localIso, wallTimeAt } from '../../places/local-time.ts';
import { reviewBookings } from '../../port.ts';
import { type Flight, partsOfFlightId } from '../model.ts';
import { Timetable } from '../timetable.ts';
import { objectionToTimes } from './objections.ts';
import type { Alteration } from './schedule.ts';
import { flightShelves, timetableOf } from './shelves.ts';

export const MAX_SHIFT_DAYS = 3;
/** Long after any booking on the flight could be serviced. */
const KEPT_MS = 400 * DAY_MS;

/** Times are ISO, and local to their airport unless they have an offset. */
export type Instruction = { kind: 'cancel' | 'reinstate' } | { kind: 'retime'; departsAt: string; arrivesAt?: string };

const badTime = (field: string, message: string) => new Refusal('invalid', 'invalid', message, `$.${field}`);

function instantOf(text: string, { code, timeZone }: Airport, field: string): number {
  if (/(Z|[+-]\d\d:\d\d)$/.test(text)) return Date.parse(text);
  const wallMs = Date.parse(`${text}Z`);
  const instants = instantsOf(timeZone, wallMs);
  if (wallTimeAt(timeZone, instants[0]) !== wallMs) throw badTime(field, `The clocks at ${code} skip ${text}.`);
  if (instants.length === 1) return instants[0];
  const choices = instants.map((atMs) => localIso(timeZone, atMs)).join(' or ');
  throw badTime(field, `The clocks at ${code} show ${text} twice. Write ${choices}.`);
}

function timesFor(flight: Flight, departsAt: string, arrivesAt: string | undefined): Alteration['times'] {
  const departsAtMs = instantOf(departsAt, flight.origin, 'departs_at');
  const arrivesAtMs = arrivesAt
    ? instantOf(arrivesAt, flight.destination, 'arrives_at')
    : departsAtMs + flight.arrivesAtMs - flight.departsAtMs;
  if (Math.abs(departsAtMs - flight.departsAtMs) > MAX_SHIFT_DAYS * DAY_MS) {
    const message = `A flight can be moved ${MAX_SHIFT_DAYS} days at most from its schedule, ${flight.departsAt}.`;
    throw badTime('departs_at', `${message} Check the date, or cancel it.`);
  }
  const objection = objectionToTimes(departsAtMs, arrivesAtMs);
  if (objection) throw badTime('arrives_at', objection);
  return { departsAtMs, arrivesAtMs };
}

/** Cancels or retimes one dated flight, or puts it back as the schedule has it. Its bookings are then reviewed. */
export async function alterFlight(
  platform: Platform,
  shop: Shop,
  origin: Origin,
  id: string,
  instruction: Instruction,
): Promise<Answer<null>> {
  const { prisma, outbox, clock } = platform;
  const { airline, schedule } = await timetableOf(prisma, shop);
  return transactOnce(platform, shop.id, origin, async (tx) => {
    const scheduled = new Timetable(airline, schedule, {}).flight(id);
    if (!scheduled) throw notFound('flight. Its id is its number and its local date, such as SW101-20270215');
    await flightShelves(prisma).alterations.write(tx, shop.id, ({ [id]: known, ...others } = {}) => {
      const recent = ([other]: [string, unknown]) =>
        Date.parse(partsOfFlightId(other)?.day ?? '') > clock.nowMs() - KEPT_MS;
      const kept = Object.fromEntries(Object.entries(others).filter(recent));
      if (instruction.kind === 'retime')
        kept[id] = { ...known, times: timesFor(scheduled, instruction.departsAt, instruction.arrivesAt) };
      if (instruction.kind === 'cancel') kept[id] = { ...known, canceled: true };
      return kept;
    });
    await outbox.stageIn(tx, shop.id, [reviewBookings(id)]);
    return null;
  });
}
