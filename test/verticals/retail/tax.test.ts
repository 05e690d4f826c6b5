import { describe, expect, test } from 'vitest';
import { ADDRESS, totalOf } from '../../support/agent.ts';
import { openPage } from '../../support/buyer.ts';
import { placeOrder, units } from '../../support/orders.ts';
import { useSharedTillgate } from '../../support/tillgate.ts';
import { lines } from './import/product-file.ts';

const tillgate = useSharedTillgate();

const PRODUCTS = lines(
  'id,title,price,tax_class,digital',
  'mug,Mug,100,,',
  'book,Book,20,reduced,',
  'map,Map,20,exempt,',
  'ebook,E-book,50,,yes',
);

const createAddress = (country, state, postal_code) => ({ ...ADDRESS, country, state, postal_code });
const BERLIN = createAddress('DE', 'BE', '10115');
const MONTREAL = createAddress('CA', 'QC', 'H2X 1Y4');
const MANHATTAN = createAddress('US', 'NY', '10001');

const openShop = (country, rates, { shippingMinor = 0, tax, ...fields } = {}) =>
  tillgate.openShop({
    country,
    products: PRODUCTS,
    shipping: [{ id: 'post', title: 'Post', amount: shippingMinor }],
    tax: { rates, ...tax },
    ...fields,
  });

async function quoteTax(shop, address, items = { mug: 1 }) {
  const session = await shop.agent.open({ address, items });
  expect(session.status, JSON.stringify(session.messages)).toBe('ready_for_payment');
  return totalOf(session, 'tax');
}

const GERMAN_RATES = [
  { country: 'DE', percent: '19', name: 'VAT' },
  { country: 'DE', class: 'reduced', percent: '7', name: 'VAT' },
];

describe('tax on shipping', () => {
  test.each([
    [{ book: 1 }, 140 + 70],
    [{ mug: 1 }, 1900 + 190],
    [{ mug: 1, book: 5 }, 1900 + 700 + 95 + 35],
    [{ book: 1, map: 1 }, 140 + 35],
    [{ book: 1, ebook: 1 }, 140 + 950 + 70],
    [{ map: 1 }, 0],
  ])('follows the goods %o by default in Germany', async (items, expected) => {
    expect(await quoteTax(await openShop('DE', GERMAN_RATES, { shippingMinor: 1000 }), BERLIN, items)).toBe(expected);
  });

  test('follows the goods when a discount makes them free', async () => {
    const shop = await openShop('DE', GERMAN_RATES, { shippingMinor: 1000, discounts: [{ percent: 100 }] });
    expect(await quoteTax(shop, BERLIN, { book: 1 })).toBe(70);
  });

  test('is off where the shop or the standard rate says so', async () => {
    const shop = await openShop('DE', GERMAN_RATES, { shippingMinor: 1000, tax: { on_shipping: false } });
    expect(await quoteTax(shop, BERLIN, { book: 1 })).toBe(140);
    await shop.change({ tax: { rates: GERMAN_RATES.with(0, { ...GERMAN_RATES[0], on_shipping: false }) } });
    expect(await quoteTax(shop, BERLIN, { book: 1 })).toBe(140);
  });

  test("depends by default on the rate's country, and not on the shop's", async () => {
    const shop = await openShop('US', [...GERMAN_RATES, { country: 'US', state: 'NY', percent: 4 }], {
      shippingMinor: 1000,
    });
    expect([await quoteTax(shop, MANHATTAN), await quoteTax(shop, BERLIN)]).toEqual([400, 2090]);
  });

  test('is refunded in full with the order', async () => {
    const shop = await openShop('DE', GERMAN_RATES, { shippingMinor: 1000 });
    const order = await placeOrder(shop, { address: BERLIN, items: { mug: 1, book: 5 } });
    expect((await order.refund({ line_items: units({ li_book: 5 }) })).body).toMatchObject({
      amount: 10_700,
      tax: 700,
    });
    await order.cancel({});
    expect((await order.read()).refunds[1]).toMatchObject({ amount: 13_030, tax: 2030 });
  });
});

