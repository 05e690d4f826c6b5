import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../../core/refusal.ts';
import { type Answer, type Origin, recallResult, transactOnce } from '../../../platform/idempotency.ts';
import type { Platform } from '../../../platform/platform.ts';
import { utcDay } from '../../../platform/time.ts';
import type { Shop } from '../../../shops/shop.ts';
import { reviewBookings } from '../../port.ts';
import { toAirline } from './airline.ts';
import type { AirlineDocument } from './document.ts';
import { merge, type Skipped, sift } from './merging.ts';
import { objectionTo } from './objections.ts';
import { pack, unpack } from './packing.ts';
import { carrierOf, MAX_SERVICES } from './schedule.ts';
import { flightShelves, noAirline, sellsFlights } from './shelves.ts';

const MAX_SKIPPED_SHOWN = 1000;
/** When more flight numbers change than this, their carriers' bookings are reviewed whole. */
const MAX_NUMBERS_REVIEWED = 100;

interface ScheduleReport extends Record<'imported' | 'added' | 'changed' | 'withdrawn', number> {
  ignoredColumns: string[];
  skippedCount: number;
  skipped: Skipped[];
}

export async function readAirline({ prisma }: Platform, shopId: string): Promise<AirlineDocument> {
  const document = await flightShelves(prisma).airline.stored(prisma, shopId);
  if (!document) throw noAirline();
  return document;
}

/** All that a booking's flights and seats rest on. Its prices and rules are its own. */
const groundsOf = ({ aircraft, airports, connections }: AirlineDocument) =>
  JSON.parse(JSON.stringify([aircraft, airports, connections]));

/** Refuses a document that would leave a flight of the schedule without its carrier, aircraft or fares. */
export function saveAirline(platform: Platform, shopId: string, origin: Origin, document: AirlineDocument) {
  const shelves = flightShelves(platform.prisma);
  const airline = toAirline(document);
  const today = utcDay(platform.clock.nowMs());
  return transactOnce(platform, shopId, origin, async (tx) => {
    await shelves.airline.write(tx, shopId, async (before) => {
      for (const service of (await shelves.schedule.stored(tx, shopId))?.flatMap(unpack) ?? []) {
        const objection = objectionTo(airline, service, today);
        if (!objection) continue;
        const message = `The schedule's ${service.number} could not be flown. ${objection} Change the schedule first.`;
        throw new Refusal('conflict', 'used_by_schedule', message);
      }
      if (before && !isDeepStrictEqual(groundsOf(before), groundsOf(document)))
        await platform.outbox.stageIn(tx, shopId, [...airline.carriers.keys()].map(reviewBookings));
      return document;
    });
    return null;
  });
}

const prefixesOf = (numbers: string[]): string[] =>
  numbers.length > MAX_NUMBERS_REVIEWED
    ? [...new Set(numbers.map((number) => carrierOf({ number })))]
    : numbers.map((number) => `${number}-`);

function checkMerged({ services, skipped }: ReturnType<typeof merge>, withdraw: boolean): void {
  const [bad] = skipped;
  if (withdraw && bad) {
    const message = `Row ${bad.row}: ${bad.reason} A file that withdraws what it lacks must have no bad row.`;
    throw new Refusal('invalid', 'unreadable_file', `${message} It has ${skipped.length}, and nothing was changed.`);
  }
  if (services.length <= MAX_SERVICES) return;
  const message = `A schedule may have ${MAX_SERVICES} rows at most. Import what is still to be flown with missing=withdraw.`;
  throw new Refusal('too_large', 'schedule_too_large', message);
}

/** With `withdraw`, the file is the whole schedule. Bookings on whatever changed are reviewed. */
export async function importSchedule(
  platform: Platform,
  shop: Shop,
  file: Buffer,
  originFor: (fileHash: string) => Origin,
  withdraw = false,
): Promise<Answer<ScheduleReport>> {
  if (!sellsFlights(shop)) throw noAirline();
  const origin = originFor(hash('sha256', file));
  const earlier = await recallResult<ScheduleReport>(platform, origin);
  if (earlier) return earlier;
  const { readSchedule } = await import('./schedule-file.ts');
  const { rows, ignoredColumns } = await readSchedule(file, shop.priceList.currency);
  const shelves = flightShelves(platform.prisma);
  return transactOnce(platform, shop.id, origin, async (tx) => {
    let merged!: ReturnType<typeof merge>;
    await shelves.schedule.write(tx, shop.id, async (stored = []) => {
      const sifted = sift(rows, await shelves.airlineIn(tx, shop.id), utcDay(platform.clock.nowMs()));
      merged = merge(stored.flatMap(unpack), sifted, withdraw);
      checkMerged(merged, withdraw);
      return pack(merged.services);
    });
    const { imported, added, changed, withdrawn, skipped } = merged;
    // A number that comes back may still have bookings, which were told that it was canceled.
    await platform.outbox.stageIn(tx, shop.id, prefixesOf([...added, ...changed, ...withdrawn]).map(reviewBookings));
    const counts = { imported, added: added.length, changed: changed.length, withdrawn: withdrawn.length };
    return { ...counts, ignoredColumns, skippedCount: skipped.length, skipped: skipped.slice(0, MAX_SKIPPED_SHOWN) };
  });
}
