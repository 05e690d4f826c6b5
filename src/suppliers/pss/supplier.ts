import { afterWrite } from '../../platform/calling.ts';
import type { Choice, FlightSupply } from '../flights.ts';
import type { Client, Commitment, Supplier } from '../port.ts';
import { addonsOnOffer } from './addons.ts';
import { type Account, Api, type Line } from './api.ts';
import { remembering, spend } from './availability.ts';
import { cancel, release } from './canceling.ts';
import { atCheckout, type Checkout, turnMs } from './checkout.ts';
import { book, checkHold, find, hold } from './committing.ts';
import { draft, type Terms } from './drafting.ts';
import { outcomeOf, replyOf } from './halts.ts';
import { offerOf, search, sell, tripOf } from './offers.ts';
import { seatMapOf } from './seats.ts';
import type { PssSettings } from './settings.ts';
import type { Booking } from './wire.ts';

/** The airline shows seats and services only for a draft, so one is made that holds no space. */
async function browse<T>(api: Api, choice: Choice, look: (line: Line, booking: Booking) => Promise<T>): Promise<T> {
  await spend(api.account, false);
  return api.onSpareToken(async (line) => look(line, await sell(api, line, choice, 'browsing')));
}

function flightsOf(account: Account): FlightSupply<Terms> {
  const api = () => new Api(account, turnMs(account));
  return {
    keepsPlaces: true,
    statesGst: account.settings.gst !== undefined,
    search: (request, timeoutMs) => replyOf(search(new Api(account, timeoutMs), request)),
    offer: (choice) => replyOf(tripOf(api(), choice).then(offerOf)),
    seats(choice, flightId) {
      const map = browse(api(), choice, (line, booking) => seatMapOf(line, booking, flightId));
      return replyOf(map.then((units) => units.map(({ offered }) => offered)));
    },
    addons(choice) {
      const party = choice.travellers.map(({ id, type }) => [id, type]);
      const load = () => browse(api(), choice, (line, booking) => addonsOnOffer(line, booking, choice.travellers));
      return replyOf(remembering(account, [choice.handle, party, account.settings.addons], load));
    },
    price(wanted) {
      const drafted = atCheckout(account, wanted.sessionId, (checkout) => draft(checkout, wanted, { reprice: true }));
      return replyOf(drafted.then(({ priced }) => priced));
    },
  };
}

/** A Navitaire-style passenger service system. It sells and holds; after the sale, the buyer deals with the airline. */
export function openPss(settings: PssSettings, client: Client): Supplier<Terms> {
  const account = { settings, client };
  const turn = <T>(commitment: Commitment<Terms>, work: (checkout: Checkout, what: Commitment<Terms>) => Promise<T>) =>
    atCheckout(account, commitment.session.id, (checkout) => work(checkout, commitment));
  return {
    title: settings.name,
    bookingTimeoutMs: turnMs(account),
    flights: flightsOf(account),
    book: (commitment) => turn(commitment, book).catch(outcomeOf),
    find: (commitment) => turn(commitment, find).catch((error) => afterWrite(outcomeOf(error))),
    hold: (commitment) => replyOf(turn(commitment, hold)),
    checkHold: (commitment) => replyOf(turn(commitment, checkHold)),
    release: (commitment) => replyOf(turn(commitment, release)),
    cancel: ({ supplied: { reference = '' } }) =>
      replyOf(new Api(account, turnMs(account)).onSpareToken((line) => cancel(line, reference))),
  };
}
