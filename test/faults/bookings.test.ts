import { describe, expect, test } from 'vitest';
import { openAirline } from '../support/airline.ts';
import { useFleet } from '../support/fleet.ts';
import { onRedis } from '../support/installation.ts';
import { expectSales, times } from '../support/ledger.ts';
import { ADULT, book, CONTACT, findOffer, PARTNER, pay, person, seat } from '../support/trips.ts';

const countOf = (answers, code) => answers.filter(({ body }) => body.code === code).length;
const winnersOf = (answers) => answers.filter(({ status }) => status === 200);

describe.each(onRedis ? ['with', 'without'] : ['without'])('on two processes %s Redis', (redis) => {
  const fleet = useFleet(async () => (redis === 'with' ? {} : { REDIS_URL: undefined }));
  const openShop = () => openAirline(fleet, { key: { max_holds: 1000, rate_limit_per_minute: 100_000 } });

  /** So many checkouts for one offer, spread over the processes. */
  async function queueUp({ agent }, count, { passengers, ...trip } = {}) {
    const { offer_id } = await findOffer(agent, trip);
    return times(count, async (index) => {
      const buyer = fleet.either(agent, index);
      // Each is someone else, or all but the first would be held as duplicates.
      const party = passengers ?? [person(`Racer${[...`${index}`].map((digit) => 'abcdefghij'[digit]).join('')}`, 40)];
      const checkout = await buyer.use('create_booking_checkout', { offer_id, passengers: party, contact: CONTACT });
      const { checkout_session_id } = checkout;
      return {
        select: (...seats) => buyer.attempt('select_seats', { checkout_session_id, seats }),
        pay: () => pay(buyer, checkout),
      };
    });
  }

  test('200 buyers who race for one seat leave one winner', async () => {
    const shop = await openShop();
    const answers = await Promise.all((await queueUp(shop, 200)).map((buyer) => buyer.select(seat('p1', '2A'))));
    expect([winnersOf(answers).length, countOf(answers, 'seat_taken')]).toEqual([1, 199]);
    expect((await pay(shop.agent, winnersOf(answers)[0].body)).body.status).toBe('completed');
  }, 120_000);

  test('of parties whose seats overlap, one gets all of its seats and the others none', async () => {
    const shop = await openShop();
    const parties = await queueUp(shop, 6, { passengers: [ADULT, PARTNER], party: { adults: 2 } });
    const pairs = [
      ['4A', '4B'],
      ['4B', '4C'],
      ['4C', '4A'],
    ];
    const answers = await times(6, (index) =>
      parties[index].select(seat('p1', pairs[index % 3][0]), seat('p2', pairs[index % 3][1])),
    );
    expect([winnersOf(answers).length, countOf(answers, 'seat_taken')]).toEqual([1, 5]);
    const { itinerary } = winnersOf(answers)[0].body;
    const [{ segment_id, seats: won }] = itinerary.legs[0].segments;
    const { seats } = await shop.agent.use('get_available_seats', {
      offer_id: (await findOffer(shop.agent)).offer_id,
      segment_id,
    });
    expect(seats.flatMap((each) => (each.available ? [] : each.seat))).toEqual(Object.values(won).sort());
  });

  test("a bucket's last seat is sold once at its price", async () => {
    const shop = await openShop();
    await book(shop.agent, {
      party: { adults: 5 },
      passengers: [20, 21, 22, 23, 24].map((age) => person('Traveller', age)),
    });
    const answers = await Promise.all((await queueUp(shop, 20)).map((buyer) => buyer.pay()));
    expect([winnersOf(answers).length, countOf(answers, 'price_change')]).toEqual([1, 19]);
    await expectSales(shop, 2);
  });

  test("a cabin's last seat is sold once", async () => {
    const shop = await openShop();
    await book(shop.agent, { family: 'business' });
    const answers = await Promise.all((await queueUp(shop, 20, { family: 'business' })).map((buyer) => buyer.pay()));
    expect([winnersOf(answers).length, countOf(answers, 'out_of_stock')]).toEqual([1, 19]);
    await expectSales(shop, 2);
  });

  test('of two changes confirmed at once, one is made and paid for', async () => {
    const shop = await openShop();
    const order = await book(shop.agent);
    const quotes = await times(2, (index) => order.quoteChange({ seats: [seat('p1', ['2A', '2B'][index])] }));
    const answers = await times(2, (index) =>
      fleet
        .either(shop.agent, index)
        .attempt('confirm_change', { quote_id: quotes[index].quote_id, payment_token: 'spt_ok' }),
    );
    expect([winnersOf(answers).length, (await order.read()).changes.length, shop.charges().length]).toEqual([1, 1, 2]);
  });
});
