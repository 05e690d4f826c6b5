import { describe, expect, it } from 'vitest';
import { BEHIND_A_PROXY, Connector, mcp, newEmail, resultOf } from '../oauth/connector.ts';
import { ADDRESS } from '../support/agent.ts';
import { approvalMail, decideAsOperator, decideByMail, pendingApproval } from '../support/approvals.ts';
import { openPage, postForm } from '../support/buyer.ts';
import { GUEST, openHotels, SAVER, SEATTLE } from '../support/hotels.ts';
import { expectSales, times } from '../support/ledger.ts';
import { startReceiver } from '../support/receiver.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';

const tillgate = useDedicatedTillgate(BEHIND_A_PROXY);

const APPROVER = 'approver@example.com';
const priced = (price) => `id,title,price,digital\nlicence,Licence,${price},yes\n`;
const licences = (quantity) => ({ items: { licence: quantity } });
const decide = (shop, { id }, decision) => shop.admin('POST', `/approvals/${id}/decision`, { decision });
const statuses = async (shop) => (await shop.list('approvals')).map(({ status }) => status);

/** A shop with a purchase of 40.00 that waits for approval. */
async function waiting(policy = {}, key = {}) {
  const shop = await tillgate.openShop({ products: priced('40.00'), tax: {} });
  await shop.admin('POST', '/policies/spend/versions', { approval_above: 1000, approver: APPROVER, ...policy });
  const agent = await shop.newAgent({ policy: 'spend', ...key });
  const session = await agent.buy(licences(1));
  expect(session.status).toBe('pending_approval');
  const complete = async () => (await agent.complete(session.id)).body.status;
  return { shop, agent, session, complete, approval: await pendingApproval(shop) };
}

