import type { Shop } from '../../shops/shop.ts';
import type { FlightSupply } from '../../suppliers/flights.ts';
import { sellsFlights } from '../flights/catalogue/shelves.ts';
import { anySupplier } from '../supply.ts';

export const hasSuppliedFlights = (shop: Shop): boolean => anySupplier(shop, ({ flights }) => flights);

/** Whether the shop's own airline, or any of its suppliers, has this. */
export const flightsWith =
  (part: keyof FlightSupply) =>
  (shop: Shop): boolean =>
    sellsFlights(shop) || anySupplier(shop, ({ flights }) => flights?.[part]);
