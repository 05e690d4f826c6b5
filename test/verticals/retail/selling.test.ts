import { describe, expect, test } from 'vitest';
import { ADDRESS, codesOf, totalOf } from '../../support/agent.ts';
import { MUG_TOTAL, PRODUCTS } from '../../support/shop.ts';
import { useDedicatedTillgate } from '../../support/tillgate.ts';
import { lines } from './import/product-file.ts';

const tillgate = useDedicatedTillgate();

const at = (place) => ({ address: { ...ADDRESS, ...place } });
const using = (...codes) => ({ discounts: { codes } });
const rejections = (session) => session.discounts.rejected.map(({ reason }) => reason.replace('discount_code_', ''));
const ANYWHERE = [{ id: 'post', title: 'Post', amount: 500 }];
const ALBANY = { state: 'NY', postal_code: '12207' };
const LONDON = { state: 'London', country: 'United Kingdom', postal_code: 'SW1A 1AA' };

describe('stock', () => {
  test('is taken at completion, so an open session hoards nothing', async () => {
    const shop = await tillgate.openShop();
    const browsing = await shop.agent.open({ items: { lamp: 3 } });
    expect(await shop.agent.buy({ items: { lamp: 2 } })).toMatchObject({ status: 'completed' });
    const { body } = await shop.agent.complete(browsing.id);
    expect(body).toMatchObject({
      status: 'not_ready_for_payment',
      messages: [{ code: 'out_of_stock', param: '$.line_items[0]', content: 'Only 1 left of Lamp.' }],
    });
    expect([await shop.stock('lamp'), shop.charges().length]).toEqual([1, 1]);

    await shop.admin('PATCH', '/products/lamp', { on_hand: 5 });
    expect((await shop.agent.complete(browsing.id)).body.status).toBe('completed');
    expect(await shop.stock('lamp')).toBe(0);
  });

  test('is shared by variants that draw on their product', async () => {
    const shop = await tillgate.openShop({
      products: lines(
        'ID,Type,SKU,Name,Published,In stock?,Stock,Regular price,Parent,Attribute 1 name,Attribute 1 value(s)',
        '1,variable,tee,Tee,1,1,3,,,Size,"S, M"',
        '2,variation,tee-s,Tee - S,1,1,parent,10,tee,Size,S',
        '3,variation,tee-m,Tee - M,1,1,parent,12,tee,Size,M',
      ),
    });
    expect(codesOf(await shop.agent.open({ items: { 'tee-s': 2, 'tee-m': 2 } }))).toContain('out_of_stock');
    const bought = await shop.agent.buy({ items: { 'tee-s': 1, 'tee-m': 1 } });
    expect(bought.line_items).toMatchObject([
      { unit_amount: 1000, variant_options: [{ name: 'Size', value: 'S' }] },
      { unit_amount: 1200 },
    ]);
    expect([await shop.stock('tee-s'), await shop.stock('tee-m')]).toEqual([1, 1]);
  });

  test('of a withdrawn product cannot be bought, even from a session opened before', async () => {
    const shop = await tillgate.openShop();
    const { id } = await shop.agent.open();
    await shop.admin('PATCH', '/products/mug', { active: false });
    expect(codesOf((await shop.agent.complete(id)).body)).toEqual(['out_of_stock']);
    expect(codesOf(await shop.agent.open())).toEqual(['out_of_stock']);
    expect(shop.intents()).toEqual([]);
  });
});

describe('shipping', () => {
  const shipping = [
    { id: 'ground', title: 'Ground', amount: 700, countries: ['US', 'Canada'] },
    { id: 'local', title: 'Local', amount: 200, countries: ['US'], states: ['California'] },
  ];

  test.each([
    [{}, ['ground', 'local'], 200, []],
    [ALBANY, ['ground'], 700, []],
    [{ country: 'CA', state: 'ON' }, ['ground'], 700, []],
    [LONDON, [], undefined, ['region_restricted']],
  ])('to %o offers %o, with the cheapest selected', async (place, offered, amount, codes) => {
    const session = await (await tillgate.openShop({ shipping })).agent.open(at(place));
    expect(session.fulfillment_options.map(({ id }) => id)).toEqual(offered);
    expect([totalOf(session, 'fulfillment'), codesOf(session)]).toEqual([amount, codes]);
  });

  test.each(['teleport', 'local', 'digital'])('by %s is refused by name where it was not offered', async (option) => {
    const { agent } = await tillgate.openShop({ shipping });
    const { id } = await agent.open(at(ALBANY));
    expect(await agent.update(id, { shipping: option })).toMatchObject({
      status: 400,
      body: { param: '$.selected_fulfillment_options', message: expect.stringContaining(`"${option}"`) },
    });
  });

  test('is not charged on digital goods, which need an address only if they could be taxed', async () => {
    const shop = await tillgate.openShop();
    const unaddressed = { items: { ebook: 1 }, address: undefined };
    expect(totalOf(await shop.agent.open({ items: { ebook: 1 } }))).toBe(866);
    expect(codesOf(await shop.agent.open(unaddressed))).toEqual(['missing']);
    await shop.change({ tax: {} });
    await shop.agent.buy(unaddressed);
    expect(shop.charges()).toMatchObject([{ amount: 800 }]);
  });
});

