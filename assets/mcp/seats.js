import { button, draw, el, joined, money, say, start } from './host.js';
import { flightOf } from './travel.js';

const priceOf = (amountMinor) => (amountMinor ? money(amountMinor) : 'Free');

function seatButton({ seat, price, available, exit_row }, toggle) {
  const node = el('button', '', available ? seat.at(-1) : '×');
  const label = joined(seat, available ? priceOf(price) : 'taken', exit_row && 'exit row');
  Object.assign(node, { disabled: !available, title: label, ariaLabel: label, ariaPressed: 'false' });
  node.addEventListener('click', () => {
    node.ariaPressed = String(toggle(seat));
  });
  return node;
}

/** A filter may have left some of a row's seats out, and so may the aircraft. */
function seatRow(number, seats, layout, toggle) {
  const cells = [...layout].map((letter) => {
    const seat = seats.find((each) => each.seat === number + letter);
    return el('td', '', seat && seatButton(seat, toggle));
  });
  const prices = seats.map(({ price }) => price);
  const [least, most] = [Math.min(...prices), Math.max(...prices)];
  const note = joined(priceOf(least) + (most > least ? '+' : ''), seats[0].exit_row && 'Exit');
  return el('tr', '', el('th', '', number), cells, el('td', 'quiet', note));
}

start(({ segment_id, layout, seats }) => {
  if (seats.length === 0) return draw(el('p', '', 'There are no such seats on this flight.'));
  const chosen = new Set();
  const footer = el('footer', 'actions', el('p', 'quiet', 'Pick a seat for each passenger.'));

  function toggle(seat) {
    if (!chosen.delete(seat)) chosen.add(seat);
    const names = [...chosen].join(', ');
    const totalMinor = seats.reduce((sum, { seat, price }) => sum + (chosen.has(seat) ? price : 0), 0);
    const choose = () => say(`I choose ${names} on segment ${segment_id}, in the order of the passengers.`);
    footer.replaceChildren(names && button(joined(`Choose ${names}`, priceOf(totalMinor)), 'primary', choose));
    return chosen.has(seat);
  }

  const letters = layout ?? [...new Set(seats.map(({ seat }) => seat.at(-1)))].sort();
  const numberOf = ({ seat }) => seat.slice(0, -1);
  const rows = [...new Set(seats.map(numberOf))].map((number) =>
    seatRow(
      number,
      seats.filter((seat) => numberOf(seat) === number),
      letters,
      toggle,
    ),
  );
  draw(el('h1', '', `Seats on ${flightOf(segment_id)}`), el('div', 'cabin', el('table', '', rows)), footer);
});
