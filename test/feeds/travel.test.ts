import { expect, onTestFinished, test } from 'vitest';
import { startFeedSimulator } from '../../src/sandbox/feeds/simulator.ts';
import { audit, executablePath, launch } from '../browser/chromium.ts';
import { faultsIn, NEWEST, specIsPresent } from '../support/acp-spec.ts';
import { inDays, openAirline } from '../support/airline.ts';
import { GOA } from '../support/hotels.ts';
import { send } from '../support/http.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';
import { download, problemsIn, sendNow, URLS } from './files.ts';

// Behind a proxy, each test can be a visitor with an allowance of their own.
const tillgate = useDedicatedTillgate({ TILLGATE_TRUSTED_PROXIES: '127.0.0.1' });

const PUBLIC = { ...URLS, public_search: true, site_url: 'https://shop.example/book' };

async function open(feeds = PUBLIC) {
  const shop = await openAirline(tillgate, { name: 'Test Air', feeds });
  expect(
    (await shop.admin('PUT', '/stays', { properties: [{ ...GOA, name: 'Test <b>Beach</b> Hotel' }] })).status,
  ).toBe(200);
  const headers = { 'x-forwarded-for': `2001:db8:${shop.id.slice(-4)}::1` };
  return Object.assign(shop, {
    visit: (url) => send('GET', new URL(url, `${shop.server.url}/search/${shop.id}/`), { headers }),
  });
}

const rupees = (price) => Number.parseFloat(price).toLocaleString('en-IN', { style: 'currency', currency: 'INR' });

test('routes and hotels are listed from a price that their search page has, and cannot be checked out', async () => {
  const shop = await open();
  const { byId, rows } = await download(shop);
  expect(rows.filter((row) => row.is_eligible_checkout).map((row) => row.item_id)).toEqual(['ebook', 'lamp', 'mug']);
  for (const id of ['BOM-DEL-saver', 'BOM-DEL-flex', 'BOM-DEL-business', 'stay-harbor']) {
    expect(byId[id]).toMatchObject({
      is_eligible_search: true,
      description: expect.stringContaining(`From ${byId[id].price}`),
    });
    const { status, text } = await shop.visit(byId[id].url);
    expect([status, /₹[\d,.]+/.exec(text)[0]]).toEqual([200, rupees(byId[id].price)]);
    expect((await shop.agent.create({ items: { [id]: 1 } })).status).toBe(400);
  }
  expect((await shop.visit(byId['stay-harbor'].url)).text).not.toContain('<b>');
});

test('travel entries and products are each in exactly one shard', async () => {
  const shop = await open();
  const { rows } = await download(shop);
  await shop.change({ feeds: { ...PUBLIC, openai: { shard_items: 5 } } });
  const shards = [await download(shop)];
  while (shards.at(-1).run.next_cursor) shards.push(await download(shop, 'jsonl.gz', shards.at(-1).run.next_cursor));
  expect(shards.flatMap((shard) => shard.rows)).toEqual(rows);
  expect(shards.at(-1).run.report).toMatchObject({ read: rows.length, total: rows.length });
});

test('over ACP they are not available to buy, and are discontinued when the shop closes its search', async () => {
  const host = await startFeedSimulator();
  const acp = [{ id: 'agent', url: host.url, api_key: 'key' }];
  const shop = await open({ ...PUBLIC, acp });
  onTestFinished(() => shop.change({ feeds: {} }).then(host.close));
  await sendNow(shop, 'agent');
  expect((await sendNow(shop, 'agent')).report.sent).toBe(0);
  const [{ products }] = host.feeds.values();
  expect(products.get('BOM-DEL-saver').variants[0].availability).toEqual({
    available: false,
    status: 'search_required',
  });
  if (specIsPresent)
    expect(faultsIn({ products: [...products.values()] }, NEWEST, 'ProductsResponse', 'feed')).toEqual([]);

  await shop.change({ feeds: { ...URLS, acp } });
  await sendNow(shop, 'agent');
  expect(products.get('BOM-DEL-saver').variants[0].availability.status).toBe('discontinued');
  expect((await shop.visit('flights')).status).toBe(404);
});

