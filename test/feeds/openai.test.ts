import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { Targets } from '../../src/platform/targets.ts';
import { checkFeeds, feedSettings } from '../../src/shops/feed-settings.ts';
import { ADMIN_KEY, CLI } from '../support/installation.ts';
import { useDedicatedTillgate } from '../support/tillgate.ts';
import { download, endedRuns, manyProducts, problemsIn, rowsIn, sendNow, URLS } from './files.ts';
import { hasSshd, startSshd } from './sshd.ts';

const tillgate = useDedicatedTillgate();

const HOUR = 3600;
const DAY = 24 * HOUR;
const FORMATS = ['parquet', 'jsonl.gz', 'csv.gz'];

const CATALOGUE = `id,group_id,title,description,price,sale_price,stock,size,brand,gtin,url,digital
tee-s,tee,Tee - S,"Soft, ""true"" to size
茶 🍵",20.00,,5,S,Acme,4006381333931,,
tee-m,tee,Tee - M,Soft,22.50,18.00,5,M,Acme,,,
mug/é,,Mug,A mug,10.00,,,,Acme,,,
lamp,,Lamp,A lamp,25.00,,0,,Acme,,https://shop.example/lamp,
ebook,,E-book,A book,8.00,,,,Acme,,,yes
`;

const open = (fields = {}) => tillgate.openShop({ products: CATALOGUE, feeds: URLS, ...fields });

function tillgateFeed(shop, ...args) {
  const env = { TILLGATE_URL: shop.server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY };
  return new Promise((resolve) => {
    execFile(process.execPath, [CLI, 'feed', ...args, '--shop', shop.id], { env }, (error, out, err) =>
      resolve({ code: error?.code ?? 0, out, err }),
    );
  });
}

test('the three formats hold the same rows, each variant under its group with its own price', async () => {
  const shop = await open();
  const { rows, byId, run } = await download(shop);
  expect(byId['tee-s']).toEqual({
    item_id: 'tee-s',
    title: 'Tee - S',
    description: 'Soft, "true" to size\n茶 🍵',
    url: 'https://shop.example/p/tee',
    image_url: 'https://shop.example/tee-s.jpg',
    brand: 'Acme',
    price: '20.00 USD',
    availability: 'in_stock',
    is_eligible_search: true,
    is_eligible_checkout: true,
    group_id: 'group:tee',
    listing_has_variations: true,
    variant_dict: { Size: 'S' },
    gtin: '4006381333931',
    is_digital: false,
    seller_name: 'Test Shop',
    seller_privacy_policy: 'https://shop.example/privacy',
    seller_tos: 'https://shop.example/terms',
    target_countries: ['US'],
    store_country: 'US',
  });
  expect(byId['tee-m']).toMatchObject({ group_id: 'group:tee', price: '22.50 USD', sale_price: '18.00 USD' });
  expect(byId.lamp).toMatchObject({ availability: 'out_of_stock', url: 'https://shop.example/lamp' });
  expect(byId['mug/é']).toMatchObject({ listing_has_variations: false, url: 'https://shop.example/p/mug%2F%C3%A9' });
  expect(run).toMatchObject({
    status: 'succeeded',
    next_cursor: null,
    report: { items: 5, left_out: 0, problems: [] },
  });
  for (const format of ['parquet', 'csv.gz']) expect((await download(shop, format)).rows).toEqual(rows);
});

test("each id in stock checks out through ACP at the feed's price, promotions included", async () => {
  const discounts = [{ percent: '12.5', products: ['tee', 'ebook'] }, { percent: 3 }, { code: 'SECRET', percent: 50 }];
  const shop = await open({ discounts });
  const { rows, run } = await download(shop, 'parquet');
  const inStock = rows.filter((row) => row.availability === 'in_stock');
  expect(inStock).toHaveLength(4);
  for (const { item_id, sale_price } of inStock) {
    const bought = await shop.agent.speaking('2025-09-29').buy({ items: { [item_id]: 1 } });
    expect([bought.status, `${(bought.line_items[0].subtotal / 100).toFixed(2)} USD`]).toEqual([
      'completed',
      sale_price,
    ]);
  }
  expect(problemsIn(run.report)).toEqual({ discount_not_shown: ['SECRET'] });
});

