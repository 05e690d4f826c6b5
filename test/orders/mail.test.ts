import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readConfig } from '../../src/platform/config.ts';
import { refusedForGood } from '../../src/platform/mail/transports.ts';
import { send } from '../support/http.ts';
import { ADMIN_KEY } from '../support/installation.ts';
import { admin } from '../support/shop.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const SELLER = {
  legal_name: 'Test Shop, Inc.',
  address: { line_one: '2 Pine St', city: 'Portland', state: 'OR', postal_code: '97204' },
  email: 'help@shop.example',
};

const settled = ({ server }, shop) =>
  waitUntil(async () => expect(await server.services.prisma.job.count({ where: { shopId: shop.id } })).toBe(0));

describe('in the sandbox', () => {
  const tillgate = useDedicatedTillgate();
  const mailsTo = async (address) =>
    (await admin(tillgate.server, 'GET', '/sandbox/inbox')).body.data.filter(({ to }) => to === address);
  const page = (authorization) => send('GET', `${tillgate.server.url}/sandbox/inbox`, { headers: { authorization } });
  const basic = (password) => `Basic ${btoa(`anyone:${password}`)}`;

  test('the buyer gets one confirmation and one mail for each refund, in the name of the shop', async () => {
    const shop = await tillgate.openShop({ seller: SELLER, discounts: [{ code: 'TWO', amount: 200 }] });
    const buyer = { email: 'buyer@home.example' };
    const { order } = await shop.agent.buy({ items: { mug: 2 }, discounts: { codes: ['TWO'] }, buyer });
    await shop.admin('POST', `/orders/${order.id}/fulfillments`, { status: 'shipped' });
    const refund = await shop.admin('POST', `/orders/${order.id}/refunds`, {
      line_items: [{ id: 'mug', quantity: 2 }],
    });
    await settled(tillgate, shop);

    const mails = await mailsTo(buyer.email);
    expect(mails).toMatchObject([
      { subject: 'Test Shop has refunded $19.49', message_id: `<${refund.body.id}@sandbox.example>` },
      { subject: 'Your order from Test Shop is confirmed', message_id: `<${order.id}@sandbox.example>` },
    ]);
    expect(mails[0].text).toContain('2 × Mug: $19.49');
    expect(mails[1].text).toMatch(/2 × Mug: \$20.00.*Discount: −\$2.00.*Shipping: \$5.00.*Total: \$24.49/s);
    for (const mail of mails) {
      expect(mail).toMatchObject({ from: { name: 'Test Shop' }, reply_to: SELLER.email });
      for (const part of [mail.text, mail.html]) {
        for (const words of [order.permalink_url, 'Sold by Test Shop, Inc.', '$24.49']) expect(part).toContain(words);
      }
    }
  });

  test('a confirmation shows label prices where they include tax, and a refund of nothing sends no mail', async () => {
    const tax = { prices_include_tax: true, rates: [{ country: 'US', percent: 25 }] };
    const shop = await tillgate.openShop({ tax, products: 'id,title,price\nmug,Mug,10\ngift,Gift,0\n' });
    const { order } = await shop.agent.buy({ items: { mug: 1, gift: 1 }, buyer: { email: 'label@home.example' } });
    const refund = await shop.admin('POST', `/orders/${order.id}/refunds`, {
      line_items: [{ id: 'gift', quantity: 1 }],
    });
    expect(refund.body).toMatchObject({ amount: 0, status: 'succeeded' });
    await settled(tillgate, shop);
    expect(await mailsTo('label@home.example')).toMatchObject([
      { text: expect.stringMatching(/Mug: \$10.00.*Total: \$15.00\nTax \(25%\), included: \$2.00/s) },
    ]);
  });

  test('a mail that SES rejects is given up', async () => {
    const shop = await tillgate.openShop();
    const { order } = await shop.agent.buy({ buyer: { email: 'buyer@home.invalid' } });
    await settled(tillgate, shop);
    expect(await mailsTo('buyer@home.invalid')).toEqual([]);
    expect(tillgate.server.logs.findLast((line) => line.includes(order.id))).toContain('will not be tried again');
  });

  test("a merchant's text stays text in the headers, the mail and the inbox", async () => {
    const name = '"Evil" <x@y.example>\r\nBcc: z@y.example';
    const shop = await tillgate.openShop({ name, products: 'id,title,price\nmug,<script>1</script>,10.00\n' });
    await shop.agent.buy({ buyer: { email: 'wary@home.example' } });
    await settled(tillgate, shop);

    const [mail] = await mailsTo('wary@home.example');
    expect(mail.from).toEqual({ name: name.replace('\r\n', ' '), address: 'orders@sandbox.example' });
    expect(mail.html).not.toMatch(/<script|<x@/);
    const { text, headers } = await page(basic(ADMIN_KEY));
    expect(text).toContain('wary@home.example');
    expect(text).not.toMatch(/<script|<x@|allow-scripts|allow-same-origin/);
    expect(headers['content-security-policy']).toContain("default-src 'none'");
  });

  test('the inbox asks a browser for the admin key, and that password opens nothing else', async () => {
    for (const authorization of [undefined, basic('wrong'), 'Basic !']) {
      const { status, headers } = await page(authorization);
      expect([status, headers['www-authenticate']]).toEqual([401, expect.stringMatching(/^Basic /)]);
    }
    expect((await page(`Bearer ${ADMIN_KEY}`)).status).toBe(200);
    const api = await admin(tillgate.server, 'GET', '/sandbox/inbox', undefined, { authorization: basic(ADMIN_KEY) });
    expect(api.status).toBe(401);
  });
});

