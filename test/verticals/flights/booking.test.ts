import { decode } from 'bcbp';
import { describe, expect, test } from 'vitest';
import { bookingOf } from '../../../src/core/order.ts';
import { paperOf } from '../../../src/orders/bookings.ts';
import { getOrder } from '../../../src/orders/orders.ts';
import { isCorrection, ticketName } from '../../../src/verticals/flights/booking/names.ts';
import { VERSIONS } from '../../support/acp-spec.ts';
import { codesOf, totalOf } from '../../support/agent.ts';
import { flightId, inDays, openAirline } from '../../support/airline.ts';
import { openPage } from '../../support/buyer.ts';
import { gstinIn } from '../../support/gstin.ts';
import { useDedicatedTillgate, waitUntil } from '../../support/tillgate.ts';
import {
  ADULT,
  BACK,
  BACK_ID,
  book,
  CHILD,
  CONTACT,
  DAY,
  FAMILY,
  findOffer,
  INFANT,
  inUse,
  LATER,
  OUT,
  OUT_ID,
  openCheckout,
  PARTNER,
  pay,
  person,
  refusalOf,
  seat,
  tryCheckout,
  yearsBefore,
} from '../../support/trips.ts';

const tillgate = useDedicatedTillgate();

const ABROAD = [
  ['BOM', 'DXB', DAY, 'TA9'],
  ['DXB', 'BOM', LATER, 'TA10'],
];
const COUPLE = { passengers: [ADULT, PARTNER], party: { adults: 2 } };

const taken = (shop) => inUse(tillgate.server.services, shop.id);
const problemsOf = ({ messages }) => messages.map(({ code, param }) => [code, param]);
const storedOrder = (shop, { id }) => getOrder(tillgate.server.services, shop.id, id);
const select = (agent, { checkout_session_id }, ...seats) =>
  agent.attempt('select_seats', { checkout_session_id, seats });
const crowd = (adults) => ({
  party: { adults },
  passengers: Array.from({ length: adults }, (_, index) => person('Traveller', 20 + index)),
});