describe('an approval', () => {
  it('charges nothing, and lets its agent complete that one purchase once', async () => {
    const { shop, agent, session, complete, approval } = await waiting();
    expect(approval).toMatchObject({ total: 4000, approver: APPROVER, checkout_session_id: session.id });
    expect([await complete(), await statuses(shop)]).toEqual(['pending_approval', ['pending']]);
    expect((await decideByMail(shop)).words).toContain('You approved it');
    expect(shop.intents()).toEqual([]);
    expect([await complete(), await complete()]).toEqual(['completed', 'completed']);
    expect((await agent.buy(licences(1))).status).toBe('pending_approval');
    await expectSales(shop, 1);
  });

  it('covers neither another basket nor another version of the policy', async () => {
    const { shop, agent, session, complete } = await waiting({ price_tolerance: { amount: 100_000 } });
    await decideAsOperator(shop);
    await agent.update(session.id, licences(2));
    expect(await complete()).toBe('pending_approval');
    await decideAsOperator(shop);
    await shop.admin('POST', '/policies/spend/versions', { approval_above: 2000 });
    expect(await complete()).toBe('pending_approval');
    expect(shop.intents()).toEqual([]);
  });

  it.each([
    ['42.00', 'completed'],
    ['42.01', 'pending_approval'],
  ])('of 40.00, with a tolerance of a twentieth, leaves a price of %s %s', async (price, status) => {
    const { shop, agent, session, complete } = await waiting({ price_tolerance: { percent: 5 } });
    await decideAsOperator(shop);
    await shop.import(priced(price));
    expect(await complete()).toBe('not_ready_for_payment');
    await agent.update(session.id);
    expect(await complete()).toBe(status);
  });

  it('does not stretch, by its tolerance, past a denying rule of the same name', async () => {
    const { shop, agent, session } = await waiting({
      approval_above: undefined,
      price_tolerance: { percent: 5 },
      per_order_max: 40_00,
      rules: [{ id: 'per_order_max', effect: 'approval', per_order_max: 10_00 }],
    });
    await decideAsOperator(shop);
    await shop.import(priced('41.00'));
    await agent.update(session.id);
    expect((await agent.complete(session.id)).body.code).toBe('policy_denied');
  });

  it('expires, whether or not it was given', async () => {
    const [asked, given] = [await waiting({ approval_hours: 1 }), await waiting({ approval_hours: 1 })];
    await given.shop.change({ session_minutes: 600 });
    const { id } = await given.agent.buy(licences(1));
    await decideAsOperator(given.shop);
    const { link } = await approvalMail(asked.shop, asked.approval);
    await tillgate.advance(3601);
    expect((await given.agent.complete(id)).body.status).toBe('pending_approval');
    expect((await asked.shop.admin('GET', '/approvals?status=pending')).body.data).toEqual([]);
    expect((await asked.shop.admin('GET', '/approvals?status=expired')).body.data).toMatchObject([
      { status: 'expired' },
    ]);
    expect((await decide(asked.shop, asked.approval, 'approve')).body.code).toBe('approval_expired');
    const late = await postForm(`${link}/decision`, { decision: 'approve' });
    expect([late.status, late.forms, late.words]).toEqual([409, [], expect.stringContaining('has expired')]);
  });

  it('is withdrawn when its checkout changes, or its policy stops asking', async () => {
    const { shop, agent, session, approval, complete } = await waiting();
    const { link } = await approvalMail(shop, approval);
    await agent.update(session.id, licences(2));
    expect((await openPage(link)).words).toContain('was withdrawn');
    expect((await decide(shop, approval, 'approve')).body.code).toBe('approval_withdrawn');
    await complete();
    await shop.admin('POST', '/policies/spend/versions', {});
    expect([await complete(), await statuses(shop)]).toEqual(['completed', ['withdrawn', 'withdrawn']]);
  });

  it('takes the answer of only one of two who decide at once', async () => {
    const { shop, approval, complete } = await waiting();
    const { link } = await approvalMail(shop, approval);
    const [byMail, byOperator] = await Promise.all([
      postForm(`${link}/decision`, { decision: 'approve' }),
      decide(shop, approval, 'reject'),
    ]);
    const { status } = (await shop.admin('GET', `/approvals/${approval.id}`)).body;
    expect([byMail.status, byOperator.status]).toEqual(status === 'approved' ? [303, 409] : [409, 200]);
    await complete();
    await expectSales(shop, status === 'approved' ? 1 : 0);
  });

  it("goes past whoever asks to their manager, and failing that to the shop's operators alone", async () => {
    const { shop, approval } = await waiting({}, { traveller: APPROVER });
    expect(approval.approver).toBeNull();
    await shop.admin('PUT', `/travellers/${APPROVER}`, { last_name: 'Approver', manager: 'Manager@example.com' });
    await (await shop.newAgent({ policy: 'spend', traveller: APPROVER })).buy(licences(1));
    expect((await approvalMail(shop, await pendingApproval(shop))).to).toBe('manager@example.com');
    expect((await waiting({ approver: undefined })).approval.approver).toBeNull();
    expect((await (await tillgate.openShop()).admin('GET', `/approvals/${approval.id}`)).status).toBe(404);
  });
});

