import type { AddonChoice, Traveller } from '../../core/booking.ts';
import type { Problem } from '../../core/quote.ts';
import type { AddonOnOffer } from '../flights.ts';
import { type Line, route } from './api.ts';
import { idOf } from './legs.ts';
import { type Difference, type Had, seatedIn } from './seats.ts';
import type { PssSettings } from './settings.ts';
import * as wire from './wire.ts';

// An add-on is a special service (SSR) for one passenger on one journey.

const addonId = (ssrCode: string, journeyIndex: number): string => `${ssrCode}-${journeyIndex + 1}`;

export function addonsIn({ addons }: PssSettings, booking: wire.Booking, travellers: Traveller[]): Had[] {
  return seatedIn(booking, travellers).flatMap(({ travellerId, passengerKey, fees }) =>
    booking.journeys.flatMap(({ segments }, index) => {
      const sold = segments[0].passengerSegment[passengerKey]?.ssrs ?? [];
      const onJourney = fees.filter((fee) => segments.some((each) => each.flightReference === fee.flightReference));
      // In the table's order, which no later sale disturbs. Other services came with the fare, and are part of it.
      return Object.entries(addons).flatMap(([code, { name }]) => {
        const ssr = sold.find(({ ssrCode }) => ssrCode === code);
        if (!ssr) return [];
        const own = onJourney.filter(({ ssrCode }) => ssrCode === code);
        const priceMinor = wire.feesMinor(own, booking.currencyCode);
        const extra = {
          travellerId,
          flightIds: segments.map(idOf),
          addon: { id: addonId(code, index), name },
          priceMinor,
        };
        return [{ extra, removal: route`DELETE /v1/booking/ssrs/${ssr.ssrKey}` }];
      });
    }),
  );
}

/** At today's prices, one for each traveller who can have it. */
async function servicesFor(line: Line, booking: wire.Booking, travellers: Traveller[]) {
  const { journeySsrs } = await line.call('POST /v2/booking/ssrs/availability', wire.ssrs, {});
  return booking.journeys.flatMap(({ journeyKey, segments }, index) =>
    (journeySsrs.find((each) => each.journeyKey === journeyKey)?.ssrs ?? []).flatMap((ssr) =>
      seatedIn(booking, travellers).flatMap(({ travellerId, passengerKey }) => {
        const [listed, own] = [line.account.settings.addons[ssr.ssrCode], ssr.passengersAvailability[passengerKey]];
        if (!listed || !own) return [];
        const priceMinor = wire.minorOf(own.price, booking.currencyCode);
        const addon = { ...listed, id: addonId(ssr.ssrCode, index), priceMinor, flightIds: segments.map(idOf) };
        return [{ addon, travellerId, ssrKey: own.ssrKey }];
      }),
    ),
  );
}

export async function addonsOnOffer(line: Line, booking: wire.Booking, travellers: Traveller[]) {
  const offers = new Map<string, AddonOnOffer>();
  for (const { addon, travellerId } of await servicesFor(line, booking, travellers)) {
    const key = `${addon.id} ${addon.priceMinor}`;
    offers.set(key, { ...addon, travellerIds: [...(offers.get(key)?.travellerIds ?? []), travellerId] });
  }
  return [...offers.values()];
}

const covers = (choice: AddonChoice, id: string | undefined, travellerId: string): boolean =>
  choice.id === id && (choice.travellerId ?? travellerId) === travellerId;

/** A draft keeps the price that a service was sold at. So to `reprice`, one whose price has moved is sold again. */
export async function addonEdits(
  line: Line,
  booking: wire.Booking,
  { travellers, addons: wanted }: { travellers: Traveller[]; addons: AddonChoice[] },
  reprice: boolean,
): Promise<Difference> {
  const had = addonsIn(line.account.settings, booking, travellers);
  const services = wanted.length > 0 ? await servicesFor(line, booking, travellers) : [];
  const isFor = ({ extra }: Had, { addon, travellerId }: (typeof services)[number]) =>
    extra.addon?.id === addon.id && extra.travellerId === travellerId;
  const moved = (old: Had) => services.some((now) => isFor(old, now) && now.addon.priceMinor !== old.extra.priceMinor);
  const isWanted = ({ extra }: Had) => wanted.some((choice) => covers(choice, extra.addon?.id, extra.travellerId));
  const kept = had.filter((old) => isWanted(old) && !(reprice && moved(old)));
  const problemAt = (index: number, code: Problem['code']): Problem => ({
    code,
    field: `addons[${index}]`,
    message: `The airline does not offer the add-on ${wanted[index]?.id} here. Choose from get_addons.`,
  });

  const removals = had.filter((old) => !kept.includes(old)).map(({ removal }) => ({ to: removal }));
  const sales = services.flatMap((service) => {
    const index = wanted.findIndex((choice) => covers(choice, service.addon.id, service.travellerId));
    if (index < 0 || kept.some((old) => isFor(old, service))) return [];
    const to = route`POST /v3/booking/ssrs/${service.ssrKey}`;
    return [{ to, json: { count: 1 }, problem: problemAt(index, 'out_of_stock') }];
  });
  const possible = [...services, ...kept.map(({ extra }) => extra)];
  const problems = wanted.flatMap((choice, index) =>
    possible.some(({ addon, travellerId }) => covers(choice, addon?.id, travellerId))
      ? []
      : [problemAt(index, 'invalid')],
  );
  return { edits: [...removals, ...sales], problems };
}