describe('a shop in the EU', () => {
  const rates = [...GERMAN_RATES, { country: 'FR', percent: '20', name: 'TVA' }, { country: 'AT', percent: 0 }];

  test.each([
    ['Rome', createAddress('IT', 'RM', '00184'), { mug: 1 }, 1900],
    ['Rome', createAddress('IT', '', '00184'), { book: 1 }, 140],
    ['Rome', createAddress('IT', '', '00184'), { map: 1 }, 0],
    ['Paris', createAddress('FR', '', '75001'), { book: 1 }, 400],
    ['Vienna', createAddress('AT', '', '1010'), { mug: 1 }, 0],
    ['Zurich', createAddress('CH', '', '8001'), { mug: 1 }, 0],
    ['London', createAddress('GB', '', 'SW1A 1AA'), { mug: 1 }, 0],
    ['Tenerife', createAddress('ES', '', '38001'), { mug: 1 }, 0],
    ['Åland', createAddress('FI', 'Åland', '22100'), { mug: 1 }, 0],
  ])(
    'sells to %s (%#) at the listed rate, or else its home rate inside the VAT area',
    async (_, address, items, expected) => {
      expect(await quoteTax(await openShop('DE', rates), address, items)).toBe(expected);
    },
  );

  test('is the only kind that falls back to its home rate', async () => {
    const shop = await openShop('GB', [{ country: 'GB', percent: 20 }]);
    expect(await quoteTax(shop, BERLIN)).toBe(0);
  });
});

describe('stacked rates', () => {
  const GST = { country: 'CA', percent: '5', name: 'GST' };
  const QST = { country: 'CA', state: 'QC', percent: '9.975', name: 'QST' };
  const STATE_TAX = { country: 'US', state: 'NY', percent: '4', name: 'Sales tax' };
  const CITY_TAX = { ...STATE_TAX, postal_code: '100', percent: '4.5', name: 'City tax' };
  const getBreakdown = ({ totals }) =>
    totals.find(({ type }) => type === 'tax').breakdown.map(({ jurisdiction, amount }) => `${jurisdiction} ${amount}`);

  test('are shown apart to the agent, the buyer and the merchant', async () => {
    const shop = await openShop('CA', [GST, { ...QST, stacks: true }]);
    const session = await shop.agent.open({ address: MONTREAL });
    expect([getBreakdown(session), totalOf(session)]).toEqual([['GST 500', 'QST 998'], 11_498]);
    expect((await openPage(session.continue_url)).words).toContain('GST (5%)$5.00QST (9.975%)$9.98Total$114.98');
    await shop.agent.complete(session.id);
    const [order] = await shop.list('orders');
    expect(order.line_items[0].taxes).toEqual([
      { name: 'GST', percent: 5, amount: 500 },
      { name: 'QST', percent: 9.975, amount: 998 },
    ]);
  });

  test.each([
    [
      'a class that is free of the stacked tax',
      [GST, { ...QST, stacks: true }, { country: 'CA', state: 'QC', class: 'reduced', percent: 0 }],
      MONTREAL,
      ['GST 100', 'Tax 0'],
    ],
    ['a rate that does not stack', [GST, { ...QST, stacks: false }], MONTREAL, ['QST 200']],
    [
      'HST',
      [GST, { ...GST, state: 'ON', percent: 13, name: 'HST' }],
      createAddress('CA', 'ON', 'M5H 2N2'),
      ['HST 260'],
    ],
    ['a province without a rate', [GST, { ...QST, stacks: true }], createAddress('CA', 'AB', 'T2P 2M5'), ['GST 100']],
    [
      'two local taxes',
      [STATE_TAX, { ...CITY_TAX, stacks: true }, { ...CITY_TAX, name: 'Transit', percent: '0.375', stacks: true }],
      MANHATTAN,
      ['Sales tax 80', 'City tax 90', 'Transit 8'],
    ],
    [
      'equal rates of one name',
      [STATE_TAX, { ...STATE_TAX, postal_code: '100', stacks: true }],
      MANHATTAN,
      ['Sales tax 80', 'Sales tax 100 80'],
    ],
    [
      'a narrower rate that replaces both',
      [STATE_TAX, { ...CITY_TAX, stacks: true }, { ...STATE_TAX, postal_code: '10001', percent: 3, stacks: false }],
      MANHATTAN,
      ['Sales tax 60'],
    ],
  ])('tax a 20.00 book correctly with %s', async (_, rates, address, expected) => {
    const { agent } = await openShop(address.country, rates);
    expect(getBreakdown(await agent.open({ address, items: { book: 1 } }))).toEqual(expected);
  });

  test.each([
    ['a provincial tax', [GST, QST]],
    [
      'an unnamed provincial tax',
      [
        { country: 'CA', percent: 5 },
        { country: 'CA', state: 'BC', percent: 7 },
      ],
    ],
    ['a province at 0%', [GST, { ...GST, state: 'AB', percent: 0 }]],
    ['a city tax', [STATE_TAX, CITY_TAX]],
    ['a city tax without its state', [STATE_TAX, { ...CITY_TAX, state: undefined }]],
    ["a rate below its state's", [STATE_TAX, { ...STATE_TAX, postal_code: '100', percent: 1 }]],
  ])('must be declared for %s', async (_, rates) => {
    const shop = await tillgate.openShop();
    expect(await shop.admin('PUT', '', { ...shop.document, tax: { rates } })).toMatchObject({
      status: 400,
      body: { param: '$.tax.rates[1].stacks', message: expect.stringMatching(/or instead of it\? Set stacks: true/) },
    });
  });
});

