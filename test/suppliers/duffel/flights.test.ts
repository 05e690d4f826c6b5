import { createHmac, randomUUID } from 'node:crypto';
import { Duffel } from '@duffel/api';
import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { DAY_MS, MINUTE_MS } from '../../../src/platform/time.ts';
import { retime } from '../../../src/sandbox/duffel/flights/orders.ts';
import { startDuffelSimulator } from '../../../src/sandbox/duffel/simulator.ts';
import { minorOf, paymentOf } from '../../../src/suppliers/duffel/amounts.ts';
import { duffelSettings } from '../../../src/suppliers/duffel/settings.ts';
import { openDuffel } from '../../../src/suppliers/duffel/supplier.ts';

// The adapter through its port, against the simulator, on a clock that the tests move.

let now = Date.parse('2030-03-01T12:00:00Z');
const nowMs = () => now++;
const simulator = await startDuffelSimulator(nowMs);
afterAll(() => simulator.close());

const DAY = '2030-06-10';
const BACK = '2030-06-20';
const contact = { email: 'buyer@example.com', phone: '+44 (0)20 8016 0508' };
const passport = { sealedNumber: 'X1234567', masked: '••67', country: 'GB', expiresOn: '2040-01-01' };
const person = (id, type, dateOfBirth) => ({
  id,
  type,
  firstName: `Test ${id}`,
  lastName: 'Traveller',
  dateOfBirth,
  gender: 'female',
  title: 'ms',
  passport,
});
const adult = person('p1', 'adult', '1990-01-01');
const numberOf = ({ sealedNumber }) => sealedNumber;
const ORDERS = { method: 'POST', path: '/air/orders' };

function replyOf(answer) {
  expect(answer, JSON.stringify(answer).slice(0, 300)).toHaveProperty('status', 'answered');
  return answer.reply;
}

function lastEventOf(account) {
  const body = Buffer.from(JSON.stringify([...account.events.values()].at(-1)));
  const signed = (key) => ({
    'x-duffel-signature': `t=1,v1=${createHmac('sha256', key).update(`1.${body}`).digest('hex')}`,
  });
  return { body, signed };
}

function agency(settings = {}) {
  const token = `duffel_test_${randomUUID()}`;
  const given = {
    type: 'duffel',
    access_token: token,
    api_base: simulator.url,
    webhook_secret: 'c2VjcmV0',
    ...settings,
  };
  const supplier = openDuffel(duffelSettings.parse(given), { nowMs });
  const account = simulator.account(token);
  const { flights } = supplier;

  function ask(route, { back = undefined, day = DAY, ...party } = {}, timeoutMs = 20_000) {
    const [origin, destination] = route.split('-');
    const legs = [
      { origin, destination, day },
      ...(back ? [{ origin: destination, destination: origin, day: back }] : []),
    ];
    return flights.search(
      { legs, party: { adults: 1, childAges: [], infants: 0, ...party }, cabin: 'economy' },
      timeoutMs,
    );
  }
  const search = async (route, party?) => replyOf(await ask(route, party));
  const offer = async (route = 'JFK-ORD', fare = 'Standard', party?) =>
    (await search(route, party)).find(
      ({ legs: [leg] }) => leg.fareName === fare && leg.flights[0].carrier.code === 'ZZ',
    );
  const price = ({ handle }, wanted = {}) =>
    flights.price({ handle, sessionId: 's', travellers: [adult], seats: [], addons: [], contact, numberOf, ...wanted });
  const commit = ({ terms, reference = undefined }, travellers = [adult]) => ({
    reference: randomUUID(),
    session: { id: 's', intent: { buyer: contact }, quote: { booking: { travellers } } },
    supplied: { terms, reference },
    sentAtMs: nowMs(),
    numberOf,
  });
  const ready = async (route?, fare?, party?) => commit(replyOf(await price(await offer(route, fare, party))));
  async function booked(route?, fare?, party?) {
    const chosen = await offer(route, fare, party);
    const receipt = await supplier.book(commit(replyOf(await price(chosen))));
    const order = account.flights.orders.get(receipt.reference);
    return { chosen, receipt, order, booking: { supplied: receipt, travellers: [adult], legs: chosen.legs } };
  }
  const inject = (target, effect) => simulator.inject({ ...target, account: token }, effect);
  const orders = () => [...account.flights.orders.values()];
  return { token, supplier, flights, account, ask, search, offer, price, commit, ready, booked, inject, orders };
}