describe('passengers', () => {
  test('a family pays what the search said, and gets a code, a ticket each and a barcode', async () => {
    const shop = await openAirline(tillgate);
    const offer = await findOffer(shop.agent, FAMILY);
    const details = await shop.agent.use('get_flight_details', { offer_id: offer.offer_id });
    const order = await book(shop.agent, { ...FAMILY, passengers: [CHILD, INFANT, ADULT, PARTNER] });

    // Fares of 4,000 + 4,000 + 3,000 + 1,000 with 5% GST, and three airport fees of 300.
    expect([offer.total, details.total, order.total, shop.charges()[0].amount]).toEqual(Array(4).fill(1_350_000));
    const { confirmation_code, tickets } = order.checkout.order;
    expect(confirmation_code).toMatch(/^[A-Z2-9]{6}$/);
    expect(tickets.map(({ number }) => number)).toEqual(Array(4).fill(expect.stringMatching(/^999\d{10}$/)));
    const read = await shop.agent.use('get_order_details', { order_id: confirmation_code.toLowerCase() });
    expect(read.passengers.map(({ type }) => type)).toEqual(['child', 'infant', 'adult', 'adult']);
    expect(read.itinerary.legs[0].on_lap_of).toEqual({ p2: 'p3' });
    expect(await taken(shop)).toEqual({ [`cabin:${OUT_ID}:economy`]: 3 });

    const { barcodes } = paperOf(tillgate.server.services, bookingOf(await storedOrder(shop, order)));
    expect(barcodes).toHaveLength(4);
    expect(decode(barcodes[1].text, Number(DAY.slice(0, 4))).data).toMatchObject({
      passengerName: 'BABY/TEST',
      legs: [
        { operatingCarrierPNR: confirmation_code, flightNumber: '0001', flightDate: new Date(DAY), seatNumber: 'INF' },
      ],
    });
  });

  test('what is missing is asked for, and what can never be right is refused', async () => {
    const { agent } = await openAirline(tillgate);
    const asked = async (passengers, party) => problemsOf(await openCheckout(agent, { passengers, party }));
    expect(await asked([{ last_name: 'Traveller' }], { adults: 2 })).toEqual([
      ['missing', '$.passengers[0].date_of_birth'],
      ['missing', '$.passengers[1]'],
    ]);
    expect(await asked([person('यात्री', 30)])).toEqual([['invalid', '$.passengers[0].last_name']]);
    expect(await asked([ADULT, ADULT], { adults: 2 })).toEqual([['invalid', '$.passengers[1]']]);
    expect(await asked([person('Teen', 14), INFANT], { infants: 1 })).toEqual([['invalid', '$.passengers']]);

    const refused = async (...passengers) => refusalOf(await tryCheckout(agent, { passengers }));
    expect(await refused({ ...CHILD, type: 'adult' })).toEqual(['type_mismatch', '$.passengers[0].type']);
    expect(await refused(CHILD)).toEqual(['party_mismatch', '$.passengers[0]']);
    expect(await refused(ADULT, PARTNER)).toEqual(['party_mismatch', '$.passengers']);
    expect(await refused({ ...ADULT, date_of_birth: inDays(9) })).toEqual(['invalid', '$.passengers[0].date_of_birth']);
  });

  test("an infant who turns two before the return has a seat and a child's fare on it", async () => {
    const shop = await openAirline(tillgate);
    const passengers = [ADULT, { ...INFANT, date_of_birth: yearsBefore(inDays(63), 2) }];
    const checkout = await openCheckout(shop.agent, { legs: [OUT, BACK], party: { infants: 1 }, passengers });
    expect(checkout.messages[0].content).toContain("needs a seat and a child's fare");
    expect(checkout.lines).toContainEqual(
      expect.objectContaining({ title: 'DEL–BOM Saver fare, passenger 2 (child)', amount: 315_000 }),
    );
    expect(refusalOf(await select(shop.agent, checkout, seat('p2', '4A')))[0]).toBe('seat_not_allowed');
    await pay(shop.agent, (await select(shop.agent, checkout, seat('p2', '4A', BACK_ID))).body);
    expect(await taken(shop)).toMatchObject({ [`cabin:${OUT_ID}:economy`]: 1, [`cabin:${BACK_ID}:economy`]: 2 });
  });

  test.each([
    ['Jörg', 'Müller', 'MUELLER/JOERG'],
    ['Łukasz', 'Ødegård', 'OEDEGAARD/LUKASZ'],
    ['Anne-Zoé', 'O’Brien', 'OBRIEN/ANNE ZOE'],
    ['Đặng', 'Straße'.normalize('NFD'), 'STRASSE/DANG'],
    [undefined, 'Traveller', 'TRAVELLER/FNU'],
  ])('%s %s is ticketed as %s', (firstName, lastName, ticketed) => {
    expect(ticketName({ firstName, lastName })).toBe(ticketed);
  });

  test.each([
    ['Tset', 'Traveller', true],
    ['Test', 'Traveler', true],
    ['Traveller', 'Test', true],
    ['Test Middle', 'Traveller', true],
    ['Tom', 'Traveller', false],
    ['Test', 'Companion', false],
  ])('whether %s %s corrects Test Traveller is %s', (firstName, lastName, corrects) => {
    expect(isCorrection({ firstName: 'Test', lastName: 'Traveller' }, { firstName, lastName })).toBe(corrects);
  });

  test('another middle name is another person', () => {
    const named = (middle) => ({ firstName: `Test ${middle}`, lastName: 'Traveller' });
    expect(isCorrection(named('Elder'), named('Younger'))).toBe(false);
  });

  test('a trip abroad needs a passport that lasts, whose number is in no answer, log or row', async () => {
    const shop = await openAirline(tillgate);
    const holding = (expires_on) => [{ ...ADULT, passport: { number: 'ZQ7654321', country: 'IN', expires_on } }];
    expect(problemsOf(await openCheckout(shop.agent, { legs: ABROAD }))).toEqual([
      ['missing', '$.passengers[0].passport'],
    ]);
    const lapsing = await openCheckout(shop.agent, { legs: ABROAD, passengers: holding(DAY) });
    expect(problemsOf(lapsing)).toEqual([['invalid', '$.passengers[0].passport.expires_on']]);
    expect((await pay(shop.agent, lapsing)).status).toBe(409);

    const order = await book(shop.agent, { legs: ABROAD, passengers: holding(LATER) });
    expect(order.checkout.passengers[0].passport.number).toBe('*******21');
    const tooLate = await order.tryChange({ legs: [{ leg_id: 'l2', departure_date: inDays(66) }] });
    expect(refusalOf(tooLate)).toEqual(['passport_invalid', '$.legs[0]']);

    const { prisma } = tillgate.server.services;
    const tables = await prisma.$queryRaw`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`;
    const seen = [lapsing, order.checkout, await order.read(), await shop.list('orders'), tillgate.server.logs];
    seen.push((await openPage(order.checkout.order.order_url)).text);
    for (const { tablename } of tables) seen.push(await prisma.$queryRawUnsafe(`SELECT t::text FROM "${tablename}" t`));
    expect(JSON.stringify(seen)).toContain('Traveller');
    expect(JSON.stringify(seen)).not.toContain('ZQ7654321');
  });
});

