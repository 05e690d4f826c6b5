import { afterAll } from 'vitest';
import { invalidState } from '../../../src/sandbox/duffel/errors.ts';
import { startDuffelSimulator } from '../../../src/sandbox/duffel/simulator.ts';
import { openAgency } from '../../support/agency.ts';
import { useFleet } from '../../support/fleet.ts';
import { waitUntil } from '../../support/tillgate.ts';
import { supplierContract } from '../contract.ts';

const fleet = useFleet();

const duffel = await startDuffelSimulator(fleet.nowMs);
afterAll(() => duffel.close());

const BOOKING = { method: 'GET', path: /^\/stays\/bookings\/\w+$/ };

const LOOK_UP = { ...BOOKING };

/** The same call prices a cancellation, so the look-up's fault is set only once the write has arrived. */
function afterTheWrite({ inject }) {
  let last;
  return (target, effect) => {
    if (target === LOOK_UP) return last.arrived.then(() => inject(target, effect));
    last = inject(target, effect);
    return last;
  };
}

const countOf = (shop, status) => () => shop.stays().filter(({ booking }) => booking.status === status).length;

supplierContract(fleet, {
  name: 'a stay is bought from Duffel',
  pays: true,
  write: { method: 'POST', path: '/stays/bookings' },
  others: [{ method: 'POST', path: '/stays/quotes' }],
  lookUps: [{ method: 'GET', path: '/stays/bookings' }],
  refusal: invalidState('rate_unavailable', 'The rate is no longer available.').reply,
  async begin() {
    const shop = await openAgency(fleet, duffel);
    const checkout = await shop.open();
    const commit = (agent) => shop.pay(checkout, agent);
    return {
      shop,
      sessionId: checkout.checkout_session_id,
      commit,
      inject: shop.inject,
      count: countOf(shop, 'confirmed'),
    };
  },
});

supplierContract(fleet, {
  name: "a stay of Duffel's is canceled",
  pays: false,
  write: { method: 'POST', path: /\/actions\/cancel$/ },
  others: [BOOKING],
  lookUps: [LOOK_UP],
  refusal: invalidState('not_cancellable', 'The booking cannot be cancelled.').reply,
  async begin() {
    const shop = await openAgency(fleet, duffel);
    await shop.pay(await shop.open({ refundable_only: true }));
    const { id } = await waitUntil(
      async () => (await shop.list('orders'))[0] ?? Promise.reject(new Error('No order yet')),
    );
    const { quote_id, checkout_session_id } = await shop.agent.use('quote_cancellation', { order_id: id });
    const commit = (agent) => agent.attempt('confirm_cancellation', { quote_id });
    return {
      shop,
      sessionId: checkout_session_id,
      commit,
      inject: afterTheWrite(shop),
      count: countOf(shop, 'cancelled'),
    };
  },
});
