import type { AddonChoice } from '../../../core/booking.ts';
import { portion, sum } from '../../../core/money.ts';
import type { Addon, Airline, Bundle } from '../model.ts';
import {
  type BookedAddon,
  type BookedLeg,
  type Coupon,
  type FlightBooking,
  invalid,
  legNamed,
  liveLegs,
  type Rider,
  type Route,
  routeOf,
  seated,
  travellerNamed,
} from './booking.ts';
import { type Part, partName, partOf } from './parts.ts';
import { labelOf } from './party.ts';

export type Extra = Addon | Bundle;

/** A choice, with the coupons that it is for. */
export interface AddonSlots {
  id: string;
  field: string;
  slots: { leg: BookedLeg; coupon: Coupon }[];
}

/** An add-on's own id is for every leg, and "bag@l2" for one. */
export const addonIdOn = (id: string, leg: Pick<Route, 'id'>): string => `${id}@${leg.id}`;

export const addonPartName = (id: string, rider: Rider, leg: Route): string => partName(`addon_${id}`, rider, leg);

const contentsOf = (extra: Extra): string[] => ('includes' in extra ? extra.includes : [extra.id]);

/** `everyLeg` is what an id without a leg stands for. */
export function addonSlotsOf(
  booking: FlightBooking,
  choices: readonly AddonChoice[],
  list: string,
  everyLeg = liveLegs(booking),
): AddonSlots[] {
  return choices.map((choice, index) => {
    const [field, whose] = [`${list}[${index}].addon_id`, `${list}[${index}].passenger_id`];
    const [id = '', legId] = choice.id.split('@');
    const traveller = choice.travellerId ? travellerNamed(booking, choice.travellerId, whose) : undefined;
    const slots = (legId === undefined ? everyLeg : [legNamed(booking, legId, field)]).flatMap((leg) =>
      seated(leg.coupons)
        .filter(({ travellerId }) => travellerId === (traveller?.id ?? travellerId))
        .map((coupon) => ({ leg, coupon })),
    );
    if (traveller && slots.length === 0) {
      throw invalid(
        'not_applicable',
        `Add-ons are for passengers with a seat, and ${labelOf(traveller)} has none.`,
        whose,
      );
    }
    return { id, field, slots };
  });
}

/** Less the share of whatever the passenger already has of it. Undefined if they have it all. */
export function priceBeside({ addons }: Airline, extra: Extra, had: readonly string[]) {
  const worth = (ids: string[]) => sum(ids, (id) => addons.get(id)?.priceMinor ?? 0);
  const all = contentsOf(extra);
  const covers = all.filter((id) => !had.includes(id));
  if (covers.length === 0) return undefined;
  return {
    covers,
    priceMinor: worth(all) > 0 ? portion(extra.priceMinor, worth(covers), worth(all)) : extra.priceMinor,
  };
}

/** A bundle replaces the single add-ons that it covers, and these are given back. */
function give(airline: Airline, leg: BookedLeg, coupon: Coupon, extra: Extra) {
  const { id, name } = extra;
  const had = [...leg.family.includes, ...coupon.addons.flatMap(({ covers = [] }) => covers)];
  const priced = priceBeside(airline, extra, had);
  if (!priced || coupon.addons.some((addon) => addon.id === id)) return undefined;
  const replaced = coupon.addons.filter((addon) => priced.covers.includes(addon.id));
  // Or a bundle would be a way to get back what was paid for good.
  const refundable = [extra, ...replaced].every((addon) => addon.refundable);
  const booked: BookedAddon = { id, name, refundable, covers: 'includes' in extra ? priced.covers : undefined };
  coupon.addons = [...coupon.addons.filter((addon) => !replaced.includes(addon)), booked];
  return {
    part: partOf(addonPartName(id, coupon, leg), `${name} on ${routeOf(leg)}`, coupon, leg, priced.priceMinor),
    replaced: replaced.map((addon) => addonPartName(addon.id, coupon, leg)),
  };
}

/** Writes the add-ons onto their coupons, so that nobody pays twice for one: the largest bundles go first. */
export function takeAddons(airline: Airline, choices: readonly AddonSlots[]): { parts: Part[]; replaced: string[] } {
  const wanted = choices.map(({ id, field, slots }) => {
    const extra = airline.bundles.get(id) ?? airline.addons.get(id);
    if (!extra) throw invalid('unknown_addon', `There is no add-on "${id}". Copy an addon_id from get_addons.`, field);
    return { extra, slots, size: 'includes' in extra ? extra.includes.length : 0 };
  });
  const given = wanted
    .sort((a, b) => b.size - a.size)
    .flatMap(({ extra, slots }) => slots.flatMap(({ leg, coupon }) => give(airline, leg, coupon, extra) ?? []));
  return { parts: given.map(({ part }) => part), replaced: given.flatMap(({ replaced }) => replaced) };
}
