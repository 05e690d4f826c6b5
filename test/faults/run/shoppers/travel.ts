import { inDays } from '../../../support/airline.ts';
import { times } from '../../../support/ledger.ts';
import { CONTACT, person, seat } from '../../../support/trips.ts';
import { PROVIDERS } from '../world/providers.ts';
import { TOOL_DOORS } from './doors.ts';
import { race } from './goods.ts';
import { payByLink } from './pages.ts';
import { patiently, WalksAway } from './shopper.ts';

/** Far enough off that no trip begins while the run moves the clock. */
const FIRST_DAY = 60;

const SEATS = [2, 3, 4].flatMap((row) => [...'ABCD'].map((letter) => row + letter));

async function offerFor(shopper, tool, query, suits = () => true) {
  const offer = (await shopper.use(tool, query)).offers.find(suits);
  if (!offer) throw new WalksAway();
  return offer;
}

const someDay = ({ dice }, among) => inDays(FIRST_DAY + dice.below(among));

const ROUTES = {
  airline: { origin: 'BOM', destination: 'DEL', fare_family: 'flex' },
  pss: { origin: 'BOM', destination: 'DEL' },
  duffel: { origin: 'JFK', destination: 'ORD', fare_family: 'flex' },
};

export function findFlight(shopper, more) {
  const query = { ...ROUTES[shopper.shop.kind], departure_date: someDay(shopper, 6), sort: 'price', ...more };
  const ofDuffel = ({ segments }) => shopper.shop.kind !== 'duffel' || segments[0].segment_id.startsWith('ZZ');
  return offerFor(shopper, 'search_flights', query, ofDuffel);
}

function someNights({ dice }) {
  const from = FIRST_DAY + dice.below(50);
  return { check_in: inDays(from), check_out: inDays(from + 1 + dice.below(2)) };
}

function findStay(shopper) {
  const place = shopper.shop.kind === 'hotels' ? 'Candolim' : 'Seattle';
  return offerFor(shopper, 'search_stays', { place, ...someNights(shopper), refundable_only: true });
}

/** Each is for someone else, or it would wait for approval as a duplicate. */
function openBooking(shopper, { offer_id, segments }) {
  const name = `T${shopper.dice.letters(10)}`;
  const passport = { number: 'X1234567', country: 'GB', expires_on: inDays(2000) };
  const flier = person(name, 40, { gender: 'female', title: 'dr', passport });
  const passengers = [segments ? flier : { first_name: 'Test', last_name: name }];
  return shopper.use('create_booking_checkout', { offer_id, passengers, contact: CONTACT });
}

async function payFor(shopper, checkout) {
  shopper.agreeTo(checkout);
  const paid = await shopper.use('complete_booking', { quote_id: checkout.quoteId, payment_token: 'spt_ok' });
  if (paid.status !== 'completed') throw new WalksAway();
  return paid;
}

export const book = async (shopper, find) => payFor(shopper, await openBooking(shopper, await find(shopper)));

const seated = (shopper, { id }, { segments }, name) =>
  shopper.use('select_seats', { checkout_session_id: id, seats: [seat('p1', name, segments[0].segment_id)] });

/** Quotes a `change` or a `cancellation`, has it approved if need be, and confirms it. */
async function amend(shopper, { orderId }, kind, asked) {
  const quote = await shopper.use(`quote_${kind}`, { order_id: orderId, ...asked });
  shopper.agreeTo(quote);
  const payment = kind === 'change' ? { payment_token: 'spt_ok' } : {};
  const confirm = () => shopper.use(`confirm_${kind}`, { quote_id: quote.quoteId, ...payment });
  let answer = await confirm();
  if (answer.approvalId) {
    await shopper.admin('POST', `/approvals/${answer.approvalId}/decision`, { decision: 'approve' });
    answer = await confirm();
  }
  if (!answer.confirmed) throw new WalksAway();
  const notes = shopper.notesOn(quote.id);
  notes.ends.add('completed');
  notes.orderIds.add(orderId);
  return answer;
}

export const addBag = (shopper, booked) => amend(shopper, booked, 'change', { addons: [{ addon_id: 'bag' }] });

const moveFlight = (shopper, booked) =>
  amend(shopper, booked, 'change', {
    legs: [{ leg_id: 'l1', departure_date: inDays(FIRST_DAY + 6 + shopper.dice.below(3)) }],
  });

const moveStay = (shopper, booked) => amend(shopper, booked, 'change', someNights(shopper));

export const cancelBooking = (shopper, booked) => amend(shopper, booked, 'cancellation');

const at = (shop, weight, run) => ({ shop, weight, run, doors: TOOL_DOORS });

const bookThen = (find, next) => async (shopper) => next(shopper, await book(shopper, find));

const byLink = (find) => async (shopper) =>
  payByLink(shopper, await openBooking(shopper, await find(shopper)), shopper.dice.pick(PROVIDERS));

/** Three open checkouts for one offer, and then all go on at once. */
const stampede = (find, goOn) => async (shopper) => {
  const offer = await find(shopper);
  const checkouts = await times(3, (index) => patiently(openBooking(shopper.twin(`opens ${index}`), offer)));
  const name = shopper.dice.pick(SEATS);
  await race(shopper, 3, async (twin, index) => checkouts[index] && goOn(twin, checkouts[index], offer, name));
};

const paySeated = async (shopper, ...choice) => payFor(shopper, await seated(shopper, ...choice));

const findBusiness = (shopper) => findFlight(shopper, { fare_family: 'business', cabin: 'business' });

export const TRAVEL_ERRANDS = {
  'race for a seat': at('airline', 5, stampede(findFlight, paySeated)),
  "race for a cabin's last places": at('airline', 2, stampede(findBusiness, payFor)),
  'book a flight by link': at('airline', 2, byLink(findFlight)),
  'race two changes to a flight': at(
    'airline',
    4,
    bookThen(findFlight, (shopper, booked) =>
      race(shopper, 2, (twin, index) => [addBag, moveFlight][index](twin, booked)),
    ),
  ),
  'cancel a flight': at('airline', 3, bookThen(findFlight, cancelBooking)),
  'race for the last rooms': at('hotels', 4, stampede(findStay, payFor)),
  'change a stay': at('hotels', 3, bookThen(findStay, moveStay)),
  'cancel a stay': at('hotels', 3, bookThen(findStay, cancelBooking)),
  "book a flight of Duffel's by link": at('duffel', 2, byLink(findFlight)),
  "change a flight of Duffel's": at('duffel', 3, bookThen(findFlight, moveFlight)),
  "cancel a flight of Duffel's": at('duffel', 3, bookThen(findFlight, cancelBooking)),
  "book a stay of Duffel's": at('duffel', 2, (shopper) => book(shopper, findStay)),
  "cancel a stay of Duffel's": at('duffel', 2, bookThen(findStay, cancelBooking)),
  "race completions at an airline's system": at('pss', 5, async (shopper) => {
    const checkout = await openBooking(shopper, await findFlight(shopper));
    await race(shopper, 2, (twin) => payFor(twin, checkout));
  }),
  "book at an airline's system by link": at('pss', 2, byLink(findFlight)),
};
