import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { randomHex } from '../../src/platform/ids.ts';
import { startStripeSimulator } from '../../src/sandbox/stripe/simulator.ts';
import { dumpOf } from '../support/dump.ts';
import { ADMIN_KEY, newInstallation, onRedis, serveApart, serveHere } from '../support/installation.ts';
import { leaksIn } from '../support/leaks.ts';
import { PASSWORD } from '../support/operators.ts';
import { TestShop } from '../support/shop.ts';

test('removing an installation fails on a secret in its log, its traces, any other table or Redis', async () => {
  const installation = await newInstallation();
  const { env } = installation;
  const [server, stripe] = [await serveHere(env), await startStripeSimulator()];
  const razorpay = { key_id: 'rzp_test_planted', key_secret: randomHex(), webhook_secret: randomHex() };
  const shop = await TestShop.open(server, stripe, { payments: { razorpay } });
  const { order } = await shop.agent.buy();
  const { log, prisma } = server.services;

  log.debug({ url: order.permalink_url, cause: `${shop.agent.key} ${ADMIN_KEY}` });
  await prisma.journalEntry.updateMany({ data: { trace: '{"input":"4242 4242 4242 4242 ZQ7654321"}' } });
  await prisma.product.updateMany({ data: { description: `${shop.stripeKey} ${razorpay.key_secret} ${PASSWORD}` } });
  if (onRedis) {
    // Other test files search the same Redis, and do not know this secret.
    const redis = new Redis(env.REDIS_URL);
    await redis.set(`tillgate:cache:${shop.id}`, env.TILLGATE_SECRET, 'EX', 60).finally(() => redis.disconnect());
  }
  installation.lastDump = await dumpOf(server);
  await Promise.all([server.stop(), stripe.close()]);

  const { message } = await installation.remove().catch((error) => error);
  expect(message.match(/^(the log|Redis|table \w+) has [^:]+/gm)).toEqual([
    'the log has a key or a token of ours',
    "the log has a server's secret",
    "the log has a link's secret",
    ...(onRedis ? ["Redis has a server's secret"] : []),
    'table journal has a card number',
    'table journal has a passport number',
    "table products has a provider's secret",
    'table products has a password',
    'table products has a sealed credential',
  ]);
});

test("removing an installation fails on a secret that a server's process or a command wrote to stderr", async () => {
  const { env, remove } = await newInstallation();
  await expect(serveApart(env, 'console.error("planted:ZQ7654321")', undefined, '--eval')).rejects.toThrow('exited');
  await promisify(execFile)(process.execPath, ['--eval', 'console.error(process.env.TILLGATE_SECRET)'], { env });

  const { message } = await remove().catch((error) => error);
  expect(message.match(/^stderr has [^:]+/gm)).toEqual([
    'stderr has a passport number',
    "stderr has a server's secret",
  ]);
});

test('an id, a fraction, a masked number and the name of a kind of key are no leak', () => {
  const logs = ['cs_01a4242424242424242f', '0.4000000000000001', '******67', 'Use a secret key: sk_test_…'];
  expect(leaksIn({ logs, stderr: [], dump: {}, redis: [] }, [])).toEqual([]);
});