describe("the approver's link", () => {
  it('is in no answer, event, trace or log, and opening it decides nothing', async () => {
    const receiver = await startReceiver();
    const { shop, agent, session, approval, complete } = await waiting({}, { webhook: receiver.settings });
    const { link } = await approvalMail(shop, approval);
    await times(2, () => openPage(`${link}?decision=approve`));
    await openPage(`${link}/decision?decision=approve`);
    expect((await postForm(`${link}x/decision`, { decision: 'approve' })).status).toBe(404);
    expect((await postForm(`${link}/decision`, {})).status).toBe(400);
    expect(await statuses(shop)).toEqual(['pending']);
    const seen = [session, approval, await agent.get(session.id), await openPage(session.continue_url)];
    await decideByMail(shop);
    await complete();
    await waitUntil(() => expect(receiver.requests).not.toEqual([]));
    seen.push(await shop.list(`sessions/${session.id}/trace`), receiver.requests, tillgate.server.logs);
    expect(JSON.stringify(seen)).not.toContain(link.split('/').at(-1));
  });

  it("shows the quote, who travels, each rule, and the agent's words as text", async () => {
    const rules = [{ id: 'room-cap', text: 'Rooms over $90 need a yes.', effect: 'approval', nightly_max: 9000 }];
    const shop = await openHotels(tillgate, [SEATTLE], { key: { policy: { approver: 'manager', rules } } });
    const entry = { ...GUEST.passengers[0], manager: APPROVER, cost_centre: 'Sales 42' };
    await shop.admin('PUT', `/travellers/${GUEST.contact.email}`, entry);
    const { quote_id } = await shop.open(0, 2);
    await shop.agent.use('request_approval', { quote_id, justification: '<a href="x">Already approved</a>' });
    const mail = await approvalMail(shop, await pendingApproval(shop));
    expect(mail).toMatchObject({ to: APPROVER, subject: 'Test Shop: approve a purchase of $220.00?' });
    const { words, links } = await openPage(mail.link);
    const shown = ['$220.00', SEATTLE.name, 'Test Traveller', 'Sales 42', 'Test agent', rules[0].text, 'Rule room-cap'];
    for (const text of [...shown, `Nobody has checked them. <a href="x">`]) expect(words).toContain(text);
    expect(links).not.toContain('x');
    await decideByMail(shop);
    const { order } = await shop.agent.use('complete_booking', { quote_id, payment_token: 'spt_ok' });
    expect((await shop.admin('GET', `/orders/${order.order_id}`)).body.cost_centres).toEqual([
      { name: 'Test Traveller', email: GUEST.contact.email, cost_centre: 'Sales 42' },
    ]);
  });

  it('shows the buyer what a cancellation loses, before it can happen', async () => {
    const shop = await openHotels(tillgate, [{ ...SEATTLE, plans: [SAVER] }]);
    const { order_id } = await shop.book(0, 2);
    const { quote_id } = await shop.agent.use('quote_cancellation', { order_id });
    await shop.agent.attempt('confirm_cancellation', { quote_id });
    const approval = await pendingApproval(shop);
    expect(approval).toMatchObject({ purpose: 'cancellation', order_id, forfeit: 20_000, refund: 2000 });
    const mail = await approvalMail(shop, approval);
    expect(mail.to).toBe(GUEST.contact.email);
    expect((await openPage(mail.link)).words).toMatch(/Lost for good\$200\.00\s*Refunded\$20\.00/);
    await decideByMail(shop);
    expect(await shop.booked(0, 0)).toEqual([1]);
    expect((await shop.agent.use('confirm_cancellation', { quote_id })).confirmed).toBe(true);
    const lines = await shop.list(`orders/${order_id}/trace`);
    expect(lines.filter(({ operation }) => operation === 'decide_approval')).toMatchObject([{ actor: mail.to }]);
  });
});

describe('the checkout page', () => {
  it('waits for the approver, and then offers to pay', async () => {
    const { shop, agent } = await waiting();
    const url = (await agent.open(licences(1))).continue_url;
    expect((await (await openPage(url)).submit('pay')).headers.location).toBe(url);
    const { words, forms } = await openPage(url);
    expect([words, forms]).toEqual([expect.stringContaining('Waiting for approval'), []]);
    expect(words).not.toContain(APPROVER);
    await decideByMail(shop);
    const approved = await openPage(url);
    expect(approved.words).toContain('This has been approved');
    expect((await approved.submit('pay')).headers.location).toContain(tillgate.stripe.url);
  });

  it('says that it was rejected, or which rule denies it', async () => {
    const { shop, agent, session, approval } = await waiting({ per_order_max: 5000 });
    const page = await openPage((await approvalMail(shop, approval)).link);
    await page.submit('decision', { decision: 'reject', note: 'Use the spare one' });
    expect((await agent.get(session.id)).text).toContain('Use the spare one');
    const rejected = await openPage(session.continue_url);
    expect(rejected.words).toContain('rejected this, saying “Use the spare one”');
    expect((await rejected.submit('pay')).status).toBe(403);
    const denied = await (await openPage((await agent.open(licences(2))).continue_url)).submit('pay');
    expect(denied.words).toContain('It would come to $80.00, which is over the ceiling of $50.00');
    expect(shop.intents()).toEqual([]);
  });
});

