import { formatDate, formatTime } from '../../../core/dates.ts';
import type { Passage } from '../model.ts';
import { firstOf, routeOf } from './booking.ts';

const LIST = new Intl.ListFormat('en');

export const listed = (items: readonly string[]): string => LIST.format(items);

/** "Mon 15 Feb 2027, 06:00", on the airport's own clock. */
export const displayTime = (local: string): string => `${formatDate(local)}, ${formatTime(local)}`;

/** "SW101 and SW204, Mon 15 Feb 2027, 06:00". */
export const displayFlights = (leg: Pick<Passage, 'flights'>): string =>
  `${listed(leg.flights.map(({ number }) => number))}, ${displayTime(firstOf(leg).departsAt)}`;

export const displayLeg = (leg: Pick<Passage, 'flights'>): string => `${routeOf(leg)} (${displayFlights(leg)})`;