describe('searching', () => {
  test('local times get their offsets, and what the airline does not say stays unknown', async () => {
    const offers = await agency().search('LON-DEL');
    const [candid, silent] = ['ZZ', 'ZX'].map((code) =>
      offers.find(({ legs }) => legs[0].flights[0].carrier.code === code),
    );
    expect(candid.legs[0].flights[0].departsAt).toMatch(/^2030-06-10T.*\+01:00$/);
    expect(candid.legs[0].flights.at(-1).arrivesAt).toMatch(/\+05:30$/);
    expect(candid.legs[0]).toMatchObject({ checkedBags: 0, conditions: { refundable: false, changeable: false } });
    expect(silent.legs[0].conditions).toEqual({ notes: [] });
    expect(offers.map(({ totalMinor }) => totalMinor)).toEqual(
      offers.map(({ totalMinor }) => totalMinor).sort((a, b) => a - b),
    );
  });

  test("on the night that the clocks go back, a flight's duration tells which half past one it lands at", async () => {
    const { flights, account, offer } = agency();
    const { handle } = await offer('JFK-LHR');
    const [flight] = account.flights.offers.get(handle).slices[0].routing;
    for (const [utc, local] of [
      ['00:30', '01:30:00+01:00'],
      ['01:30', '01:30:00+00:00'],
    ]) {
      Object.assign(flight, {
        departsAtMs: Date.parse('2030-10-26T18:00Z'),
        arrivesAtMs: Date.parse(`2030-10-27T${utc}Z`),
      });
      expect(replyOf(await flights.offer({ handle })).legs[0].flights[0].arrivesAt).toBe(`2030-10-27T${local}`);
    }
  });

  test.each(['GBP', 'JPY', 'KWD'])(
    'an offer keeps its own currency, and is paid to the last digit in %s',
    async (currency) => {
      const { account, booked } = agency();
      account.currency = currency;
      const { chosen, order } = await booked();
      expect([chosen.currency, chosen.totalMinor]).toEqual([currency.toLowerCase(), order.paidMinor]);
    },
  );

  test('every amount survives the wire, and one that would need rounding is not read', async () => {
    const read = (amount, currency) =>
      z
        .string()
        .transform((text, context) => minorOf(text, currency, context))
        .safeParse(amount).data;
    const exact = fc.property(fc.nat(999_999_999_999), fc.constantFrom('usd', 'jpy', 'kwd'), (minor, currency) => {
      const { amount } = paymentOf(minor, currency);
      return read(amount, currency) === minor && read(`-${amount}`, currency) === 0 - minor;
    });
    await fc.assert(exact, { seed: 8 });
    expect([read('1200.00', 'jpy'), read('19.999', 'usd'), read('1e3', 'usd')]).toEqual([1200, undefined, undefined]);
  });

  test("Duffel's test routes have no offers, only connections, no allowance, a timeout, a gone offer and a dearer one", async () => {
    const { search, ask, offer, price } = agency();
    expect(await search('PVD-RAI')).toEqual([]);
    expect(new Set((await search('LHR-DXB')).map(({ legs }) => legs[0].flights.length))).toEqual(new Set([2]));
    expect((await offer('BTS-MRU')).legs[0].checkedBags).toBeUndefined();
    expect(await ask('STN-LHR', {}, 200)).toMatchObject({ status: 'unknown' });
    expect((await price(await offer('LHR-STN'))).reason).toMatch(/no longer available/);
    const cheap = await offer('STN-LTN');
    expect(replyOf(await price(cheap)).offer.totalMinor).toBe(cheap.totalMinor + 1000);
  });

  test('once the rate limit is used up, searches wait for its reset and bookings go on', async () => {
    const { account, ask, ready, supplier } = agency();
    const commitment = await ready();
    account.rateLimit = 1;
    for (const _ of [1, 2, 3]) expect(await ask('JFK-ORD')).toMatchObject({ status: 'not_sent' });
    expect(account.windows.get('POST/air/offer_requests').used).toBe(2);
    expect(await supplier.book(commitment)).toMatchObject({ status: 'booked' });
  });
});