describe("a wider place's class rate", () => {
  const SPANISH_RATES = [
    { country: 'ES', percent: 21, name: 'IVA' },
    { country: 'ES', class: 'reduced', percent: 4, name: 'IVA' },
  ];
  const TENERIFE = createAddress('ES', 'Santa Cruz de Tenerife', '38001');

  test.each([
    [[{ state: 'CN', percent: 0 }], TENERIFE, 0],
    [[{ postal_code: '38', percent: 0 }], TENERIFE, 0],
    [[{ state: 'CN', percent: 7, name: 'IGIC' }], TENERIFE, 140],
    [
      [
        { state: 'CN', percent: 0 },
        { state: 'CN', class: 'reduced', percent: 3 },
      ],
      TENERIFE,
      60,
    ],
    [[{ state: 'CN', percent: 0 }], createAddress('ES', 'Madrid', '28001'), 80],
    [[{ state: 'MD', percent: 0 }], createAddress('ES', 'Madrid', '28001'), 0],
    [[{ state: 'MD', percent: 22 }], createAddress('ES', 'Madrid', '28001'), 80],
  ])('beside %j (%#) applies only where the place has the same tax', async (local, address, expected) => {
    const shop = await openShop('ES', [...SPANISH_RATES, ...local.map((rate) => ({ country: 'ES', ...rate }))]);
    expect(await quoteTax(shop, address, { book: 1 })).toBe(expected);
  });
});

