import { sum } from '../../core/money.ts';
import type { LegPrice } from '../flights.ts';
import type { PssSettings } from './settings.ts';
import * as wire from './wire.ts';

/** One journey's fares for a party, by what the settings say that their codes mean. Nothing, if they do not say. */
export function legPriceOf(
  { gst }: PssSettings,
  fares: { passengerFares: wire.PassengerCharges[] }[],
  counts: Record<string, number>,
  currency: string,
): LegPrice | undefined {
  if (!gst) return undefined;
  const charges = fares
    .flatMap(({ passengerFares }) => passengerFares)
    .flatMap(({ passengerType, serviceCharges }) =>
      serviceCharges.map(({ code, amount }) => ({
        code: code ?? '',
        amountMinor: (counts[passengerType] ?? 0) * wire.minorOf(amount, currency),
      })),
    );
  const under = (codes?: string[]) =>
    sum(charges, ({ code, amountMinor }) => (!codes || codes.includes(code) ? amountMinor : 0));
  return { totalMinor: under(), gstMinor: under(gst.codes), collectedMinor: under(gst.collected) };
}

export const allOrNone = (prices: (LegPrice | undefined)[]): LegPrice[] | undefined =>
  prices.every((price) => price !== undefined) ? prices : undefined;