test('a Shopify product without options links to its handle, and is still bought by its SKU', async () => {
  const products = 'Handle,Title,Variant SKU,Variant Price\nenamel-mug,Mug,MUG-1,12.50\n';
  const shop = await tillgate.openShop({ products });
  await shop.change({ feeds: URLS });
  expect((await download(shop)).rows).toMatchObject([
    { item_id: 'MUG-1', url: 'https://shop.example/p/enamel-mug', listing_has_variations: false },
  ]);
});

test('each row has its own description, whichever of its neighbours share it or have none', async () => {
  const rows = ['', 'One', 'One', '', '', 'Two'].map((text, n) => `p${n},Title,1,${text}`);
  const feed = await download(await open({ products: ['id,title,price,description', ...rows].join('\n') }));
  expect(feed.rows.map(({ description }) => description)).toEqual(['Title', 'One', 'One', 'Title', 'Title', 'Two']);
});

test('no group has the id of an item, which would make ChatGPT ignore its options', async () => {
  const { rows } = await download(await open({ products: 'id,group_id,title,price,size\ntee,tee,Tee,1,S\n' }));
  expect(rows).toMatchObject([{ item_id: 'tee', group_id: 'group:tee', variant_dict: { Size: 'S' } }]);
});

test('what costs nothing is reported, and has no sale price of zero', async () => {
  const products = 'id,title,price,description,brand\ngift,Gift,5,A gift,Acme\nsample,Sample,0,A sample,Acme\n';
  const { rows, run } = await download(await open({ products, discounts: [{ percent: 100, products: ['gift'] }] }));
  expect([rows.map((row) => row.sale_price), problemsIn(run.report)]).toEqual([
    [undefined, undefined],
    { free: ['gift', 'sample'] },
  ]);
});

test('nothing is eligible for checkout until the shop has terms and a privacy policy', async () => {
  const { rows, run } = await download(await open({ links: { terms_of_use: 'https://shop.example/terms' } }));
  expect(rows.map((row) => [row.is_eligible_search, row.is_eligible_checkout])).toEqual(Array(5).fill([true, false]));
  expect(problemsIn(run.report)).toEqual({ checkout_off: ['links.privacy_policy'] });
});

test('a withdrawn product is published as ineligible for 14 days, and then no more', async () => {
  const shop = await open();
  await shop.admin('PATCH', '/products/tee-s', { active: false });
  await tillgate.advance(14 * DAY - HOUR);
  const { byId, run } = await download(shop);
  expect(byId['tee-s']).toMatchObject({ is_eligible_search: false, is_eligible_checkout: false });
  expect(run.report).toMatchObject({ items: 5, withdrawn: 1 });
  await tillgate.advance(HOUR);
  expect(Object.keys((await download(shop)).byId)).toEqual(['ebook', 'lamp', 'mug/é', 'tee-m']);
});

test('a title that looks like a formula is text in the CSV, and unchanged elsewhere', async () => {
  const shop = await open({ products: 'id,title,price\n-1,=1+1,5' });
  expect((await download(shop, 'csv.gz')).byId['-1'].title).toBe(' =1+1');
  expect((await download(shop, 'parquet')).byId['-1'].title).toBe('=1+1');
});

test.each(FORMATS)('%s holds an empty catalogue, and a large one once over across its shards', async (format) => {
  const shop = await open({ products: 'id,title,price\nbare,Bare,1', feeds: {} });
  expect(await download(shop, format)).toMatchObject({ rows: [], run: { report: { left_out: 1 } } });

  await shop.change({ feeds: { ...URLS, openai: { shard_items: 4500 } } });
  await shop.import(manyProducts(8999));
  const first = await download(shop, format);
  const second = await download(shop, format, first.run.next_cursor);
  expect(new Set([...first.rows, ...second.rows].map((row) => row.item_id)).size).toBe(9000);
  const shards = [1, 2].map((number) => ({ name: `${shop.id}-000${number}.${format}`, items: 4500 }));
  expect(second.run).toMatchObject({ next_cursor: null, report: { read: 9000, total: 9000, shards } });
});

