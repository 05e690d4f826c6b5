import type { LocalTax } from '../../../core/local-tax.ts';
import { EXEMPT_CLASS, type TaxComponent } from '../../../core/tax.ts';
import type { Hop, Passage } from '../model.ts';
import { finalOf, firstOf } from './booking.ts';

const PASSENGER_AIR_SAC = '996425';

const ECONOMY = { taxClass: 'air_economy', ratePpm: 50_000 };
const OTHER_CABINS = { taxClass: 'air_premium', ratePpm: 180_000 };
const EXEMPT = { taxClass: EXEMPT_CLASS, ratePpm: 0 };

const NORTH_EAST = new Set(['AR', 'AS', 'MN', 'ML', 'MZ', 'NL', 'SK', 'TR']);
const BAGDOGRA = 'IXB';

const isExempt = ({ code, state = '' }: Hop['origin']): boolean => code === BAGDOGRA || NORTH_EAST.has(state);

function rateOf(leg: Passage) {
  if (leg.family.cabin !== 'economy') return OTHER_CABINS;
  return isExempt(firstOf(leg).origin) || isExempt(finalOf(leg).destination) ? EXEMPT : ECONOMY;
}

/** Each leg is a journey of its own, supplied where it is boarded unless the buyer is registered. */
const taxAt = (leg: Passage, rate: typeof ECONOMY, components: TaxComponent[]): LocalTax => ({
  components,
  gst: {
    sac: PASSENGER_AIR_SAC,
    state: firstOf(leg).origin.state,
    followsBuyer: true,
    eInvoiced: false,
    rateAt: () => rate,
  },
});

/** For a fare, and for the seats, add-ons and fees that follow it. `components` apply only where GST does not. */
export const ticketTax = (leg: Passage, components: TaxComponent[] = []): LocalTax =>
  taxAt(leg, rateOf(leg), components);

/** For what is collected for an airport or a government. */
export const noTax = (leg: Passage): LocalTax => ({
  components: [],
  gst: { ...taxAt(leg, EXEMPT, []).gst, sac: undefined },
});