describe('a postal code', () => {
  const STATE_RATES = [
    { country: 'US', state: 'NY', percent: '8.7' },
    { country: 'CA', state: 'ON', percent: 13 },
    { country: 'ES', state: 'CN', percent: 0 },
    { country: 'IN', state: 'MH', percent: 18 },
  ];

  async function expectUnpayable(shop, address, code, message) {
    expect(await shop.agent.buy({ address })).toMatchObject({
      status: 'not_ready_for_payment',
      messages: [
        { code, param: '$.fulfillment_details.address.postal_code', content: expect.stringContaining(message) },
      ],
    });
    expect(shop.intents()).toEqual([]);
  }

  test.each([
    ['US', 'OR', '10001', 'Oregon'],
    ['US', 'NY', '97204-1234', 'New York'],
    ['US', 'OR', '00000', 'Oregon'],
    ['PR', '', '10001', 'Puerto Rico'],
    ['CA', 'AB', 'm5h 2n2', 'Alberta'],
    ['ES', 'Canarias', '28001', 'Canary Islands'],
    ['ES', 'Madrid', '35001', 'Madrid'],
    ['IN', 'KA', '400001', 'Karnataka'],
    ['FR', 'Guadeloupe', '75001', 'Guadeloupe'],
  ])(
    'is refused where it contradicts the state that decides tax: %s, %s, %s',
    async (country, state, postalCode, name) => {
      await expectUnpayable(
        await openShop('US', STATE_RATES),
        createAddress(country, state, postalCode),
        'invalid',
        name,
      );
    },
  );

  test('is checked against the state only where the state affects the price', async () => {
    const address = createAddress('US', 'OR', '10001');
    const shop = await openShop('US', []);
    expect(await quoteTax(shop, address)).toBe(0);
    await shop.change({ tax: { source: 'stripe' } });
    await expectUnpayable(shop, address, 'invalid', 'Oregon');
    await shop.change({
      tax: {},
      shipping: [{ id: 'van', title: 'Van', amount: 0, countries: ['US'], states: ['OR'] }],
    });
    await expectUnpayable(shop, address, 'invalid', 'Oregon');
  });

  test.each([
    ['NY', '06390', 870],
    ['NY', '00501', 870],
    ['TX', '88510', 0],
    ['AE', '09001', 0],
  ])('outside the main range of %s is accepted: %s', async (state, postalCode, expected) => {
    expect(await quoteTax(await openShop('US', STATE_RATES), createAddress('US', state, postalCode))).toBe(expected);
  });

  test.each(['', null, undefined])(
    'of %j is missing in the US and Germany, and not in Hong Kong',
    async (postalCode) => {
      const shop = await openShop('US', []);
      await expectUnpayable(shop, createAddress('US', 'OR', postalCode), 'missing', 'postal code');
      await expectUnpayable(shop, createAddress('DE', '', postalCode), 'missing', 'postal code');
      const address = createAddress('HK', undefined, postalCode);
      expect((await shop.agent.buy({ address })).status).toBe('completed');
      const payload = { line_items: [{ id: 'mug' }], fulfillment_details: { address } };
      const session = await shop.agent.use('create_checkout_session', {
        meta: { idempotency_key: `hk-${postalCode}` },
        payload,
      });
      expect(session.status).toBe('ready_for_payment');
    },
  );
});

describe('a territory', () => {
  const SAN_JUAN = [
    createAddress('PR', 'PR', '00901'),
    createAddress('Puerto Rico', '', '00901'),
    createAddress('US', 'PR', '00901'),
  ];
  const REUNION = [createAddress('RE', '', '97400'), createAddress('FR', 'La Réunion', '97400')];

  test.each([
    [{ country: 'US', state: 'PR' }, SAN_JUAN],
    [{ country: 'PR' }, SAN_JUAN],
    [{ country: 'FR', state: '974' }, REUNION],
    [{ country: 'RE' }, REUNION],
  ])('configured as %o is taxed and served however its address is written', async ({ country, state }, addresses) => {
    const shipping = [{ id: 'post', title: 'Post', amount: 500, countries: [country], states: state && [state] }];
    const shop = await openShop('US', [{ country, state, percent: '11.5' }], { shipping, tax: { on_shipping: false } });
    for (const address of addresses) expect(totalOf(await shop.agent.buy({ address }))).toBe(11_650);
    expect(shop.charges()).toHaveLength(addresses.length);
  });

  test("of France does not pay France's VAT", async () => {
    const shop = await openShop('FR', [{ country: 'FR', percent: 20 }]);
    for (const address of REUNION) expect(await quoteTax(shop, address)).toBe(0);
  });
});