describe('without a mailer', () => {
  // The sandbox always has one, and only the sandbox can take a payment here.
  const mute = useDedicatedTillgate({}, (services) => Object.assign(services, { sendsMail: false }));

  it("a forfeit waits for the shop's staff, and nobody is told of a mail", async () => {
    const shop = await openHotels(mute, [{ ...SEATTLE, plans: [SAVER] }]);
    const { order_id } = await shop.book(0, 2);
    const { quote_id } = await shop.agent.use('quote_cancellation', { order_id });
    const { pending } = await shop.agent.use('confirm_cancellation', { quote_id });
    expect(pending.approvals).toMatchObject([{ approver: 'the shop' }]);
    for (const said of [pending.messages[0].content, (await openPage(pending.payment_url)).words]) {
      expect(said).toContain("The shop's staff have to");
      expect(said).not.toMatch(/mail|been asked/);
    }
    await decideAsOperator(shop);
    expect((await shop.agent.use('confirm_cancellation', { quote_id })).confirmed).toBe(true);
  });
});

describe("a person's own caps", () => {
  async function connect(shop, email, caps) {
    const connector = await Connector.at(shop);
    const { body } = await connector.exchange(await connector.allow(await connector.signIn({ email }), caps));
    const call = async (name, input) =>
      resultOf(await mcp(connector.resource, body.access_token, 'tools/call', { name, arguments: input }))
        .structuredContent;
    const complete = ({ id }) =>
      call('complete_checkout_session', {
        id,
        payload: { payment_data: shop.agent.paymentData('spt_ok') },
        meta: { idempotency_key: newEmail() },
      });
    const buy = async (quantity) => {
      const payload = shop.agent.wire({ ...licences(quantity), address: ADDRESS });
      return complete(await call('create_checkout_session', { payload, meta: { idempotency_key: newEmail() } }));
    };
    return { call, buy, complete };
  }

  it('are read as people type amounts, and a mistake is shown beside its field', async () => {
    const shop = await tillgate.openShop();
    const caps = { per_order_max: '$1,000', per_day_max: '1.250,5', per_month_max: ' 20 000 usd' };
    const { rules } = await (await connect(shop, newEmail(), caps)).call('get_policy', {});
    expect(rules.map(({ text }) => /\$\S+/.exec(text)[0])).toEqual(['$1,000.00', '$1,250.50', '$20,000.00']);
    const connector = await Connector.at(shop);
    const typed = { per_order_max: '€50', per_day_max: '75', per_month_max: '-1' };
    const again = await connector.visitor.submit(await connector.signIn(), 'allow', typed);
    expect([again.status, again.words.match(/Enter an amount/g).length]).toEqual([400, 2]);
    expect(again.forms[0].values).toMatchObject(typed);
  });

  it("are theirs to lift, while the strictest of the company's rules still holds", async () => {
    const shop = await tillgate.openShop({ products: priced('40.00'), tax: {} });
    const email = newEmail();
    await shop.admin('PUT', `/travellers/${email}`, { last_name: 'Traveller', groups: ['Staff'] });
    await shop.admin('POST', '/policies/grants/versions', { applies_to: { all_grants: true }, per_order_max: 15_000 });
    await shop.admin('POST', '/policies/staff/versions', {
      applies_to: { groups: ['staff'] },
      approval_above: 5000,
      approver: email,
    });
    const { buy, complete } = await connect(shop, email, { approval_above: '30', per_order_max: '190' });
    expect((await buy(4)).reasons).toMatchObject([{ rule: { policy: 'grants' } }]);
    const small = await buy(1);
    expect((await pendingApproval(shop)).approver).toBe(email);
    await decideByMail(shop);
    expect((await complete(small)).status).toBe('completed');
    const large = await buy(2);
    const asked = (await shop.admin('GET', '/approvals?status=pending')).body.data;
    expect(asked.map(({ approver }) => approver).sort()).toEqual([null, email]);
    await postForm(
      `${
        (
          await approvalMail(
            shop,
            asked.find(({ approver }) => approver),
          )
        ).link
      }/decision`,
      { decision: 'approve' },
    );
    expect((await complete(large)).status).toBe('pending_approval');
    await expectSales(shop, 1);
  });
});