test('tillgate feed check says what to mend, as the run then does, and fails while anything is left out', async () => {
  const products = `id,title,price,url,image_url,description,brand,gtin
good,Good,1,https://shop.example/a,https://shop.example/a.jpg,Fine,Acme,
unlinked,Unlinked,1,,https://shop.example/a.jpg,Fine,Acme,
unseen,Unseen,1,https://shop.example/a,,Fine,Acme,
rough,${'x'.repeat(148)}🍵🍵,1,https://shop.example/a,https://shop.example/a.jpg,,,4006381333932`;
  const shop = await open({ products, feeds: {} });
  const checked = await tillgateFeed(shop, 'check');
  expect(checked).toMatchObject({
    code: 1,
    out: expect.stringMatching(/Left out: 2.*feeds.product_url.\n {2}unlinked/s),
  });

  const { byId, run } = await download(shop);
  expect(JSON.parse((await tillgateFeed(shop, 'check', '--json')).out)).toEqual({ ...run.report, shards: [] });
  const rough = { no_description: ['rough'], no_brand: ['rough'], long_title: ['rough'], bad_gtin: ['rough'] };
  expect(problemsIn(run.report)).toEqual({ no_url: ['unlinked'], no_image: ['unseen'], ...rough });
  expect(byId.rough).toMatchObject({ title: `${'x'.repeat(148)}…`, brand: 'Test Shop' });
  expect(byId.rough.gtin).toBeUndefined();

  await shop.change({ feeds: URLS });
  expect((await tillgateFeed(shop, 'check')).code).toBe(0);
});

test('tillgate feed writes the shards, and removes those of a larger export but nothing else', async () => {
  const shop = await open({ feeds: { ...URLS, openai: { shard_items: 2 } } });
  const out = mkdtempSync(join(inject('scratch'), 'feed-'));
  const name = (number, format = 'parquet') => `${shop.id}-000${number}.${format}`;
  expect((await tillgateFeed(shop, '--out', out)).out).toContain(`${name(3)} (items: 1)`);
  expect(readdirSync(out).flatMap((file) => rowsIn(readFileSync(join(out, file)), 'parquet'))).toHaveLength(5);

  await shop.change({ feeds: URLS });
  await tillgateFeed(shop, '--out', out, '--format', 'csv.gz');
  await tillgateFeed(shop, '--out', out);
  expect(await tillgateFeed(shop, '--out', out, '--format', 'xml')).toMatchObject({
    code: 1,
    err: 'format must be one of parquet, jsonl.gz, csv.gz.\n',
  });
  expect(readdirSync(out)).toEqual([name(1, 'csv.gz'), name(1)]);
  expect((await tillgateFeed(shop, 'send')).err).toContain('sends no feed');
  expect((await shop.admin('GET', '/feeds/openai?cursor=stale')).body.param).toBe('$.cursor');
});

test.each([
  [{ product_url: 'https://shop.example/{sku}' }, 'product_url'],
  [{ product_url: 'https://{id}.example/' }, 'product_url'],
  [{ openai: { shard_items: 500_001 } }, 'openai.shard_items'],
  [{ openai: { sftp: { host: 'localhost', username: 'u', password: 'p' } } }, 'openai.sftp.host_key'],
  [{ acp: [{ id: 'openai', url: 'sandbox', api_key: 'k' }] }, 'acp[0].id'],
])('the settings %j are refused, naming %s', async (feeds, field) => {
  const shop = await open();
  const { status, body } = await shop.admin('PUT', '', { ...shop.document, feeds });
  expect([status, body.param]).toEqual([400, `$.feeds.${field}`]);
});

