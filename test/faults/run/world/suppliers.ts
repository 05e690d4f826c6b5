import { newSecret } from '../../../suppliers/backend/rig.ts';
import { COMMIT, READ, SETTINGS } from '../../../suppliers/pss/rig.ts';
import { duffelAccount } from '../../../support/agency.ts';
import { uniqueName } from '../../../support/installation.ts';

/*
 * A new account at a supplier's simulator, in the same words for all three.
 *
 *   settings, calls, fault(call, effect, times)
 *   decide()          It finishes all that it had left for later.
 *   takeWebhooks()
 *   bookings()        The ledger: what stands, and how often it has been changed.
 */

const aimedBy = (targets, inject) => ({
  calls: Object.keys(targets),
  fault: (call, effect, times) => inject({ ...targets[call], times }, effect),
  takeWebhooks: () => [],
});

export function backendSupplier({ backend }) {
  const settings = { secret: newSecret(), calls: ['quote', 'commit', 'lookup', 'cancel'] };
  const { store, faults } = backend.enrol(settings);
  const targets = {
    book: { path: 'commit' },
    price: { path: 'quote' },
    read: { path: 'lookup' },
    cancel: { path: 'cancel' },
  };
  return {
    ...aimedBy(targets, (target, effect) => faults.inject(target, effect)),
    settings: { type: 'backend', url: backend.url, mode: 'test', ...settings },
    decide: () => store.work(),
    bookings: () => store.ledger().map(({ id }) => ({ id, changes: 0 })),
  };
}

const DUFFEL_CALLS = {
  book: { method: 'POST', path: /^\/(air\/orders|stays\/bookings)$/ },
  change: { method: 'POST', path: /order_changes.*confirm$/ },
  cancel: { method: 'POST', path: /order_cancellations.*confirm$|actions\/cancel$/ },
  read: { method: 'GET', path: /^\/(air\/order|stays\/bookings)/ },
};

export function duffelSupplier({ duffel }) {
  const { settings: base, account, inject } = duffelAccount(duffel);
  const settings = { ...base, webhook_secret: 'secret' };
  const { flights, stays } = Object.assign(account, { currency: 'INR', rateLimit: 100_000 });
  const events = [];
  account.onEvent = (event) => events.push(event);
  const changesTo = (order) =>
    [...flights.changes.values()].filter((each) => each.booking === order && each.confirmedAt);
  return {
    ...aimedBy(DUFFEL_CALLS, inject),
    settings,
    decide: () => account.hurry(),
    takeWebhooks: (shop) =>
      events
        .splice(0)
        .map(
          (event) => (server) => duffel.deliver(event, `${server.url}/webhooks/suppliers/duffel/${shop.id}`, 'secret'),
        ),
    bookings: () => [
      ...[...flights.orders.values()]
        .filter(({ cancelledAt }) => !cancelledAt)
        .map((order) => ({ id: order.id, changes: changesTo(order).length })),
      ...[...stays.bookings.values()]
        .filter(({ booking }) => booking.status === 'confirmed')
        .map(({ booking }) => ({ id: booking.id, changes: 0 })),
    ],
  };
}

const PSS_CALLS = {
  book: COMMIT,
  price: { method: 'POST', path: '/v4/trip/sell' },
  addPayment: { method: 'POST', path: '/v6/booking/payments' },
  read: READ,
};

export function pssSupplier({ pss }) {
  const username = uniqueName('agency');
  const airline = pss.enrol({ ...SETTINGS, username });
  return {
    ...aimedBy(PSS_CALLS, (target, effect) => pss.inject({ ...target, account: username }, effect)),
    settings: { ...SETTINGS, username, api_base: pss.url, availability_calls_per_minute: 100_000 },
    decide: () => airline.finishCommits(),
    bookings: () =>
      airline.ledger().flatMap(({ status, locator }) => (status === 'confirmed' ? { id: locator, changes: 0 } : [])),
  };
}