test('while its search is closed, a shop is told that its routes and hotels are left out', async () => {
  const { run, byId } = await download(await open(URLS));
  expect(problemsIn(run.report).search_closed).toContain('stay-harbor');
  expect(byId['stay-harbor']).toBeUndefined();
});

test('a search that cannot be answered says why, in the words of the form', async () => {
  const shop = await open();
  const answers = {
    flights: [200, 'Find a flight'],
    'flights?origin=BOM': [400, 'Enter a place.'],
    'flights?origin=BOM&destination=Zzyzxq': [400, 'not an airport or a city that we know.</small>'],
    'flights?origin=BOM&destination=DEL&departure_date=2020-01-01': [400, 'Departure has passed'],
    'flights?origin=BOM&destination=DEL&departure_date=2027-02-30': [400, 'Choose a date.'],
    'flights?origin=BOM&destination=DEL&return_date=soon': [400, 'Choose a date.'],
    'flights?origin=BOM&destination=DEL&departure_date=9999-12-31': [200, 'on sale up to'],
    'flights?origin=BOM&destination=DEL&adults=10': [400, 'from 1 to 9'],
    'flights?origin=BOM&destination=SEA&cabin=hold': [200, 'does not fly'],
    'flights?origin="><b>&origin=x&destination=DEL': [400, 'value="&quot;&gt;&lt;b&gt;,x"'],
    [`stays?place=Goa&check_in=${inDays(9)}&check_out=${inDays(9)}`]: [400, 'Check-out must be after check-in'],
    'stays?place=Paris': [200, 'no hotel there'],
    cars: [404, 'This link does not work'],
  };
  for (const [path, [status, words]] of Object.entries(answers)) {
    expect(await shop.visit(path), path).toMatchObject({ status, text: expect.stringContaining(words) });
  }
});

test('visits write nothing, and one address gets thirty a minute', async () => {
  const shop = await open();
  const rows = () => tillgate.server.services.prisma.journalEntry.count();
  const before = await rows();
  const visits = await Promise.all(Array.from({ length: 31 }, () => shop.visit('flights?origin=BOM&destination=DEL')));
  expect(visits.map(({ status }) => status).sort()).toEqual([...Array(30).fill(200), 429]);
  expect(await rows()).toBe(before);
});

test.skipIf(!executablePath)(
  'a visitor with scripts off follows a link and searches again',
  { timeout: 180_000 },
  async () => {
    const { byId } = await download(await open());
    const browser = await launch();
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ javaScriptEnabled: false });
    await page.goto(byId['BOM-DEL-flex'].url);
    await page.getByLabel('To', { exact: true }).fill('Guwahati');
    await page.getByLabel('Return').fill(inDays(10));
    await page.getByRole('button', { name: 'Search' }).click();
    await page.getByText('via Delhi').first().waitFor();
    expect(await page.getByRole('link', { name: 'book on' }).getAttribute('href')).toBe(PUBLIC.site_url);
    await audit(page, 'search-flights');
    await page.goto(byId['stay-harbor'].url);
    await audit(page, 'search-stays');
  },
);

test('a hotel that is dropped is published as ineligible for 14 days, and then no more', async () => {
  const shop = await open();
  const harbor = async () => (await download(shop)).byId['stay-harbor'];
  const listed = await harbor();
  expect((await shop.admin('PUT', '/stays', { properties: [{ ...GOA, id: 'other' }] })).status).toBe(200);
  const withdrawn = { ...listed, is_eligible_search: false, availability: 'out_of_stock' };
  expect(await harbor()).toEqual(withdrawn);
  await tillgate.advance(13 * 24 * 3600);
  expect(await harbor()).toEqual(withdrawn);
  await tillgate.advance(2 * 24 * 3600);
  expect(await harbor()).toBeUndefined();
});