describe('tax', () => {
  const rates = [
    { country: 'US', state: 'CA', percent: '8' },
    { country: 'US', state: 'CA', class: 'Food', percent: '1' },
    { country: 'US', state: 'NY', percent: '4', on_shipping: true },
    { country: 'US', state: 'NY', postal_code: '100', percent: '9' },
    { country: 'GB', class: 'standard', percent: '20' },
  ];
  const products = lines('id,title,price,tax_class', 'mug,Mug,10,', 'tea,Tea,10,food', 'map,Map,10,exempt');
  const openShop = (tax) => tillgate.openShop({ products, shipping: ANYWHERE, tax: { rates, ...tax } });

  test.each([
    ['mug', { state: ' calif. ', country: 'U.S.A.' }, 80],
    ['tea', { state: 'California' }, 10],
    ['map', {}, 0],
    ['mug', { state: 'new york', postal_code: '12207' }, 60],
    ['tea', { state: 'US-NY', postal_code: '10001-2345' }, 90],
    ['mug', { state: 'Oregon', postal_code: '97204' }, 0],
    ['mug', LONDON, 300],
  ])('on a %s to %o is %i', async (item, place, tax) => {
    const session = await (await openShop()).agent.open({ items: { [item]: 1 }, ...at(place) });
    expect([session.status, totalOf(session, 'tax'), totalOf(session)]).toEqual(['ready_for_payment', tax, 1500 + tax]);
  });

  test.each([
    [{ country: 'Narnia' }, 'country'],
    [{ state: 'Califronia' }, 'state'],
    [{ state: '' }, 'state'],
    [{ state: 'NY', postal_code: '' }, 'postal_code'],
    [{ state: 'NY', postal_code: 'NY 10001' }, 'postal_code'],
  ])('is never waived for %o: the %s must be mended first', async (place, field) => {
    const shop = await openShop();
    expect(await shop.agent.buy(at(place))).toMatchObject({
      status: 'not_ready_for_payment',
      messages: [{ param: `$.fulfillment_details.address.${field}` }],
    });
    expect(shop.intents()).toEqual([]);
  });

  test.each([
    [true, 250],
    [false, 167],
  ])('that prices include is shown but not added (on shipping: %s)', async (on_shipping, tax) => {
    const session = await (await openShop({ prices_include_tax: true, on_shipping })).agent.open(at(LONDON));
    expect(session.totals).toContainEqual(expect.objectContaining({ display_text: 'Tax (20%)', amount: tax }));
    expect(totalOf(session)).toBe(1500);
  });
});

