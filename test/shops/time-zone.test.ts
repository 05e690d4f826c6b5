import { expect, test } from 'vitest';
import { totalOf } from '../support/agent.ts';
import { openPage } from '../support/buyer.ts';
import { MUG_TOTAL } from '../support/shop.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';
import { lines, readProducts } from '../verticals/retail/import/product-file.ts';

const tillgate = useDedicatedTillgate();
const time_zone = 'America/Los_Angeles';

/** Advances the clock to the next 02:00 UTC, which is the evening before in Los Angeles. Returns both dates. */
async function advanceToEvening() {
  const now = Temporal.Instant.fromEpochMilliseconds(Math.floor(tillgate.server.services.clock.nowMs()));
  const localDate = now.toZonedDateTimeISO('UTC').toPlainDate();
  const utcDate = localDate.add({ days: 1 });
  await tillgate.advance(Math.ceil(now.until(`${utcDate}T02:00Z`).total('seconds')));
  return { localDay: String(localDate), utcDay: String(utcDate) };
}

test.each([
  ['2027-03-01', '2027-03-02T07:59:59Z'],
  ['2027-07-01', '2027-07-02T06:59:59Z'],
  ['3/25/2027 6:30 PM', '2027-03-26T01:30:00Z'],
  ['2027-03-01 24:00', '2027-03-02T08:00:00Z'],
  ['2027-03-14 02:30', '2027-03-14T10:30:00Z'],
  ['2027-03-01 12:00 UTC', '2027-03-01T12:00:00Z'],
  ['2027-03-01T12:00+05:30', '2027-03-01T06:30:00Z'],
])('a sale that ends at %s in Los Angeles ends at %s', async (text, expected) => {
  const files = [
    lines('id,title,price,sale_price,sale_ends_at', `mug,Mug,10,8,${text}`),
    lines('Type,SKU,Name,Regular price,Sale price,Date sale price ends', `simple,mug,Mug,10,8,${text}`),
    lines(
      'id,title,price,sale_price,sale_price_effective_date',
      `mug,Mug,10,8,2027-01-01/${text.replaceAll('/', '-')}`,
    ),
  ];
  for (const file of files)
    expect((await readProducts(file, 'usd', time_zone)).products[0].sale.endsAt).toEqual(new Date(expected));
});

test("a sale and a tax rate last until the end of the shop's day", async () => {
  const { localDay, utcDay } = await advanceToEvening();
  const rates = [
    { country: 'US', percent: 10, until: localDay },
    { country: 'US', percent: 20, from: utcDay },
  ];
  const products = lines(
    'ID,Type,SKU,Name,Published,In stock?,Regular price,Sale price,Date sale price ends',
    `1,simple,mug,Mug,1,1,10,8,${localDay} 23:59:59`,
  );
  const quoteAmounts = async ({ agent }) => {
    const session = await agent.open();
    return [totalOf(session, 'subtotal'), totalOf(session, 'tax')];
  };
  const shop = await tillgate.openShop({ time_zone, products, tax: { rates } });
  expect(await quoteAmounts(shop)).toEqual([800, 80]);
  expect(await quoteAmounts(await tillgate.openShop({ products, tax: { rates } }))).toEqual([1000, 200]);
  await tillgate.advance(7 * 3600);
  expect(await quoteAmounts(shop)).toEqual([1000, 200]);
});

test("reports, searches and the order page use the shop's days, also after time_zone changes", async () => {
  const { localDay, utcDay } = await advanceToEvening();
  const shop = await tillgate.openShop({ time_zone });
  const { order } = await shop.agent.buy();
  await shop.admin('POST', `/orders/${order.id}/refunds`, { amount: 300 });
  const getResource = (path) => shop.admin('GET', path);

  async function expectSaleOn(day, otherDay, timeZone) {
    await waitUntil(async () =>
      expect((await getResource('/overview?days=1')).body).toMatchObject({
        time_zone: timeZone,
        sales: { days: [{ day, orders: 1, gross: MUG_TOTAL, refunded: 300 }], previous: { orders: 0, net: 0 } },
        funnel: [{ opened: 1, ordered: 1 }],
      }),
    );
    expect((await getResource('/overview?days=30')).body).toMatchObject({
      sales: { total: { orders: 1 } },
      funnel: [{ opened: 1 }],
    });
    expect((await getResource(`/orders?from=${day}&to=${day}`)).body.data).toHaveLength(1);
    expect((await getResource(`/sessions?from=${otherDay}&to=${otherDay}`)).body.data).toEqual([]);
    expect((await getResource(`/orders.csv?from=${day}&to=${day}`)).text).toContain(order.id);
    const date = Temporal.PlainDate.from(day).toLocaleString('en-GB', { dateStyle: 'long' });
    expect((await openPage(order.permalink_url)).words).toContain(`Placed on ${date}`);
  }

  await expectSaleOn(localDay, utcDay, time_zone);
  await shop.change({ time_zone: undefined });
  await expectSaleOn(utcDay, localDay, 'UTC');
  await shop.change({ time_zone });
  await expectSaleOn(localDay, utcDay, time_zone);
});

test("a reconciliation's days are the shop's", async () => {
  const shop = await tillgate.openShop({ time_zone });
  expect((await shop.admin('GET', '/reconciliation?from=2026-03-07&to=2026-03-08')).body).toMatchObject({
    from: '2026-03-07T08:00:00.000Z',
    before: '2026-03-09T07:00:00.000Z',
  });
});
