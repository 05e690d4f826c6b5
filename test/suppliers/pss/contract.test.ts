import { pay } from '../../support/trips.ts';
import { supplierContract } from '../contract.ts';
import { COMMIT, openAgency, READ, RECOMMIT, usePss } from './rig.ts';

const fleet = usePss();

const post = (path) => ({ method: 'POST', path });
const RETRIEVE = { method: 'GET', path: /retrieve/ };
const PAYING = [
  post('/v1/booking/recordLocators'),
  post('/v6/booking/payments'),
  { method: 'DELETE', path: '/v1/token' },
];

const refusal = {
  status: 400,
  body: JSON.stringify({ errors: [{ code: 'nsk:Refused', message: 'The request was refused.', type: 'Error' }] }),
};

/** A look-up's call may also be made before the commit, so its fault waits for that. Some are made only without a token. */
const lookUps = (...withoutToken) => [
  { ...READ, afterCommit: true },
  ...withoutToken.map((target) => ({ ...target, afterCommit: true, withoutToken: true })),
];

const beginning = (prepare) => async () => {
  const agency = await openAgency(fleet);
  const checkout = await agency.checkout({ seats: ['3A'], addons: [{ addon_id: 'XB15-1' }] });
  const quote = await prepare(checkout, agency.airline);
  let latest;
  return {
    shop: agency.shop,
    sessionId: checkout.checkout_session_id,
    commit: (agent) => pay(agent, quote),
    count: () => agency.booked().length,
    inject(target, effect) {
      if (!target.afterCommit) {
        latest = agency.inject(target, effect);
        return latest;
      }
      void latest.arrived.then(() => {
        if (target.withoutToken) agency.inject(READ, { status: 440 });
        agency.inject(target, effect);
      });
    },
  };
};

supplierContract(fleet, {
  name: 'a flight is bought, its draft having been dropped',
  pays: true,
  write: COMMIT,
  others: [
    READ,
    post('/v1/token'),
    post('/v4/trip/sell'),
    { method: 'GET', path: /seatmaps/ },
    post('/v2/booking/ssrs/availability'),
    { method: 'PUT', path: /passengers/ },
    post('/v1/booking/contacts'),
    post(/seats/),
    post(/v3.booking.ssrs/),
    ...PAYING,
  ],
  lookUps: lookUps({ method: 'GET', path: /searchBy/ }, RETRIEVE),
  refusal,
  begin: beginning((checkout, airline) => {
    airline.sessions.clear();
    return checkout;
  }),
});

supplierContract(fleet, {
  name: 'a held booking is paid for',
  pays: true,
  write: RECOMMIT,
  others: [RETRIEVE, ...PAYING],
  lookUps: lookUps(RETRIEVE),
  refusal,
  begin: beginning(async (checkout) => (await checkout.hold()).body),
});