describe('discounts', () => {
  const discounts = [
    { code: 'Save25', percent: '25' },
    { code: 'TEN', percent: 10, combinable: true },
    { code: 'ONE', amount: 100, combinable: true },
    { code: 'LAMP', amount: 9999, products: ['lamp'] },
    { code: 'BIG', amount: 100, min_subtotal: 2000 },
    { code: 'OLD', amount: 100, ends_at: '2020-01-01T00:00:00Z' },
    { code: 'SOON', amount: 100, starts_at: '2999-01-01T00:00:00Z' },
    { code: 'SHIP', free_shipping: true },
    { name: 'Free shipping over $50', free_shipping: true, min_subtotal: 5000 },
  ];

  test.each([
    [[' sAvE25 '], { mug: 1 }, 1250, []],
    [['ten', 'one'], { mug: 1 }, 1300, []],
    [['ten', 'TEN', 'save25'], { mug: 1 }, 1400, ['already_applied', 'combination_disallowed']],
    [['lamp'], { mug: 1, lamp: 1 }, 1500, []],
    [
      ['nope', 'lamp', 'soon', 'old', 'big'],
      { mug: 1 },
      1500,
      ['invalid', 'invalid', 'invalid', 'expired', 'minimum_not_met'],
    ],
    [['ship'], { mug: 1 }, 1000, []],
    [['ship'], { ebook: 1 }, 800, ['invalid']],
    [[], { mug: 5 }, 5000, []],
    [['save25'], { mug: 5 }, 3750, []],
  ])('%j on %o come to %i', async (codes, items, total, rejected) => {
    const session = await (await tillgate.openShop({ discounts, tax: {} })).agent.open({ items, ...using(...codes) });
    expect([totalOf(session), rejections(session)]).toEqual([total, rejected]);
  });

  test('spend a use on a sale but not on a decline, and remember it when the shop is applied again', async () => {
    const shop = await tillgate.openShop({ discounts: [{ code: 'ONCE', amount: 100, max_uses: 1 }] });
    await shop.agent.buy(using('once'), { token: 'spt_declined' });
    expect(await shop.agent.buy(using('once'))).toMatchObject({ status: 'completed', discounts: { rejected: [] } });
    await shop.change({ name: 'Renamed' });
    expect(rejections(await shop.agent.open(using('once')))).toEqual(['usage_limit_reached']);
    await shop.change({ discounts: [{ code: 'ONCE', amount: 100, max_uses: 2 }] });
    expect(rejections(await shop.agent.open(using('once')))).toEqual([]);
  });

  test('can make an order free, which needs no token and never reaches Stripe', async () => {
    const shop = await tillgate.openShop({ discounts: [{ percent: 100 }, { free_shipping: true }] });
    const { id } = await shop.agent.open({ items: { lamp: 1 } });
    expect((await shop.agent.complete(id, { payment_data: undefined })).body.status).toBe('completed');
    expect(await shop.list('orders')).toMatchObject([{ total: 0 }]);
    expect([shop.intents(), await shop.stock('lamp')]).toEqual([[], 2]);
  });
});

test.each([
  ['jpy', '1999', 2664, 2664],
  ['eur', '19.99', 2664, 2664],
  ['kwd', '1.9990', 2660, 2660],
  ['isk', '1999', 2664, 266_400],
])('a price in %s of %s totals %i, which Stripe is sent as %i', async (currency, price, total, amount) => {
  const shop = await tillgate.openShop({ currency, products: `id,title,price\nmug,Mug,${price}` });
  expect(totalOf(await shop.agent.buy())).toBe(total);
  expect(shop.charges()).toMatchObject([{ amount, currency }]);
});

describe('a moved price', () => {
  test.each([
    ['the product is changed', (shop) => shop.admin('PATCH', '/products/mug', { price: 900 })],
    ['the file is imported again', (shop) => shop.import(PRODUCTS.replace('10.00', '11.00'))],
    ["the shop's tax is changed", (shop) => shop.change({ tax: {} })],
    ['another buyer takes the last coupon', (shop) => shop.agent.buy(using('LAST'))],
  ])('charges nothing until an update, when %s', async (_, move) => {
    const shop = await tillgate.openShop({ discounts: [{ code: 'LAST', amount: 100, max_uses: 1 }] });
    const shown = await shop.agent.open(using('LAST'));
    await move(shop);
    const before = shop.intents().length;

    for (const _try of [1, 2]) {
      const { body } = await shop.agent.complete(shown.id);
      expect([body.status, codesOf(body)[0]]).toEqual(['not_ready_for_payment', 'price_change']);
      expect(totalOf(body)).not.toBe(totalOf(shown));
    }
    expect(shop.intents()).toHaveLength(before);

    const seen = (await shop.agent.update(shown.id)).body;
    expect((await shop.agent.complete(shown.id)).body.status).toBe('completed');
    expect(shop.charges().map(({ amount }) => amount)).toContain(totalOf(seen));
  });

  test('is not claimed when only the title changes', async () => {
    const shop = await tillgate.openShop();
    const { id } = await shop.agent.open();
    await shop.admin('PATCH', '/products/mug', { title: 'Cup' });
    await shop.agent.complete(id);
    expect(shop.charges()).toMatchObject([{ amount: MUG_TOTAL }]);
  });

  test('follows a sale as it starts and ends', async () => {
    const inSeconds = (seconds) => new Date(tillgate.server.services.clock.nowMs() + seconds * 1000).toISOString();
    const shop = await tillgate.openShop({
      products: lines(
        'id,title,price,sale_price,sale_starts_at,sale_ends_at',
        `mug,Mug,10,7,${inSeconds(200)},${inSeconds(500)}`,
      ),
    });
    expect(totalOf(await shop.agent.open(), 'subtotal')).toBe(1000);
    await tillgate.advance(300);
    const onSale = await shop.agent.open();
    expect(totalOf(onSale, 'subtotal')).toBe(700);
    await tillgate.advance(300);
    expect(codesOf((await shop.agent.complete(onSale.id)).body)).toEqual(['price_change']);
  });
});