describe('seats', () => {
  test("a party's seats are held all or none, and are freed when its checkout is canceled or expires", async () => {
    const shop = await openAirline(tillgate);
    const { agent } = shop;
    const first = await openCheckout(agent, { ...COUPLE, seats: [seat('p1', '2A'), seat('p2', '4B')] });
    const second = await openCheckout(agent, { ...COUPLE, seats: [seat('p2', '4D')] });
    const clash = await select(agent, second, seat('p1', '4C'), seat('p2', '4B'));
    expect([clash.status, ...refusalOf(clash)]).toEqual([409, 'seat_taken', '$.seats[1].seat']);
    expect(clash.body.message).toContain('4B');

    const { offer_id, total } = await findOffer(agent, COUPLE);
    const { seats } = await agent.use('get_available_seats', { offer_id, segment_id: OUT_ID });
    expect(seats.flatMap((each) => (each.available ? [] : each.seat))).toEqual(['2A', '4B', '4D']);
    expect(seats).toContainEqual({ seat: '3A', price: 84_000, available: true, exit_row: true });
    expect(first.total - total).toBe(52_500 + 21_000);

    await agent.cancel(first.checkout_session_id);
    expect((await select(agent, second, seat('p1', '4D'), seat('p2', '4B'))).status).toBe(200);
    await tillgate.advance(16 * 60);
    await waitUntil(async () => expect(await taken(shop)).toEqual({}));
  });

  test('a refusal names a seat by its place in the request, whatever is given up or was chosen before', async () => {
    const { agent } = await openAirline(tillgate);
    const checkout = await openCheckout(agent, { ...FAMILY, seats: [seat('p1', '4A')] });
    const tried = async (...seats) => refusalOf(await select(agent, checkout, ...seats));
    expect(await tried(seat('p1', null), seat('p3', '3A'))).toEqual(['seat_not_allowed', '$.seats[1].seat']);
    expect(await tried(seat('p2', '4A'))).toEqual(['seat_taken', '$.seats[0].seat']);
    const { body } = await select(agent, checkout, seat('p4', null), seat('p2', '4A'), seat('p1', null));
    expect(body.itinerary.legs[0].segments[0].seats).toEqual({ p2: '4A' });
  });

  test("a checkout that has ended does not show another buyer's seat as free", async () => {
    const { agent } = await openAirline(tillgate);
    const { checkout_session_id } = await openCheckout(agent, { seats: [seat('p1', '4A')] });
    await agent.cancel(checkout_session_id);
    await book(agent, { seats: [seat('p1', '4A')] });
    const { seats } = await agent.use('get_available_seats', { checkout_session_id, segment_id: OUT_ID });
    expect(seats.flatMap((each) => (each.available ? [] : each.seat))).toEqual(['4A']);
  });

  test('an exit row is not for a child, an adult with an infant, or someone who needs assistance', async () => {
    const { agent } = await openAirline(tillgate);
    const checkout = await openCheckout(agent, FAMILY);
    const tried = async (...seats) => refusalOf(await select(agent, checkout, ...seats));
    expect(await tried(seat('p1', '3A'))).toEqual(['seat_not_allowed', '$.seats[0].seat']);
    expect(await tried(seat('p2', '3A'), seat('p3', '3B'))).toEqual(['seat_not_allowed', '$.seats[1].seat']);
    expect(await tried(seat('p1', '1A'))).toEqual(['unknown_seat', '$.seats[0].seat']);
    expect(await tried(seat('p1', '4A'), seat('p2', '4A'))).toEqual(['seat_taken', '$.seats[1].seat']);
    expect(await tried(seat('p9', '4A'))).toEqual(['unknown_passenger', '$.seats[0].passenger_id']);
    expect(await tried(seat('p1', '4A', BACK_ID))).toEqual(['unknown_segment', '$.seats[0].segment_id']);
    expect((await select(agent, checkout, seat('p2', '3A'))).status).toBe(200);

    const passengers = FAMILY.passengers.with(1, { ...PARTNER, special_requests: ['Wheelchair to the gate'] });
    const { checkout_session_id } = checkout;
    const { body } = await agent.attempt('update_booking_checkout', { checkout_session_id, passengers });
    expect(body.message).toContain('needs assistance');
  });

  test("a key's unpaid links can pin only so many places in a cabin, until they are given up", async () => {
    const { agent } = await openAirline(tillgate, { key: { max_holds: 2 } });
    const first = await openCheckout(agent, COUPLE);
    const second = await openCheckout(agent, { passengers: [person('Third', 50)] });
    const press = async ({ payment_url }) => (await openPage(payment_url)).submit('pay');
    expect((await press(first)).status).toBe(303);
    expect((await press(second)).words).toContain('Too many other payments');
    expect((await pay(agent, first)).body.status).toBe('completed');
    expect((await press(second)).status).toBe(303);
  });

  test('a key can hold only so many seats, and paying for them frees its allowance', async () => {
    const { agent } = await openAirline(tillgate, { key: { max_holds: 2 } });
    const first = await openCheckout(agent, { ...COUPLE, seats: [seat('p1', '4A'), seat('p2', '4B')] });
    const second = await openCheckout(agent);
    expect((await select(agent, second, seat('p1', '4C'))).body.code).toBe('too_many_holds');
    await pay(agent, first);
    expect((await select(agent, second, seat('p1', '4C'))).status).toBe(200);
  });
});

