import { type Area, contains, type Place } from './address.ts';

export interface ShippingOption {
  id: string;
  title: string;
  carrier?: string;
  amountMinor: number;
  days?: [earliest: number, latest: number];
  /** Absent: everywhere. */
  areas?: Area[];
}

export const optionsServing = (options: readonly ShippingOption[], place: Place): ShippingOption[] =>
  options.filter(({ areas }) => !areas || areas.some((area) => contains(area, place)));

/** The buyer's choice while it is on offer, and otherwise the cheapest for them. A discount pays for those in `waived`. */
export function chooseOption(
  offered: readonly ShippingOption[],
  waived: readonly ShippingOption[],
  chosenId?: string,
): ShippingOption | undefined {
  const getCostMinor = (option: ShippingOption): number => (waived.includes(option) ? 0 : option.amountMinor);
  return (
    offered.find(({ id }) => id === chosenId) ??
    offered.toSorted((a, b) => getCostMinor(a) - getCostMinor(b) || a.amountMinor - b.amountMinor)[0]
  );
}

/** Goods that are not shipped are offered under this one free option. */
export const DIGITAL_OPTION_ID = 'digital';
