// What a model is told by a shop that sells nothing. No word of it may lead to a checkout.
import type { Tool } from '../../authority/tools.ts';

export const SEARCH_INSTRUCTIONS =
  'This server only searches. Give each price in the currency that it comes in, and convert nothing.';

/** All the tools that such a shop has. */
export const SEARCH_DESCRIPTIONS: Partial<Record<Tool, string>> = {
  resolve_place:
    'Turns a city, an old name, a metro area or an airport into codes and coordinates, the likeliest first. If two are likely, ask.',
  search_flights: "Finds one-way or return flights. Each offer's total is for the whole party, with taxes.",
  search_stays:
    "Finds hotel rooms, by place or by coordinates. Each offer's total covers all its rooms and nights, with tax. Give it with the cancellation terms and any fees.",
  search_cars: 'Finds hire cars, the cheapest first, with totals for the whole hire.',
};
