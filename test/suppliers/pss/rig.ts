import { afterAll, beforeAll } from 'vitest';
import { startPssSimulator } from '../../../src/sandbox/pss/simulator.ts';
import { useFleet } from '../../support/fleet.ts';
import { uniqueName } from '../../support/installation.ts';
import { ADULT, CONTACT, DAY } from '../../support/trips.ts';

export const SETTINGS = {
  type: 'pss',
  name: 'Test Air',
  mode: 'test',
  username: 'test-agency',
  password: 'test-password',
  fare_rules: { SV01: { name: 'Saver', checked_bags: 0, refundable: false, changeable: true, change_fee: 300000 } },
  addons: { XB15: { kind: 'bag', name: '15 kg bag' }, VGML: { kind: 'meal', name: 'Vegetarian meal' } },
};

export const TRIP = { origin: 'BOM', destination: 'DEL', departure_date: DAY };
export const COMMIT = { method: 'POST', path: '/v3/booking' };
export const RECOMMIT = { method: 'PUT', path: '/v3/booking' };
export const READ = { method: 'GET', path: '/v1/booking' };

export const female = (person) => ({ ...person, gender: 'female' });

/** A fleet, and a simulator whose clock moves with it. */
export function usePss() {
  const fleet = useFleet();
  beforeAll(async () => {
    fleet.pss = await startPssSimulator(fleet.nowMs);
  });
  afterAll(() => fleet.pss?.close());
  return fleet;
}

/** A shop with an account of its own, and so an airline of its own. */
export async function openAgency(fleet, settings = {}, fields = {}) {
  const username = uniqueName('agency');
  const airline = fleet.pss.enrol({ ...SETTINGS, username });
  const suppliers = { air: { ...SETTINGS, username, api_base: fleet.pss.url, ...settings } };
  const shop = await fleet.openShop({ currency: 'inr', country: 'IN', tax: {}, shipping: [], suppliers, ...fields });
  const { agent } = shop;
  const search = (fields) => agent.use('search_flights', { ...TRIP, sort: 'price', ...fields });
  return {
    shop,
    agent,
    airline,
    search,
    inject: (target, effect) => fleet.pss.inject({ ...target, account: username }, effect),
    booked: () => airline.ledger().filter(({ status }) => status === 'confirmed'),
    drafts: () => [...airline.sessions.values()].flatMap(({ draft }) => draft ?? []),
    /** One adult on the cheapest flight, unless told otherwise. Seats are on its first segment, in the party's order. */
    async checkout({ trip, seats, passengers = [ADULT], ...fields } = {}) {
      const [offer] = (await search(trip)).offers;
      const details = { offer_id: offer.offer_id, passengers: passengers.map(female), contact: CONTACT, ...fields };
      const opened = await agent.use('create_booking_checkout', details);
      const session = { checkout_session_id: opened.checkout_session_id };
      const { segment_id } = offer.segments[0];
      const choose = (names, through = agent) =>
        through.attempt('select_seats', {
          ...session,
          seats: names.map((seat, index) => ({ segment_id, passenger_id: `p${index + 1}`, seat })),
        });
      const quote = seats ? (await choose(seats)).body : opened;
      return {
        ...quote,
        offer,
        session,
        choose,
        hold: () => agent.attempt('hold_itinerary', { ...session, hours: 24 }),
        read: () => agent.use('check_payment_status', session),
      };
    },
  };
}
