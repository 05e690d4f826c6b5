import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, it, vi } from 'vitest';
import { accountsOf } from '../../src/payments/providers.ts';
import { newId } from '../../src/platform/ids.ts';
import { startSimulators } from '../../src/sandbox/simulators.ts';
import { shopDocument } from '../../src/shops/document.ts';
import { LINK, press } from './contract.ts';

const PAYMENTS = {
  stripe: { secret_key: 'sk_test_a', webhook_secret: 'whsec_a' },
  razorpay: { key_id: 'rzp_test_a', key_secret: 'b', webhook_secret: 'c' },
  payu: { client_id: 'a', client_secret: 'b', merchant_id: 1, key: 'c', salt: 'd', mode: 'test' },
  juspay: {
    api_key: 'a',
    merchant_id: 'b',
    client_id: 'c',
    webhook_username: 'd',
    webhook_password: 'e',
    mode: 'test',
  },
};

const webhooks = [];
const server = createServer(async (request, response) => {
  webhooks.push({ path: request.url, body: await buffer(request), headers: request.headers });
  response.end();
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const simulators = await startSimulators(() => `http://127.0.0.1:${server.address().port}`, Date.now);
afterAll(() => simulators.close().then(() => server.close()));

const simulate = (payments: object) =>
  simulators.simulate('acme', shopDocument.parse({ name: 'Acme', currency: 'inr', country: 'IN', payments })).payments;

it('gives Stripe to a shop that names no provider, and to no other', () => {
  expect(Object.keys(simulate({}))).toEqual(['stripe']);
  expect(Object.keys(simulate({ payu: PAYMENTS.payu }))).toEqual(['payu']);
});

it('leaves a provider that names its own simulator alone', () => {
  const razorpay = { ...PAYMENTS.razorpay, api_base: 'http://127.0.0.1:1' };
  expect(simulate({ razorpay })).toMatchObject({ razorpay });
});

it.each(Object.keys(PAYMENTS))("sends the shop %s's webhooks for a payment, and pays its refund", async (name) => {
  const provider = accountsOf(simulate({ [name]: PAYMENTS[name] }))[0].open();
  const money = { amountMinor: 50_000, currency: 'inr' };
  const payment = { attemptId: newId('att'), sessionId: 'cs_1', by: 'link', startedAtMs: Date.now(), ...money };
  const { url, reference } = await provider.createLink(payment, LINK);
  await press(url, 'pay');

  const attemptsHeardOf = () =>
    webhooks
      .filter(({ path }) => path === `/webhooks/${name}/acme`)
      .map(({ body, headers }) => provider.readWebhook(body, headers).payment?.attemptId);
  await vi.waitFor(() => expect(attemptsHeardOf()).toContain(payment.attemptId), 10_000);

  const refund = { id: newId('rf'), paymentId: (await provider.find({ ...payment, reference })).paymentId, ...money };
  await provider.refund(refund);
  await vi.waitFor(
    async () => expect(await provider.findRefund(refund)).toMatchObject({ status: 'succeeded' }),
    10_000,
  );
});