describe('through SMTP', () => {
  const no = (responseCode, message = 'No') => Object.assign(new Error(message), { responseCode });
  const smtp = { recipients: [], mails: [], refusals: {} };
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    onAuth: ({ password }, _session, done) =>
      done(password === 'p@ss' ? smtp.refusals.auth?.shift() : no(535), { user: 1 }),
    onRcptTo({ address }, _session, done) {
      smtp.recipients.push(address);
      done(address.startsWith('gone') ? no(550, `${address} is unknown`) : smtp.refusals.recipient?.shift());
    },
    async onData(stream, _session, done) {
      smtp.mails.push(await PostalMime.parse(await buffer(stream)));
      done(smtp.refusals.data?.shift());
    },
  });
  const env = { TILLGATE_MAIL_FROM: 'orders@shop.example' };
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    env.TILLGATE_MAIL_URL = `smtp://shop:p%40ss@127.0.0.1:${server.server.address().port}`;
  });
  afterAll(() => server.close());
  const tillgate = useDedicatedTillgate(env);

  test('a bad login and a passing refusal are tried again, under one Message-ID', async () => {
    smtp.refusals = { auth: [no(535)], data: [no(451)] };
    const shop = await tillgate.openShop();
    const { order } = await shop.agent.buy({ buyer: { email: 'buyer@home.example' } });
    await settled(tillgate, shop);
    const mail = {
      messageId: `<${order.id}@shop.example>`,
      from: { name: 'Test Shop', address: 'orders@shop.example' },
    };
    expect(smtp.mails.splice(0)).toMatchObject([mail, mail]);
  });

  test.each([
    ['recipient', 554, '5.7.1 Relay access denied'],
    ['data', 554, 'Message rejected: Email address is not verified.'],
  ])('a mail is kept when its %s gets %i %s, which is no fault of the mail', async (stage, code, message) => {
    smtp.refusals = { [stage]: [no(code, message)] };
    const shop = await tillgate.openShop();
    await shop.agent.buy({ buyer: { email: 'buyer@home.example' } });
    await settled(tillgate, shop);
    expect(smtp.mails.splice(0)).toHaveLength(stage === 'data' ? 2 : 1);
  });

  test('an unknown mailbox is tried once, and is not named in the log', async () => {
    const shop = await tillgate.openShop();
    await shop.agent.buy({ buyer: { email: 'gone@home.example' } });
    await settled(tillgate, shop);
    expect(smtp.recipients.filter((address) => address.startsWith('gone'))).toHaveLength(1);
    expect(tillgate.server.logs.join()).not.toContain('gone@home.example');
  });

  test('a mail that cannot be sent in three days is given up', async () => {
    smtp.refusals = { data: Array.from({ length: 100 }, () => no(451)) };
    const shop = await tillgate.openShop();
    const { order } = await shop.agent.buy({ buyer: { email: 'full@home.example' } });
    await tillgate.advance(3 * 86_400);
    await settled(tillgate, shop);
    expect(tillgate.server.logs.findLast((line) => line.includes(order.id))).toContain('will not be tried again');
  });
});

test('a mail from a sender that SES has yet to verify is kept', () => {
  const rejection = (message) => Object.assign(new Error(message), { name: 'MessageRejected' });
  expect(['Email address is not verified.', 'Bad content.'].map(rejection).map(refusedForGood)).toEqual([false, true]);
});

test.each([
  ['530 Authentication required', false],
  ['550 5.1.8 Sender address rejected', false],
  ['550-5.4.5 Daily sending limit exceeded', false],
  ['550 5.1.1 <room530@home.example> is unknown', true],
])('whether SMTP\'s "%s" is final: %s', (reply, final) => {
  const error = Object.assign(new Error(reply), { command: 'RCPT TO', responseCode: Number.parseInt(reply, 10) });
  expect(refusedForGood(error)).toBe(final);
});

test('a bad mail setting is named at start', () => {
  expect(() => readConfig({ TILLGATE_MAIL_URL: 'ses://eu-west-1' })).toThrow('TILLGATE_MAIL_FROM is required');
  for (const url of ['https://mail.example', 'ses://', 'mail.example']) {
    const env = { TILLGATE_MAIL_URL: url, TILLGATE_MAIL_FROM: 'orders@shop.example' };
    expect(() => readConfig(env)).toThrow('TILLGATE_MAIL_URL must be a URL such as smtp://');
  }
});
