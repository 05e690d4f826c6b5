import type { OfferAvailableServiceBaggage } from '@duffel/api/types';
import { z } from 'zod';
import type { AddonChoice } from '../../../core/booking.ts';
import type { Problem } from '../../../core/quote.ts';
import type { AddonOnOffer, Extra } from '../../flights.ts';
import { count, currencyCode, type FieldsOf, minorOf } from '../amounts.ts';
import type { Journey } from './slices.ts';
import type { PassengerIds, Service } from './terms.ts';

const MAX_BAGS_EACH = 5;

/** One that several passengers must buy together cannot be read, and so is not sold. */
export const bag = z
  .object({
    id: z.string(),
    type: z.literal('baggage'),
    maximum_quantity: count,
    passenger_ids: z.tuple([z.string()]),
    segment_ids: z.array(z.string()).min(1),
    total_amount: z.string(),
    total_currency: currencyCode,
    metadata: z.object({ type: z.string(), maximum_weight_kg: z.string().nullish() }),
  } satisfies FieldsOf<OfferAvailableServiceBaggage>)
  .transform((wire, context) => ({ ...wire, priceMinor: minorOf(wire.total_amount, wire.total_currency, context) }));

type Bag = z.output<typeof bag>;

/** A seat or a bag, with what Duffel sells it as. */
export interface Purchasable extends Extra {
  serviceId: string;
}

export interface Picked {
  picked: Purchasable[];
  problems: Problem[];
}

/** Duffel's ids differ by passenger and may differ at each reading, so ours say what the bag is: "checked-23kg-ZZ7-…-1". */
export function bagsOn(
  { slices, currency }: Journey,
  bags: readonly Bag[],
  passengerIds: PassengerIds,
  ownedOf: (bag: Bag) => number = () => 0,
): Purchasable[] {
  const segments = slices.flatMap((slice) => slice.segments);
  return bags.flatMap((each) => {
    const travellerId = Object.keys(passengerIds).find((id) => passengerIds[id] === each.passenger_ids[0]);
    const flights = segments.filter(({ id }) => each.segment_ids.includes(id)).map(({ flight }) => flight);
    if (!travellerId || flights.length === 0 || each.total_currency !== currency) return [];
    const { type, maximum_weight_kg: kg } = each.metadata;
    const flightIds = flights.map(({ id }) => id);
    const what = `${type === 'checked' ? 'checked' : 'cabin'} bag${kg ? ` of ${kg} kg` : ''}`;
    const where = flights.map(({ number }) => number).join(', ');
    return Array.from({ length: Math.min(each.maximum_quantity, MAX_BAGS_EACH) }, (_, index) => {
      const nth = ownedOf(each) + index + 1;
      const id = [type, ...(kg ? [`${kg}kg`] : []), ...flightIds, nth].join('-');
      const name = `Extra ${what}${nth > 1 ? `, no. ${nth}` : ''} (${where})`;
      return { serviceId: each.id, travellerId, flightIds, addon: { id, name }, priceMinor: each.priceMinor };
    });
  });
}

export function addonsOf(bags: readonly Purchasable[]): AddonOnOffer[] {
  const addons = new Map<string, AddonOnOffer>();
  for (const { addon, travellerId, flightIds, priceMinor } of bags) {
    if (!addon) continue;
    const known = addons.get(addon.id);
    const travellerIds = [...(known?.travellerIds ?? []), travellerId];
    const dearestMinor = Math.max(priceMinor, known?.priceMinor ?? 0);
    addons.set(addon.id, { ...addon, kind: 'bag', flightIds, travellerIds, priceMinor: dearestMinor });
  }
  return [...addons.values()];
}

export function pickBags(bags: readonly Purchasable[], choices: readonly AddonChoice[]): Picked {
  const fits = ({ addon, travellerId }: Purchasable, choice: AddonChoice) =>
    addon?.id === choice.id && (choice.travellerId ?? travellerId) === travellerId;
  const onSale = addonsOf(bags).map(({ id }) => id);
  const hint = onSale.length > 0 ? `On sale: ${onSale.join(', ')}.` : 'The airline offers none.';
  return {
    picked: bags.filter((each) => choices.some((choice) => fits(each, choice))),
    problems: choices.flatMap((choice, index) => {
      if (bags.some((each) => fits(each, choice))) return [];
      const message = `${choice.id} cannot be had${choice.travellerId ? ` for ${choice.travellerId}` : ''}. ${hint}`;
      return { code: 'out_of_stock', field: `addons[${index}].addon_id`, message };
    }),
  };
}

export const servicesOf = (picked: readonly Purchasable[]): Service[] =>
  [...new Set(picked.map(({ serviceId }) => serviceId))].map((id) => ({
    id,
    quantity: picked.filter(({ serviceId }) => serviceId === id).length,
  }));

export const extrasOf = (picked: readonly Purchasable[]): Extra[] => picked.map(({ serviceId, ...extra }) => extra);
