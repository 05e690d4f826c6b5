import type { CabinClass, FlightsCondition, FlightsConditions, OfferPassenger } from '@duffel/api/types';
import { portion, sum } from '../../../core/money.ts';
import type { Account } from '../account.ts';
import { hashToInteger } from '../ids.ts';
import { DUFFEL_AIRWAYS, type Routing } from './timetable.ts';

/** Fees are in US cents for each passenger with a seat. What has none is not allowed. */
export interface Brand {
  name: string;
  percent: number;
  checkedBags: number;
  holdable: boolean;
  changeCents?: number;
  refundCents?: number;
}

export const BRANDS: Brand[] = [
  { name: 'Basic', percent: 100, checkedBags: 0, holdable: false },
  { name: 'Standard', percent: 125, checkedBags: 1, holdable: true, changeCents: 3_000, refundCents: 4_000 },
  { name: 'Flex', percent: 170, checkedBags: 2, holdable: true, changeCents: 0, refundCents: 0 },
];

const CABIN_PERCENT: Record<CabinClass, number> = { economy: 100, premium_economy: 170, business: 380, first: 620 };
const PASSENGER_PERCENT = { adult: 100, child: 75, infant_without_seat: 10 };

/** What is sold: the same for an offer and for the order that is made from it. */
export interface Trip {
  slices: { id: string; routing: Routing }[];
  passengers: OfferPassenger[];
  brand: Brand;
  cabin: CabinClass;
}

export const seated = ({ passengers }: Pick<Trip, 'passengers'>): OfferPassenger[] =>
  passengers.filter(({ type }) => type !== 'infant_without_seat');

/** With taxes, for the whole party. */
export function fareOf(account: Account, routing: Routing, { passengers, brand, cabin }: Omit<Trip, 'slices'>): number {
  const demandPercent =
    (routing.length > 1 ? 70 : 85) + hashToInteger(`${routing[0].number} ${routing[0].departsAtMs}`, 30);
  const cents = portion(5_500 + Math.round(sum(routing, ({ km }) => km) * 7), demandPercent, 100);
  const partyPercent = sum(passengers, ({ type }) => PASSENGER_PERCENT[type ?? 'adult']);
  return account.priceOf(portion(cents, partyPercent * brand.percent * CABIN_PERCENT[cabin], 1_000_000));
}

export const feeOf = (account: Account, trip: Trip, cents = 0): number => account.priceOf(cents * seated(trip).length);

/** Only Duffel Airways tells its rules and its taxes. */
export const isCandid = ({ slices }: Trip): boolean => slices[0]?.routing[0].carrier === DUFFEL_AIRWAYS;

export function conditionsOf(account: Account, trip: Trip): FlightsConditions {
  const rule = (cents?: number): FlightsCondition | null => {
    if (!isCandid(trip)) return null;
    if (cents === undefined) return { allowed: false, penalty_amount: null, penalty_currency: null };
    return {
      allowed: true,
      penalty_amount: account.decimal(feeOf(account, trip, cents)),
      penalty_currency: account.currency,
    };
  };
  return {
    change_before_departure: rule(trip.brand.changeCents),
    refund_before_departure: rule(trip.brand.refundCents),
  };
}

export function amountsOf(account: Account, trip: Trip, totalMinor: number) {
  const { currency } = account;
  const taxMinor = isCandid(trip) ? portion(totalMinor, 15, 100) : undefined;
  return {
    total_amount: account.decimal(totalMinor),
    total_currency: currency,
    base_amount: account.decimal(totalMinor - (taxMinor ?? 0)),
    base_currency: currency,
    tax_amount: taxMinor === undefined ? null : account.decimal(taxMinor),
    tax_currency: currency,
  };
}