describe('buying', () => {
  test('a family is booked with its seats and bags, the infant on a lap, at the quoted price', async () => {
    const { flights, supplier, offer, price, commit, orders } = agency();
    const chosen = await offer('LHR-JFK', 'Basic', { childAges: [7], infants: 1 });
    const travellers = [adult, person('p2', 'child', '2023-01-01'), person('p3', 'infant', '2029-01-01')];
    const choice = { handle: chosen.handle, travellers };
    const segmentId = chosen.legs[0].flights[0].id;
    const map = replyOf(await flights.seats(choice, segmentId));
    expect(map.filter(({ seat }) => /^12[A-C]/.test(seat))).toMatchObject(
      ['window', 'middle', 'aisle'].map((position) => ({ position, exitRow: true })),
    );
    const { seat } = map.find(({ priceMinor }) => priceMinor === 1250);
    const bags = replyOf(await flights.addons(choice));
    expect(bags).toMatchObject([1, 2].map(() => ({ kind: 'bag', priceMinor: 3499, travellerIds: ['p1', 'p2'] })));

    const addons = [{ id: bags[0].id }, { id: bags[1].id, travellerId: 'p1' }];
    const priced = replyOf(
      await price(chosen, { travellers, addons, seats: [{ segmentId, travellerId: 'p2', seat }] }),
    );
    expect(priced.problems).toEqual([]);
    const receipt = await supplier.book(commit(priced, travellers));
    const [order] = orders();
    expect(receipt).toMatchObject({ status: 'booked', reference: order.id, confirmationCode: order.reference });
    expect(Object.keys(receipt.ticketNumbers)).toEqual(['p1', 'p2', 'p3']);
    expect(order.paidMinor).toBe(chosen.totalMinor + 1250 + 3 * 3499);
    expect(order.people[0]).toMatchObject({
      infant_passenger_id: order.people[2].id,
      phone_number: '+442080160508',
      gender: 'f',
    });

    const late = await offer('LHR-JFK', 'Basic');
    const taken = replyOf(
      await price(late, { seats: [{ segmentId, travellerId: 'p1', seat }], addons: [{ id: 'meal' }] }),
    );
    expect(taken.problems.map(({ field }) => field)).toEqual(['seats[0].seat', 'addons[0].addon_id']);
  });

  test.each([
    ['a teenager searched as an adult', { adults: 2 }, person('p2', 'adult', '2015-01-01'), 15, 'adult'],
    ['a child with a birthday abroad', { childAges: [7] }, person('p2', 'child', '2022-06-15'), 8, 'child'],
    ['a baby of some months', { infants: 1 }, person('p2', 'infant', '2030-01-01'), 0, 'infant_without_seat'],
    ['an infant who is two by the flight home', { infants: 1 }, person('p2', 'infant', '2028-06-15'), 2, 'child'],
  ])("%s is booked by their age on the last leg's day, with one more search", async (_, party, young, age, type) => {
    const { supplier, account, offer, price, commit, orders } = agency();
    const chosen = await offer('JFK-ORD', 'Standard', { ...party, back: BACK });
    const travellers = [adult, young];
    const earlier = replyOf(await price(chosen, { travellers }));
    const priced = replyOf(await price(chosen, { travellers, earlier }));
    expect(priced).toEqual({ ...earlier, problems: [] });
    expect(priced.offer.legs.map(({ flights }) => flights)).toEqual(chosen.legs.map(({ flights }) => flights));
    expect(await supplier.book(commit(priced, travellers))).toMatchObject({ status: 'booked' });
    expect([orders()[0].passengers[1], account.flights.searches.size]).toMatchObject([{ age, type }, 2]);
  });

  test('a title, a gender and a country code are asked for, and never guessed', async () => {
    const { supplier, offer, price, commit, orders } = agency();
    const travellers = [{ ...adult, title: undefined, gender: undefined }];
    const priced = replyOf(await price(await offer(), { travellers, contact: { ...contact, phone: '020 8016 0508' } }));
    expect(priced.problems.map(({ field }) => field)).toEqual([
      'passengers[0].gender',
      'passengers[0].title',
      'contact.phone',
    ]);
    expect([(await supplier.book(commit(priced, travellers))).status, orders()]).toEqual(['declined', []]);
  });

  test("a moved price, an expired offer and a low balance book nothing, and the buyer is not told of the merchant's balance", async () => {
    const { supplier, account, ready, orders } = agency();
    const [moved, expired, poor] = [await ready(), await ready(), await ready('LGW-STN')];
    account.flights.offers.get(moved.supplied.terms.offerId).fareMinor -= 1;
    expect((await supplier.book(moved)).reason).toMatch(/price has changed/);
    const { reason, cause } = await supplier.book(poor);
    expect([/balance/.test(reason), /insufficient_balance \(request req_/.test(cause)]).toEqual([false, true]);
    now += 31 * MINUTE_MS;
    expect((await supplier.book(expired)).reason).toMatch(/no longer available/);
    expect(orders()).toEqual([]);
  });

  test.each([
    ['a 200', 'LTN-STN', 'pending'],
    ['a 202', 'SEN-STN', 'pending'],
    ['a timeout', 'LHR-SEN', 'unknown'],
  ])('after %s an empty list proves nothing, and the order is found when it appears', async (_, route, status) => {
    const { supplier, account, ready, orders } = agency(route === 'LHR-SEN' ? { booking_timeout_ms: 1000 } : {});
    const commitment = await ready(route);
    expect(await supplier.book(commitment)).toMatchObject({ status });
    now += DAY_MS;
    expect(await supplier.find(commitment)).toMatchObject({ status: 'unknown' });
    account.hurry();
    expect(await supplier.find(commitment)).toMatchObject({ status: 'booked', reference: orders()[0].id });
    expect(await supplier.find({ ...commitment, reference: 'another try' })).toMatchObject({ status: 'unknown' });
  });

  test("a 202 is ruled out by Duffel's record of its failure, but a later try is not", async () => {
    const { supplier, account, ready } = agency();
    const commitment = await ready('LCY-STN');
    expect(await supplier.book(commitment)).toEqual({ status: 'pending' });
    now += MINUTE_MS;
    account.hurry();
    expect(await supplier.find(commitment)).toMatchObject({ status: 'declined' });
    expect(await supplier.find({ ...commitment, sentAtMs: now })).toMatchObject({ status: 'unknown' });
  });

  test.each([
    ['drop_reply', 'unknown', 1],
    ['fail_after', 'unknown', 1],
    ['drop_request', 'unknown', 0],
    [{ status: 502 }, 'unknown', 0],
    [{ status: 503, body: 'upstream connect error' }, 'unknown', 0],
    [{ status: 503 }, 'not_sent', 0],
    [{ status: 429 }, 'not_sent', 0],
    [{ status: 422 }, 'declined', 0],
  ])('%j is %s, and the order is not sent again', async (effect, status, made) => {
    const { supplier, ready, inject, orders } = agency();
    const commitment = await ready();
    inject(ORDERS, effect);
    expect([(await supplier.book(commitment)).status, orders().length]).toEqual([status, made]);
    expect(await supplier.find(commitment)).toMatchObject({ status: made ? 'booked' : 'unknown' });
  });

  test('the one 502 that vouches for having made nothing is a no', async () => {
    const { supplier, ready, orders } = agency();
    const { status, cause } = await supplier.book(await ready('LHR-LGW'));
    expect([status, cause, orders()]).toEqual(['declined', expect.stringContaining('502 order_not_created'), []]);
  });

  test.each(['SEN-STN', 'LCY-STN'])(
    "the event that ends the wait on %s is known for its order's by the offer alone",
    async (route) => {
      const { supplier, account, ready } = agency();
      const [ours, another] = [await ready(route), await ready(route)];
      await supplier.book(ours);
      account.hurry();
      const { body, signed } = lastEventOf(account);
      const { concerns } = supplier.readWebhook(body, signed('c2VjcmV0'));
      expect([ours, another].map(({ supplied }) => concerns(supplied.terms))).toEqual([true, false]);
    },
  );

  test('a purchase is undone only where all of it comes back', async () => {
    const { supplier, booked, commit } = agency();
    const [flexible, strict] = [await booked('JFK-ORD', 'Flex'), await booked()];
    for (const _ of [1, 2])
      expect(await supplier.cancel(commit(flexible.receipt))).toMatchObject({ status: 'answered' });
    expect(await supplier.cancel(commit(strict.receipt))).toMatchObject({ status: 'declined' });
    expect([flexible.order.paidMinor, strict.order.cancelledAt]).toEqual([0, undefined]);
  });
});

describe('holding', () => {
  test('a hold whose reply was lost is found again, outlives its offer, and is paid for once', async () => {
    const { supplier, account, offer, price, commit, inject, orders } = agency();
    const chosen = await offer();
    const holding = commit(replyOf(await price(chosen)));
    inject(ORDERS, 'drop_reply');
    expect(await supplier.hold(holding)).toMatchObject({ status: 'unknown' });
    const earlier = replyOf(await supplier.hold(holding));
    expect(orders()).toMatchObject([{ paidMinor: 0, held: { guaranteedUntilMs: earlier.untilMs } }]);

    now += DAY_MS;
    const edited = await price(chosen, {
      earlier,
      travellers: [{ ...adult, lastName: 'Other' }],
      addons: [{ id: 'bag' }],
    });
    expect(replyOf(edited).problems.map(({ field }) => field)).toEqual(['passengers', 'addons']);
    const paying = commit(replyOf(await price(chosen, { earlier })));
    inject({ path: '/air/payments' }, 'leave_pending');
    expect([(await supplier.book(paying)).status, (await supplier.find(paying)).status]).toEqual([
      'pending',
      'unknown',
    ]);
    account.hurry();
    expect(await supplier.find(paying)).toMatchObject({ status: 'booked', ticketNumbers: { p1: expect.any(String) } });
    await supplier.release(paying);
    expect(orders()).toMatchObject([{ paidMinor: chosen.totalMinor }]);
  });

  test('a lapsed hold no longer awaits payment, and is not taken for paid', async () => {
    const { supplier, offer, price, commit } = agency();
    const chosen = await offer();
    const earlier = replyOf(await supplier.hold(commit(replyOf(await price(chosen)))));
    expect(await supplier.find(commit(earlier))).toMatchObject({ status: 'unknown' });
    now += 4 * DAY_MS;
    const outcomes = [
      await price(chosen, { earlier }),
      await supplier.book(commit(earlier)),
      await supplier.find(commit(earlier)),
    ];
    expect(outcomes.map(({ status }) => status)).toEqual(['declined', 'declined', 'declined']);
  });

  test('neither an instant fare nor a bag is held, and a hold that we never heard of is released', async () => {
    const { supplier, flights, offer, price, commit, ready, inject, orders } = agency();
    expect((await supplier.hold(await ready('JFK-ORD', 'Basic'))).reason).toMatch(/at once/);
    const chosen = await offer();
    const addons = replyOf(await flights.addons({ ...chosen, travellers: [adult] }));
    expect((await supplier.hold(commit(replyOf(await price(chosen, { addons }))))).reason).toMatch(/seats or bags/);
    const holding = await ready();
    inject(ORDERS, 'fail_after');
    await supplier.hold(holding);
    replyOf(await supplier.release(holding));
    expect(orders()).toMatchObject([{ cancelledAt: expect.any(String) }]);
  });
});

describe('after the sale', () => {
  const cancellation = { kind: 'cancellation' };
  const later = { kind: 'change', legs: [{ legId: 'l2', date: '2030-06-22' }] };

  test('a change is quoted once, and moves only its own leg for the quoted balance', async () => {
    const { supplier, flights, booked, commit } = agency();
    const { booking, order, chosen, receipt } = await booked('JFK-ORD', 'Standard', { back: BACK });
    const quote = replyOf(await flights.rework(booking, later));
    expect(replyOf(await flights.rework(booking, later, quote))).toEqual(quote);
    expect([quote.feeMinor, quote.legs[0], quote.legs[1].flights[0].departsAt.slice(0, 10)]).toEqual([
      3000,
      chosen.legs[0],
      '2030-06-22',
    ]);
    const changed = await supplier.book(commit(quote));
    expect(changed.ticketNumbers.p1).not.toBe(receipt.ticketNumbers.p1);
    expect(order.paidMinor).toBe(chosen.totalMinor + quote.balanceMinor);
    expect(replyOf(await flights.read(booking)).legs).toEqual(quote.legs);
    const unflown = { kind: 'change', legs: [{ legId: 'l1', flightNumbers: ['ZZ1'] }] };
    expect((await flights.rework(booking, unflown)).reason).toMatch(/It offers ZZ\d+/);
  });

  test.each([
    ['JFK-ORD', 'Standard', (paid) => 4000 - paid, /^$/],
    ['JFK-ORD', 'Basic', () => 0, /^$/],
    ['LTN-SEN', 'Flex', () => 0, /has not said/],
    ['LTN-SYD', 'Flex', () => 0, /credit with the airline, not as money/],
  ])('canceling %s %s promises only what comes back as money', async (route, fare, balanceOf, note) => {
    const { supplier, flights, booked, commit } = agency();
    const { booking, order, chosen } = await booked(route, fare);
    const quote = replyOf(await flights.rework(booking, cancellation));
    expect([quote.balanceMinor, quote.notes.join()]).toEqual([
      balanceOf(chosen.totalMinor),
      expect.stringMatching(note),
    ]);
    expect(order.cancelledAt).toBeUndefined();
    expect(await supplier.book(commit(quote))).toMatchObject({ status: 'booked' });
    expect((await flights.rework(booking, cancellation)).reason).toMatch(/already been canceled/);
  });

  test('a cancellation quote that a newer one has displaced is renewed, but only for the same refund', async () => {
    const { supplier, flights, booked, commit } = agency();
    const { booking, order } = await booked();
    const first = replyOf(await flights.rework(booking, cancellation));
    expect(replyOf(await flights.rework(booking, cancellation, first))).toEqual(first);
    await flights.rework(booking, cancellation);
    const richer = commit({ terms: { ...first.terms, amountMinor: first.balanceMinor - 1 } });
    expect([(await supplier.book(richer)).status, order.cancelledAt]).toEqual(['declined', undefined]);
    const outcomes = [
      await supplier.book(commit(first)),
      await supplier.find(commit(first)),
      await supplier.find(richer),
    ];
    expect(outcomes.map(({ status }) => status)).toEqual(['booked', 'booked', 'unknown']);
  });

  test.each([
    ['change', () => later, 'declined'],
    ['cancellation', () => cancellation, 'declined'],
    ['bag', ({ legs }) => ({ kind: 'change', addons: [{ id: `checked-23kg-${legs[0].flights[0].id}-1` }] }), 'unknown'],
  ])(
    'a %s is found after a lost reply, and ruled out only once its quote has long expired',
    async (_, requestFor, atLast) => {
      const { supplier, flights, booked, commit, inject } = agency();
      const sent = [];
      for (const effect of ['drop_reply', 'drop_request']) {
        const { booking } = await booked('JFK-ORD', 'Standard', { back: BACK });
        const commitment = commit(replyOf(await flights.rework(booking, requestFor(booking))));
        inject({ method: 'POST', path: /confirm$|services$/ }, effect);
        expect(await supplier.book(commitment)).toMatchObject({ status: 'unknown' });
        sent.push(commitment);
      }
      const findings = () => Promise.all(sent.map(async (each) => (await supplier.find(each)).status));
      expect(await findings()).toEqual(['booked', 'unknown']);
      now += 150 * MINUTE_MS;
      expect(await findings()).toEqual(['booked', atLast]);
    },
  );

  test('what Duffel cannot do is declined, and the same bag is not sold twice', async () => {
    const { supplier, flights, booked, commit } = agency();
    const { booking } = await booked('JFK-ORD', 'Basic', { back: BACK });
    const bag = { kind: 'change', addons: [{ id: `checked-23kg-${booking.legs[0].flights[0].id}-1` }] };
    await supplier.book(commit(replyOf(await flights.rework(booking, bag))));
    for (const request of [bag, later, { ...cancellation, legIds: ['l2'] }, { kind: 'change', names: [{}] }]) {
      expect(await flights.rework(booking, request)).toMatchObject({ status: 'declined' });
    }
  });

  test("a webhook names the order that the airline has moved, if it is signed with the secret's own text", async () => {
    const { supplier, flights, account, booked } = agency();
    const { booking, order } = await booked();
    retime(account, order, 90);
    const { body, signed } = lastEventOf(account);
    expect(supplier.readWebhook(body, signed('c2VjcmV0'))).toMatchObject({ altered: order.id });
    expect([signed('secret'), {}].map((headers) => supplier.readWebhook(body, headers))).toEqual([
      undefined,
      undefined,
    ]);
    const [was, is] = [booking, replyOf(await flights.read(booking))].map(({ legs }) =>
      Date.parse(legs[0].flights[0].departsAt),
    );
    expect(is - was).toBe(90 * MINUTE_MS);
  });
});

describe("Duffel's own SDK", () => {
  const sdk = (token) => new Duffel({ token, basePath: simulator.url });

  test('searches, holds, pays, adds a bag, changes and cancels at the simulator', async () => {
    const duffel = sdk(agency().token);
    const slice = { origin: 'JFK', destination: 'EWR', departure_date: DAY };
    const { data: search } = await duffel.offerRequests.create({ slices: [slice], passengers: [{ type: 'adult' }] });
    const paged = [];
    for await (const { data } of duffel.offers.listWithGenerator({ offer_request_id: search.id, limit: 7 }))
      paged.push(data);
    expect(paged).toEqual(search.offers);
    const { data: offer } = await duffel.offers.get(search.offers[2].id, { return_available_services: true });
    expect((await duffel.seatMaps.get({ offer_id: offer.id })).data[0].segment_id).toBe(offer.slices[0].segments[0].id);

    const names = { given_name: 'Test', family_name: 'Traveller', born_on: '1990-01-01', title: 'dr', gender: 'm' };
    const passengers = [{ id: offer.passengers[0].id, ...names, email: contact.email, phone_number: '+442080160508' }];
    const holding = { type: 'pay_later', selected_offers: [offer.id], passengers };
    const { data: order, status } = await duffel.orders.create(holding);
    expect([status, order.payment_status.awaiting_payment]).toEqual([201, true]);
    await expect(duffel.orders.create(holding)).rejects.toMatchObject({
      errors: [{ code: 'offer_request_already_booked' }],
    });
    const pay = (amount) => ({ type: 'balance', amount, currency: 'USD' });
    await duffel.payments.create({ order_id: order.id, payment: pay(order.total_amount) });
    const [bag] = (await duffel.orders.getAvailableServices(order.id)).data;
    await duffel.orders.addServices(order.id, {
      add_services: [{ id: bag.id, quantity: 1 }],
      payment: pay(bag.total_amount),
    });

    const slices = { remove: [{ slice_id: order.slices[0].id }], add: [{ ...slice, departure_date: BACK }] };
    const [option] = (await duffel.orderChangeRequests.create({ order_id: order.id, slices })).data.order_change_offers;
    const { data: change } = await duffel.orderChanges.create({ selected_order_change_offer: option.id });
    await duffel.orderChanges.confirm(change.id, { payment: pay(change.change_total_amount) });
    const { data: changed } = await duffel.orders.get(order.id);
    expect(changed.slices[0].segments[0].departing_at).toMatch(/^2030-06-20T[\d:]{8}$/);
    expect((await duffel.airlineInitiatedChanges.list(order.id)).data).toEqual([]);
    const { data: quote } = await duffel.orderCancellations.create({ order_id: order.id });
    expect((await duffel.orderCancellations.confirm(quote.id)).data).toMatchObject({
      refund_amount: changed.total_amount,
      refund_to: 'balance',
    });
  });

  test('is turned away with a token that is not for tests', async () => {
    await expect(sdk('duffel_live_example').orders.list()).rejects.toMatchObject({ status: 401 });
  });
});
