import type { Platform } from '../../../platform/platform.ts';
import type { Shop } from '../../../shops/shop.ts';
import { inUseLately, type Oversold } from '../../overselling.ts';
import type { Cabin } from '../model.ts';
import { MAX_SHIFT_DAYS } from './altering.ts';
import { timetableOf } from './shelves.ts';

/** Of flights that are still to leave. One that is canceled, or has lost the cabin, is a disruption instead. */
export async function oversoldCabins(platform: Platform, shop: Shop): Promise<Oversold[]> {
  const timetable = await timetableOf(platform.prisma, shop);
  const counters = await inUseLately(platform, shop.id, 'cabin', MAX_SHIFT_DAYS + 1);
  return counters.flatMap(({ names: [id = '', cabin], sold }) => {
    const flight = timetable.flight(id);
    if (flight?.status !== 'scheduled' || flight.departsAtMs <= platform.clock.nowMs()) return [];
    const capacity = flight.aircraft.cabins[cabin as Cabin]?.seats.size ?? sold;
    return sold > capacity ? { what: `${id} ${cabin}`, sold, capacity } : [];
  });
}
