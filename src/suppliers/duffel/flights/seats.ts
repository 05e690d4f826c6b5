import type {
  SeatMap,
  SeatMapCabinRowSectionAvailableService,
  SeatMapCabinRowSectionElementSeat,
} from '@duffel/api/types';
import { z } from 'zod';
import type { SeatChoice } from '../../../core/booking.ts';
import { answered } from '../../../platform/calling.ts';
import type { SeatOnOffer } from '../../flights.ts';
import type { Reply } from '../../port.ts';
import { currencyCode, type FieldsOf, minorOf, readable } from '../amounts.ts';
import type { DuffelApi } from '../api.ts';
import type { Picked } from './bags.ts';
import type { Offer } from './offers.ts';
import type { PassengerIds } from './terms.ts';

const service = z
  .object({
    id: z.string(),
    passenger_id: z.string(),
    total_amount: z.string(),
    total_currency: currencyCode,
  } satisfies FieldsOf<SeatMapCabinRowSectionAvailableService>)
  .transform((wire, context) => ({ ...wire, priceMinor: minorOf(wire.total_amount, wire.total_currency, context) }));

/** A seat, a galley, an exit or a gap. */
const element = z.object({
  type: z.string(),
  designator: z.string().nullish(),
  available_services: readable(service).catch([]),
} satisfies FieldsOf<SeatMapCabinRowSectionElementSeat>);

const row = z.object({ sections: z.array(z.object({ elements: z.array(element) })) });

const seatMap = z.object({
  segment_id: z.string(),
  cabins: z.array(z.object({ rows: z.array(row) })),
} satisfies FieldsOf<SeatMap>);

type Row = z.output<typeof row>;

interface Seat extends Omit<SeatOnOffer, 'priceMinor'> {
  /** One for each passenger who may have it. */
  services: z.output<typeof service>[];
}

/** By flight id. A flight whose airline shows no map has none. */
type Cabins = ReadonlyMap<string, Seat[]>;

const hasExit = (of?: Row) => of?.sections.some(({ elements }) => elements.some(({ type }) => type === 'exit_row'));

/** Aisles part the sections. An exit is drawn in a row of its own, before the seats that face it. */
function seatsIn({ sections }: Row, before: Row | undefined, currency: string): Seat[] {
  return sections.flatMap(({ elements }, section) =>
    elements.flatMap(({ designator, available_services: services }, place) => {
      if (!designator) return [];
      const [left, right] = [place === 0, place === elements.length - 1];
      const outermost = (left && section === 0) || (right && section === sections.length - 1);
      return {
        seat: designator,
        position: outermost ? 'window' : left || right ? 'aisle' : 'middle',
        exitRow: Boolean(hasExit(before)),
        services: services.filter(({ total_currency }) => total_currency === currency),
      };
    }),
  );
}

export async function readSeats(api: DuffelApi, { id, slices, currency }: Offer): Promise<Reply<Cabins>> {
  const maps = await api.get('/air/seat_maps', readable(seatMap), { offer_id: id });
  if (maps.status !== 'answered') return maps;
  const seatsOn = (segmentId: string) =>
    maps.reply
      .filter((map) => map.segment_id === segmentId)
      .flatMap(({ cabins }) => cabins)
      .flatMap(({ rows }) => rows.flatMap((each, index) => seatsIn(each, rows[index - 1], currency)));
  return answered(
    new Map(slices.flatMap(({ segments }) => segments.map((each) => [each.flight.id, seatsOn(each.id)]))),
  );
}

export const seatOnOffer = ({ services, ...seat }: Seat): SeatOnOffer => ({
  ...seat,
  priceMinor: services.length > 0 ? Math.max(...services.map(({ priceMinor }) => priceMinor)) : undefined,
});

export function pickSeats(cabins: Cabins, choices: readonly SeatChoice[], passengerIds: PassengerIds): Picked {
  const { picked, problems }: Picked = { picked: [], problems: [] };
  for (const [index, { segmentId: flightId, travellerId, seat, earlier }] of choices.entries()) {
    if (seat === null) continue;
    const onSale = cabins
      .get(flightId)
      ?.find((each) => each.seat === seat)
      ?.services.find((each) => each.passenger_id === passengerIds[travellerId]);
    const shared = picked.some((other) => other.seat === seat && other.flightIds[0] === flightId);
    if (onSale && !shared) {
      picked.push({ serviceId: onSale.id, travellerId, flightIds: [flightId], seat, priceMinor: onSale.priceMinor });
    } else {
      const message = `Seat ${seat} on ${flightId} cannot be had for ${travellerId}. Choose another.`;
      problems.push({ code: 'out_of_stock', field: earlier ? 'seats' : `seats[${index}].seat`, message });
    }
  }
  return { picked, problems };
}