describe.skipIf(!hasSshd)('over SFTP', () => {
  async function deliverTo(sftp, openai = {}) {
    const shop = await open();
    await shop.change({ feeds: { ...URLS, openai: { sftp, ...openai } } });
    onTestFinished(() => shop.change({ feeds: {} }));
    return { shop, run: (await endedRuns(shop, 1))[0] };
  }
  const received = ({ inbox }, format = 'parquet') =>
    readdirSync(inbox).flatMap((name) => rowsIn(readFileSync(join(inbox, name)), format));

  test('OpenSSH receives the shards at once and then on schedule, and no real name is ever written to', async () => {
    const sshd = await startSshd();
    const writtenTo = new Set();
    const watcher = watch(sshd.inbox, (event, name) => event === 'change' && writtenTo.add(name));
    onTestFinished(() => watcher.close());
    const { shop, run } = await deliverTo(sshd.settings, { shard_items: 2, every_minutes: 60 });
    expect(run).toMatchObject({ status: 'succeeded', report: { sent: 5 } });
    const names = [1, 2, 3].map((number) => `${shop.id}-000${number}.parquet`);
    expect(readdirSync(sshd.inbox)).toEqual(names);
    expect(received(sshd)).toEqual((await download(await open())).rows);

    await shop.admin('PATCH', '/products/ebook', { price: 900 });
    await tillgate.advance(HOUR);
    await endedRuns(shop, 2);
    expect(readdirSync(sshd.inbox)).toEqual(names);
    expect(received(sshd)[0]).toMatchObject({ item_id: 'ebook', price: '9.00 USD' });
    expect([...writtenTo]).toEqual(Array(6).fill(expect.stringMatching(/^\..*\.part$/)));
    expect((await shop.admin('GET', '')).text).not.toContain('PRIVATE KEY');
  });

  test("old shards and abandoned parts are removed, and other people's files are not", async () => {
    const sshd = await startSshd();
    const { shop } = await deliverTo(sshd.settings, { shard_items: 2 });
    for (const name of [`.${shop.id}-0001.parquet.0123abcd.part`, 'other-0002.parquet']) {
      writeFileSync(join(sshd.inbox, name), '');
    }
    await shop.change({ feeds: { ...URLS, openai: { sftp: sshd.settings, format: 'csv.gz' } } });
    await endedRuns(shop, 2);
    expect(readdirSync(sshd.inbox)).toEqual(['other-0002.parquet', `${shop.id}-0001.csv.gz`]);
  });

  test('a wrong host key is refused before signing in, and the right one is then taken', async () => {
    const sshd = await startSshd();
    const { shop, run } = await deliverTo({ ...sshd.settings, host_key: sshd.publicKey('client') });
    expect(run.error).toContain(`${sshd.settings.host_key}, which is not the pinned one`);
    expect(await tillgateFeed(shop, 'send')).toMatchObject({ code: 1, err: expect.stringContaining(run.error) });
    expect((await tillgateFeed(shop, 'status')).out).toContain(run.error);
    expect([readdirSync(sshd.inbox), sshd.log.includes('Accepted')]).toEqual([[], false]);

    await shop.change({
      feeds: { ...URLS, openai: { sftp: { ...sshd.settings, host_key: sshd.publicKey('second') } } },
    });
    expect((await tillgateFeed(shop, 'send', 'openai')).out).toContain('Items sent in this run: 5');
    expect(received(sshd)).toHaveLength(5);
  });

  test('a server that cannot rename over a file still gets its shards replaced', async () => {
    const sshd = await startSshd('-P posix-rename');
    const { shop } = await deliverTo(sshd.settings);
    expect(await sendNow(shop, 'openai')).toMatchObject({ error: null });
    expect(received(sshd)).toHaveLength(5);
  });

  test('a failed delivery says why, and leaves the last good shards in place', async () => {
    const sshd = await startSshd();
    const { shop } = await deliverTo(sshd.settings);
    const failing = [
      [{ folder: join(sshd.inbox, 'absent') }, URLS, 'No such file'],
      [{ private_key: undefined, password: 'wrong' }, URLS, 'authentication methods failed'],
      [{ private_key: '-----BEGIN PRIVATE KEY-----' }, URLS, 'Cannot parse privateKey'],
      [{}, {}, 'No product is fit'],
    ];
    for (const [change, urls, cause] of failing) {
      await shop.change({ feeds: { ...urls, openai: { sftp: { ...sshd.settings, ...change } } } });
      expect((await sendNow(shop, 'openai')).error).toContain(cause);
    }
    expect(received(sshd)).toHaveLength(5);
  });

  test('outside the sandbox, a server on this machine is refused when it is saved and when it is dialled', async () => {
    const { settings } = await startSshd();
    expect(() => checkFeeds(feedSettings.parse({ openai: { sftp: settings } }), false)).toThrow(
      'must be a public host',
    );
    const targets = new Targets(false);
    expect(() => targets.connect(settings.host, settings.port)).toThrow('not a public address');
    expect((await once(targets.connect('localhost', settings.port), 'error'))[0].message).toContain('not at a public');
  });
});
