import { el, joined } from './host.js';

const DAY = new Intl.DateTimeFormat('en', { weekday: 'short', day: 'numeric', month: 'short', timeZone: 'UTC' });

// A time is shown as it is written, which is the airport's own clock and not the viewer's.
const midnightOf = (time) => Date.parse(time.slice(0, 10));
const dayOf = (time) => DAY.format(midnightOf(time));
const clockOf = (time) => time.slice(11, 16);

const lengthOf = (minutes) => `${Math.floor(minutes / 60)} h ${minutes % 60} min`;

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** A segment's id starts with its flight number. */
export const flightOf = (segmentId) => segmentId.split(/[^A-Z\d]/)[0];

export function legRow(segments, ...notes) {
  const [first, last] = [segments[0], segments.at(-1)];
  const [leaves, lands] = [first.departs_at, last.arrives_at];
  const stops = segments.slice(1).map(({ origin }) => origin);
  const days = (midnightOf(lands) - midnightOf(leaves)) / 86_400_000;
  const later = days ? ` (${days > 0 ? '+' : '−'}${counted(Math.abs(days), 'day')})` : '';
  const facts = [
    dayOf(leaves),
    lengthOf((Date.parse(lands) - Date.parse(leaves)) / 60_000),
    stops.length > 0 ? `via ${stops.join(', ')}` : 'Nonstop',
    segments.map(({ segment_id }) => flightOf(segment_id)).join(', '),
  ];
  return el(
    'div',
    '',
    el('strong', '', `${clockOf(leaves)} ${first.origin} → ${clockOf(lands)} ${last.destination}${later}`),
    el('p', 'quiet', joined(facts, ...notes)),
  );
}

export const stayRow = ({
  hotel,
  stars,
  room,
  plan,
  address,
  check_in,
  check_out,
  rooms,
  refundable,
  cancellation,
  fees,
}) =>
  el(
    'div',
    '',
    el('strong', '', hotel),
    el('p', 'quiet', joined(stars && `${stars}-star`, address)),
    el(
      'p',
      '',
      joined(rooms > 1 ? `${rooms} × ${room}` : room, plan, check_in && `${dayOf(check_in)} to ${dayOf(check_out)}`),
    ),
    el('p', refundable ? 'quiet good' : 'quiet', cancellation),
    fees && el('p', 'quiet', fees),
  );
