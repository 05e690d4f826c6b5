import { Redis } from 'ioredis';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { onPostgres, onRedis } from '../support/installation.ts';
import { expectSales, times } from '../support/ledger.ts';
import { startRelay } from '../support/relay.ts';
import { waitUntil } from '../support/tillgate.ts';

describe.runIf(onPostgres && onRedis)('with Postgres and Redis behind relays', () => {
  let postgres;
  let redis;
  const fleet = useFleet(async (env) => {
    // A Redis database that no other test file uses, since this one flushes it.
    const ownDatabase = Object.assign(new URL(env.REDIS_URL), { pathname: '/9' }).href;
    [postgres, redis] = await Promise.all([startRelay(env.DATABASE_URL), startRelay(ownDatabase)]);
    return { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
  });
  afterEach(() => {
    for (const relay of [postgres, redis]) if (relay.state !== 'up') relay.set('up');
  });
  afterAll(() => Promise.all([postgres.close(), redis.close()]));

  const inRedis = (use) => {
    const client = new Redis(redis.url);
    return use(client).finally(() => client.disconnect());
  };

  /** Only the webhook's job can make this order: the request that paid is kept waiting for Stripe's reply. */
  async function expectAWebhookToMakeAnOrder(shop, sales) {
    const fault = shop.fault('pause_after');
    const completing = shop.agent.buy();
    await fault.arrived;
    await shop.deliver(shop.events().at(-1));
    await expectSales(shop, sales);
    fault.release();
    await completing;
  }

  test('jobs travel through BullMQ', async () => {
    await inRedis((client) => client.flushdb());
    await expectAWebhookToMakeAnOrder(await fleet.openShop(), 1);
    const [counter] = await inRedis((client) => client.keys('tillgate:jobs-*:id'));
    expect(Number(await inRedis((client) => client.get(counter)))).toBeGreaterThan(0);
  });

  test('flushing Redis loses no session, key or order', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open();
    const first = await shop.agent.complete(id, {}, { key: 'k' });
    await inRedis((client) => client.flushdb());

    const again = await fleet.either(shop.agent, 0).complete(id, {}, { key: 'k' });
    expect([again.headers['idempotent-replayed'], again.body.order.id]).toEqual(['true', first.body.order.id]);
    await expectAWebhookToMakeAnOrder(shop, 2);
  });

  test.each(['down', 'silent'])('with Redis %s, sales, jobs and rate limits go on', async (state) => {
    const shop = await fleet.openShop({ key: { rate_limit_per_minute: 1000 } });
    const limited = await shop.newAgent({ rate_limit_per_minute: 2 });
    redis.set(state);

    const sessions = await times(6, () => shop.agent.open({ items: { lamp: 1 } }));
    await times(6, (index) => fleet.either(shop.agent, index).complete(sessions[index].id));
    await expectAWebhookToMakeAnOrder(shop, 4);
    expect((await times(3, () => limited.create())).map(({ status }) => status).sort()).toEqual([201, 201, 429]);
  });

  test('a claim whose acknowledgement is lost is a 503, and still ends as one order', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open();
    postgres.loseReplyTo = /in_progress/;
    expect((await shop.agent.complete(id)).body.code).toBe('database_unavailable');

    await fleet.advance(20);
    await expectSales(shop, 1);
  });

  test('losing Postgres after the charge is a 503, and the order is made when it is back', async () => {
    const shop = await fleet.openShop();
    const { id } = await shop.agent.open();
    const fault = shop.fault('pause_after');
    const completing = shop.agent.complete(id);
    await fault.arrived;
    postgres.set('down');
    fault.release();
    const answers = [await completing, await shop.agent.get('cs_unknown'), await shop.admin('GET', '/orders')];
    expect(answers.map(({ status }) => status)).toEqual([503, 503, 503]);

    postgres.set('up');
    await waitUntil(() => fleet.advance(20));
    await expectSales(shop, 1);
  });
});
