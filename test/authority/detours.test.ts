// Ways round a ceiling or an approver that take more than one call.
import { describe, expect, it } from 'vitest';
import { PASSED_3DS } from '../support/agent.ts';
import { approvalMail, decideAsOperator, decideByMail, pendingApproval } from '../support/approvals.ts';
import { openPage, postForm } from '../support/buyer.ts';
import { GUEST, openHotels, ROOM, SEATTLE } from '../support/hotels.ts';
import { expectSales } from '../support/ledger.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';
import { pay } from '../support/trips.ts';

const tillgate = useDedicatedTillgate();

const TRAVELLER = GUEST.contact.email;
const APPROVER = 'approver@example.com';
const ELSEWHERE = { contact: { email: 'elsewhere@example.com' } };
const EBOOK = { items: { ebook: 1 }, buyer: { first_name: 'Test', last_name: 'Traveller', email: TRAVELLER } };
const REDIRECTED = { buyer: { ...EBOOK.buyer, ...ELSEWHERE.contact } };

/** A hotel at $110 a night with tax. */
const openHotel = (key) => openHotels(tillgate, [{ ...SEATTLE, rooms: [{ ...ROOM, stock: 5 }] }], { key });
const groundsOf = ({ body }) =>
  (body.reasons ?? (body.pending ?? body).approvals?.at(-1).reasons ?? []).map(({ code }) => code);

async function rename({ agent }, order_id, last_name) {
  const names = [{ passenger_id: 'p1', first_name: 'Test', last_name }];
  const { quote_id } = await agent.use('quote_change', { order_id, names });
  return agent.attempt('confirm_change', { quote_id });
}

describe('what was approved', () => {
  it.each([
    ['email', ELSEWHERE, 'pending_approval'],
    ['spelling of the same email', { contact: { email: TRAVELLER.toUpperCase(), phone: '4155550100' } }, 'completed'],
  ])('is asked again only if it would go elsewhere: another %s', async (_what, change, status) => {
    const shop = await openHotel({ policy: { approval_above: 1 } });
    const { checkout_session_id } = (await pay(shop.agent, await shop.open(0, 1))).body;
    await decideAsOperator(shop);
    const changed = await shop.agent.use('update_booking_checkout', { checkout_session_id, ...change });
    expect((await pay(shop.agent, changed)).body.status).toBe(status);
  });

  it('is not invoiced to another company, while a parcel may gain an email', async () => {
    const shop = await tillgate.openShop({ key: { policy: { approval_above: 1 } } });
    const approvedWith = async (buyer) => {
      const { id } = await shop.agent.buy();
      await decideAsOperator(shop);
      return (await shop.agent.complete(id, { buyer })).body.status;
    };
    expect(await approvedWith({ ...EBOOK.buyer, company: { name: 'Other Company' } })).toBe('pending_approval');
    expect(await approvedWith(EBOOK.buyer)).toBe('completed');
  });

  it('is not handed to another guest by a free change', async () => {
    const shop = await openHotel({ policy: { approval_above: 1 } });
    const checkout = (await pay(shop.agent, await shop.open(0, 1))).body;
    await decideAsOperator(shop);
    const { order } = (await pay(shop.agent, checkout)).body;
    expect(groundsOf(await rename(shop, order.order_id, 'Stranger'))).toEqual(['per_order_max_exceeded']);
  });
});

describe('a payment that waits for 3-D Secure', () => {
  const token = 'spt_3ds';
  const resume = (shop, id, more) => shop.agent.complete(id, { token, authentication_result: PASSED_3DS, ...more });

  it('goes on within its budget, but not under a policy that has since denied it', async () => {
    const shop = await tillgate.openShop({ tax: {}, key: { policy: { per_day_max: 16_00 } } });
    const [one, other] = [await shop.agent.buy(EBOOK, { token }), await shop.agent.buy(EBOOK, { token })];
    expect((await resume(shop, one.id)).body.status).toBe('completed');
    await shop.admin('POST', '/policies/freeze/versions', { applies_to: { everyone: true }, per_order_max: 0 });
    expect((await resume(shop, other.id)).status).toBe(403);
    expect(
      shop
        .intents()
        .map(({ status }) => status)
        .sort(),
    ).toEqual(['canceled', 'succeeded']);
  });

  it('does not take what was approved to another email', async () => {
    const shop = await tillgate.openShop({ key: { policy: { approval_above: 1 } } });
    const { id } = await shop.agent.buy(EBOOK);
    await decideAsOperator(shop);
    await shop.agent.complete(id, { token });
    expect((await resume(shop, id, REDIRECTED)).body.status).toBe('pending_approval');
    expect(shop.charges()).toEqual([]);
  });
});

