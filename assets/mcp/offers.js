import { button, draw, el, joined, say, start } from './host.js';
import { counted, legRow, stayRow } from './travel.js';

const sells = !document.querySelector('main[data-search-only]');

const termsOf = ({ name, checked_bags, refundable }) =>
  joined(
    name,
    checked_bags ? counted(checked_bags, 'checked bag') : checked_bags === 0 ? 'No checked bag' : 'Baggage unknown',
    refundable ? 'Refundable' : refundable === false ? 'Not refundable' : 'Refund rules unknown',
  );

function flightRows({ legs, segments }, { carriers, fare_families }) {
  const rows = legs.map(({ leg_id }) => {
    const flown = segments.filter((segment) => segment.leg_id === leg_id);
    return legRow(flown, [...new Set(flown.map(({ segment_id }) => carriers[segment_id.slice(0, 2)]))]);
  });
  const fares = new Set(legs.map(({ fare_family }) => termsOf(fare_families[fare_family])));
  return [...rows, el('p', 'quiet', [...fares].join(' / '))];
}

function offerRow(offer, answer) {
  const { offer_id, total_display, seats_left, rooms_left, not_bookable } = offer;
  const scarce = seats_left ? counted(seats_left, 'seat') : rooms_left && counted(rooms_left, 'room');
  return el(
    'li',
    'offer',
    el(
      'div',
      'stack',
      offer.segments ? flightRows(offer, answer) : stayRow(offer),
      not_bookable && el('p', '', not_bookable),
    ),
    el(
      'div',
      'price',
      el('div', '', el('strong', '', total_display), scarce && el('p', 'quiet', `${scarce} left`)),
      sells &&
        !not_bookable &&
        button('Choose', 'primary', () => say(`I choose offer ${offer_id}, at ${total_display}.`)),
    ),
  );
}

start((answer) => {
  const { offers, nights, message, unavailable = [] } = answer;
  const missing = unavailable.map((absence) => el('p', 'quiet', absence.message));
  const scope = nights ? `Totals for ${counted(nights, 'night')}, with tax` : 'Totals for everyone, with tax';
  if (offers.length === 0) draw(el('p', '', message ?? 'Nothing was found.'), ...missing);
  else {
    draw(
      el('header', '', el('h1', '', nights ? 'Hotels' : 'Flights'), el('p', 'quiet', scope)),
      el('ul', 'offers', ...offers.map((offer) => offerRow(offer, answer))),
      ...missing,
    );
  }
});