describe('prices', () => {
  test('nothing that a bundle or a fare includes is charged twice', async () => {
    const { agent } = await openAirline(tillgate);
    const extraFor = async (family, ...ids) => {
      const trip = { legs: [OUT, BACK], family };
      const checkout = await openCheckout(agent, { ...trip, addons: ids.map((addon_id) => ({ addon_id })) });
      return checkout.total - (await findOffer(agent, trip)).total;
    };
    expect(await extraFor('saver', 'meal', 'comfort', 'priority@l1', 'comfort@l2')).toBe(2 * 57_750);
    expect(await extraFor('saver', 'bag@l2', 'bag@l2')).toBe(157_500);
    // Flex has the meal, so the bundle costs the 3/7 of its 550 that priority boarding stands for.
    expect(await extraFor('flex', 'meal', 'comfort@l1')).toBe(24_749);

    const { offer_id } = await findOffer(agent, { legs: [OUT, BACK], family: 'flex' });
    const { addons } = await agent.use('get_addons', { offer_id });
    expect(addons.map(({ addon_id }) => addon_id)).toEqual(['bag', 'priority', 'comfort']);
    expect(addons[0]).toMatchObject({ price: 315_000, by_leg: [{ addon_id: 'bag@l1' }, { addon_id: 'bag@l2' }] });
    const unknown = await tryCheckout(agent, { addons: [{ addon_id: 'caviar' }] });
    expect(refusalOf(unknown)).toEqual(['unknown_addon', '$.addons[0].addon_id']);
  });

  test.each([
    ['each leg is supplied where it is boarded', { legs: [OUT, BACK] }, ['CGST 2.5 SGST 2.5', 'IGST 5']],
    [
      'a registered buyer is supplied in their state',
      { legs: [OUT, BACK], gstin: gstinIn('29') },
      ['IGST 5', 'IGST 5'],
    ],
    ['business bears 18%', { family: 'business' }, ['CGST 9 SGST 9']],
    ['economy to the north-east is exempt', { legs: [['BOM', 'GAU', DAY, 'TA1', 'TA5']] }, ['']],
    [
      'a leg boarded abroad bears none',
      {
        legs: ABROAD,
        passengers: [{ ...ADULT, passport: { number: 'Z1234567', country: 'IN', expires_on: inDays(900) } }],
      },
      ['CGST 2.5 SGST 2.5', ''],
    ],
  ])('under GST, %s', async (_, trip, expected) => {
    const shop = await openAirline(tillgate);
    const order = await book(shop.agent, { ...trip, addons: [{ addon_id: 'bag' }] });
    const { lines } = (await storedOrder(shop, order)).sale.quote;
    const taxesOf = (kind) =>
      lines
        .filter(({ part }) => part.startsWith(kind))
        .map(({ taxes }) => taxes.map(({ name, ratePpm }) => `${name} ${ratePpm / 10_000}`).join(' '));
    expect([taxesOf('fare'), taxesOf('addon'), taxesOf('fees').join('')]).toEqual([expected, expected, '']);
    expect(lines[0].hsn).toBe('996425');
  });

  test('a price that has moved is said so when the checkout opens, and stops its completion', async () => {
    const shop = await openAirline(tillgate);
    const { agent } = shop;
    await book(agent, crowd(5));
    const { offer_id } = await findOffer(agent);
    const early = await openCheckout(agent, { passengers: [PARTNER] });
    expect((await book(agent)).total).toBe(450_000);

    const late = await agent.use('create_booking_checkout', { offer_id, passengers: [ADULT], contact: CONTACT });
    expect([late.total, late.status, late.messages[0].code]).toEqual([660_000, 'ready_for_payment', 'price_change']);
    const stopped = await pay(agent, early);
    expect([stopped.status, stopped.body.code, stopped.body.total]).toEqual([409, 'price_change', 660_000]);
    expect(shop.charges()).toHaveLength(2);
    expect((await pay(agent, stopped.body)).body.status).toBe('completed');
  });

  test('a flight that sells out or is canceled cannot be paid for, and an offer expires', async () => {
    const shop = await openAirline(tillgate);
    const { agent } = shop;
    const [business, economy] = [await openCheckout(agent, { family: 'business' }), await openCheckout(agent)];
    const { offer_id } = await findOffer(agent);
    await book(agent, { ...COUPLE, family: 'business' });
    expect(codesOf((await pay(agent, business)).body)).toContain('out_of_stock');
    await shop.admin('POST', `/flights/${flightId('TA1', DAY)}/cancel`, {});
    expect(codesOf((await pay(agent, economy)).body)).toContain('out_of_stock');
    expect(shop.charges()).toHaveLength(1);
    await tillgate.advance(31 * 60);
    expect(refusalOf(await agent.attempt('create_booking_checkout', { offer_id }))).toEqual([
      'offer_expired',
      '$.offer_id',
    ]);
  });
});

test.each(VERSIONS)('an ACP client of %s buys an offer, once its travellers are given', async (version) => {
  const shop = await openAirline(tillgate);
  const agent = shop.agent.speaking(version);
  const { offer_id, total } = await findOffer(agent);
  const buyer = { first_name: 'Test', last_name: 'Traveller', email: CONTACT.email };
  const session = await agent.open({ items: { [offer_id]: 1 }, address: undefined, buyer });
  expect([session.status, totalOf(session), codesOf(session)]).toEqual(['not_ready_for_payment', total, ['missing']]);
  const { payment_url } = await agent.use('update_booking_checkout', {
    checkout_session_id: session.id,
    passengers: [ADULT],
  });
  expect(JSON.stringify(session)).toContain(payment_url);
  const { body } = await agent.complete(session.id);
  expect([body.status, shop.charges()[0].amount]).toEqual(['completed', total]);
  expect((await agent.use('get_order_details', { order_id: body.order.id })).tickets).toHaveLength(1);
});