describe('the approver', () => {
  it('is not swapped for a milder one by being named as the buyer or as a guest', async () => {
    const shop = await openHotel({ traveller: TRAVELLER, policy: { approval_above: 1, approver: APPROVER } });
    await shop.admin('PUT', `/travellers/${TRAVELLER}`, { ...GUEST.passengers[0], manager: 'mild@example.com' });
    await shop.admin('PUT', `/travellers/${APPROVER}`, { last_name: 'Approver', manager: 'above@example.com' });
    const asked = async (details) => {
      await pay(shop.agent, await shop.open(0, 1, { adults: 2 }, details));
      return (await pendingApproval(shop)).approver;
    };
    expect(await asked({ contact: { email: APPROVER } })).toBe(APPROVER);
    expect(await asked({ passengers: [...GUEST.passengers, { last_name: 'Approver' }] })).toBe('above@example.com');
  });

  it('is asked ahead of time about a budget that is spent', async () => {
    const shop = await openHotel({ policy: { rules: [{ id: 'daily', effect: 'approval', per_day_max: 150_00 }] } });
    await shop.book(0, 1);
    const { quote_id } = await shop.open(5, 6);
    expect(groundsOf(await shop.agent.attempt('request_approval', { quote_id }))).toEqual(['per_day_max_exceeded']);
  });

  it('can answer while another has yet to, and the checkout is not ready', async () => {
    const policy = { approval_above: 1, price_tolerance: { percent: 50 } };
    const shop = await openHotel({ policy });
    await shop.admin('POST', '/policies/all/versions', {
      ...policy,
      applies_to: { everyone: true },
      approver: APPROVER,
    });
    const checkout = (await pay(shop.agent, await shop.open(0, 1))).body;
    await shop.setNights(0, 0, { rate: 101_00 });
    expect((await pay(shop.agent, checkout)).body.status).toBe('not_ready_for_payment');
    expect((await decideAsOperator(shop)).status).toBe('approved');
  });
});

describe("a trip's ceiling", () => {
  it('counts a stay that is bought night by night, under any email', async () => {
    const shop = await openHotel({ policy: { per_trip_max: 400_00 } });
    for (const night of [0, 1, 2])
      await shop.book(night, night + 1, {}, { contact: { email: `${night}@example.com` } });
    expect(groundsOf(await pay(shop.agent, await shop.open(3, 4)))).toEqual(['per_trip_max_exceeded']);
    await shop.book(6, 7);
    await expectSales(shop, 4);
  });
});

describe("a traveller's own policy", () => {
  it.each([
    [{ nightly_max: 90_00 }, ['nightly_max_exceeded']],
    [{ per_order_max: 100_00 }, ['per_order_max_exceeded']],
    [{ per_order_max: 110_00, per_day_max: 110_00 }, []],
  ])('of %j judges a booking that is put into their name', async (limits, grounds) => {
    const shop = await openHotel();
    await shop.admin('PUT', `/travellers/${TRAVELLER}`, { ...GUEST.passengers[0], groups: ['staff'] });
    await shop.admin('POST', '/policies/staff/versions', { applies_to: { groups: ['staff'] }, ...limits });
    const { order_id } = await shop.book(0, 1, {}, { passengers: [{ first_name: 'Test', last_name: 'Travellr' }] });
    expect(groundsOf(await rename(shop, order_id, 'Traveller'))).toEqual(grounds);
  });
});

describe('a budget', () => {
  it("is not spent today by what another time zone's policy counted yesterday", async () => {
    const shop = await tillgate.openShop({ tax: {}, key: { policy: { per_day_max: 8_00, time_zone: 'Etc/GMT+12' } } });
    const ahead = { applies_to: { everyone: true }, per_day_max: 100_00, time_zone: 'Etc/GMT-12' };
    await shop.admin('POST', '/policies/ahead/versions', ahead);
    await shop.agent.buy(EBOOK);
    await tillgate.advance(86_400);
    await shop.agent.buy(EBOOK);
    await expectSales(shop, 2);
  });
});

describe('a duplicate', () => {
  it("under another email is put to the credential's person, whatever email the agent gave", async () => {
    const shop = await openHotel({ traveller: TRAVELLER });
    await shop.book(0, 2, {}, ELSEWHERE);
    const second = await shop.open(1, 3, {}, { contact: { email: 'third@example.com' } });
    expect(groundsOf(await pay(shop.agent, second))).toEqual(['duplicate_booking']);
    expect((await approvalMail(shop, await pendingApproval(shop))).to).toBe(TRAVELLER);
  });

  it("of someone in the directory is found under any key, and its trace does not name the other's buyer", async () => {
    const shop = await openHotel();
    await shop.admin('PUT', `/travellers/${APPROVER}`, GUEST.passengers[0]);
    await shop.book(0, 2, {}, ELSEWHERE);
    shop.agent = await shop.newAgent();
    const checkout = (await pay(shop.agent, await shop.open(1, 3))).body;
    await decideByMail(shop);
    const { order } = (await pay(shop.agent, checkout)).body;
    const url = Object.values(order).find((value) => /^http.*\/orders\//.test(value));
    const cookie = (await postForm(url, { email: TRAVELLER })).cookies[0].split(';')[0];
    const { text } = await openPage(`${url}/trace`, { cookie });
    expect(text).toContain(`"by": "the other booking's buyer"`);
    expect(text).not.toContain(ELSEWHERE.contact.email);
  });
});
