import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Targets } from '../../../src/platform/targets.ts';
import { download } from '../../../src/verticals/retail/import/download.ts';
import { saveSource } from '../../../src/verticals/retail/import/sources.ts';
import { onPostgres, serveHere } from '../../support/installation.ts';
import { placeOrder } from '../../support/orders.ts';
import { useDedicatedTillgate, waitUntil } from '../../support/tillgate.ts';
import { lines } from './import/product-file.ts';

const tillgate = useDedicatedTillgate();

const lamps = (stock, ...rows) => lines('id,title,price,stock', `lamp,Lamp,25.00,${stock}`, ...rows);
const everything = (stock) => lamps(stock, 'mug,Mug,10.00,', 'ebook,E-book,8.00,');
const onSale = async (shop) => (await shop.list('products')).filter(({ active }) => active).map(({ id }) => id);
const now = () => new Date().toISOString();

const upload = (shop, file, query, headers) =>
  shop.admin('POST', `/products/import?${new URLSearchParams(query)}`, file, {
    'content-type': 'text/csv',
    ...headers,
  });

describe('a count', () => {
  test('of what is available loses what was sold since it was taken, and not what was sold before or put back', async () => {
    const shop = await tillgate.openShop({ products: lamps(10) });
    await shop.agent.buy({ items: { lamp: 1 } });
    const as_of = now();
    await shop.agent.buy({ items: { lamp: 2 } });
    const { order } = await shop.agent.buy({ items: { lamp: 4 } });
    await shop.admin('POST', `/orders/${order.id}/cancel`, {});
    const count_type = 'available';
    expect((await upload(shop, lamps(20), { as_of, count_type })).body).toMatchObject({ as_of, sold_since: 2 });
    expect(await shop.stock('lamp')).toBe(18);
    await upload(shop, lamps(1), { modified_at: as_of, count_type });
    expect(await shop.stock('lamp')).toBe(0);
  });

  test('in a file that was seen before is as old as it was then, unless the merchant says otherwise', async () => {
    const shop = await tillgate.openShop({ products: lamps(5) });
    await (await placeOrder(shop, { items: { lamp: 2 } })).fulfil({ status: 'shipped' });
    for (const query of [{}, { modified_at: now() }]) {
      expect((await upload(shop, lamps(5), query)).body).toMatchObject({ added: 0, changed: 0, sold_since: 2 });
      expect(await shop.stock('lamp')).toBe(3);
    }
    await upload(shop, lamps(5), { as_of: now() });
    expect(await shop.stock('lamp')).toBe(5);
  });

  test('does not replace a later one, and cannot be from the future', async () => {
    const shop = await tillgate.openShop();
    const as_of = now();
    await shop.admin('PATCH', '/products/lamp', { stock: 1 });
    expect((await upload(shop, lamps(9), { as_of })).body.superseded).toBe(1);
    await shop.admin('POST', '/products/bulk', { as_of, updates: [{ id: 'lamp', stock: 9 }] });
    expect((await upload(shop, lamps(9), { as_of: '2999-01-01T00:00:00Z' })).body.param).toBe('$.as_of');
    expect(await shop.stock('lamp')).toBe(1);
  });

  /** Enough to make a file large, so that its counts are written beside its products. */
  const others = (stock) => Array.from({ length: 4500 }, (_, n) => `p${n},One of many products,1,${stock}`);

  test.each([
    ['a small file, or any on the embedded database, changes nothing', [], 2],
    ...(onPostgres ? [['a large file leaves only true counts behind', others(1), 4]] : []),
  ])('when the commit fails, %s', async (_, rows, left) => {
    const shop = await tillgate.openShop();
    const as_of = now();
    await sleep(2);
    await shop.agent.buy({ items: { lamp: 1 } });
    const file = lamps(5, ...rows).replace('25.00', '30.00');
    const { prisma } = tillgate.server.services;
    await prisma.$executeRaw`ALTER TABLE import_runs ADD CONSTRAINT failing CHECK (status <> 'applied') NOT VALID`;
    const failed = await upload(shop, file, { as_of });
    await prisma.$executeRaw`ALTER TABLE import_runs DROP CONSTRAINT failing`;
    expect(failed.status).toBeGreaterThanOrEqual(500);
    expect((await shop.admin('GET', '/products/lamp')).body).toMatchObject({ price: 2500, stock: left });

    await shop.agent.buy({ items: { lamp: 1 } });
    await upload(shop, file, { as_of });
    expect((await shop.admin('GET', '/products/lamp')).body).toMatchObject({ price: 3000, stock: 3 });
  });

  test('in a file that failed to import before is as old as it was then', async () => {
    const shop = await tillgate.openShop();
    expect((await upload(shop, lamps(3), { missing: 'withdraw', max_missing_percent: 0 })).status).toBe(409);
    await (await placeOrder(shop, { items: { lamp: 1 } })).fulfil({ status: 'shipped' });
    await shop.import(lamps(3));
    expect(await shop.stock('lamp')).toBe(2);
  });

  test('comes out exact while buyers race the import', async () => {
    const shop = await tillgate.openShop({ products: lamps(100, ...others(1)) });
    let [importing, sold] = [true, 0];
    const imported = upload(shop, lamps(500, ...others(2)), { as_of: now() }).finally(() => (importing = false));
    const buyer = async () => {
      while (importing && sold < 90) if ((await shop.agent.buy({ items: { lamp: 1 } })).order) sold++;
    };
    await Promise.all([imported, buyer(), buyer(), buyer()]);
    expect(await Promise.all(['lamp', 'p0', 'p999'].map((id) => shop.stock(id)))).toEqual([500 - sold, 2, 2]);
  });
});

test('a bulk update sets prices and stock once, and names the ids that it does not know', async () => {
  const shop = await tillgate.openShop();
  const updates = [
    { id: 'lamp', stock: 7 },
    { id: 'mug', price: 1100, stock: 2 },
    { id: 'nothing', price: 1 },
  ];
  const send = (body) => shop.admin('POST', '/products/bulk', body, { 'idempotency-key': String(body.updates.length) });
  expect((await send({ updates })).body).toMatchObject({ updated: 2, skipped: [{ id: 'nothing' }] });
  expect((await shop.agent.buy()).line_items[0].unit_amount).toBe(1100);
  await send({ updates });
  expect([await shop.stock('lamp'), await shop.stock('mug')]).toEqual([7, 1]);
  expect((await send({ updates: [updates[0], updates[0]] })).body.param).toBe('$.updates[1]');
});

test('what a file lacks is withdrawn if asked, unless that is most of the catalogue', async () => {
  const shop = await tillgate.openShop();
  const refused = await upload(shop, lamps(9), { missing: 'withdraw' });
  expect(refused).toMatchObject({ status: 409, body: { message: expect.stringContaining('lacks 2 of the 3') } });
  expect([await onSale(shop), await shop.stock('lamp')]).toEqual([['ebook', 'lamp', 'mug'], 3]);
  expect((await upload(shop, lamps(9), { missing: 'withdraw', max_missing_percent: 67 })).body.withdrawn).toBe(2);
  const withdrawnAt = async () =>
    (await tillgate.server.services.prisma.product.findFirst({ where: { shopId: shop.id, id: 'mug' } })).withdrawnAt;
  expect([await onSale(shop), await withdrawnAt()]).toEqual([['lamp'], expect.any(Date)]);
  await shop.import(everything(9));
  expect(await withdrawnAt()).toBeNull();
  const runs = await shop.list('imports');
  expect(runs.map(({ status }) => status)).toEqual(['applied', 'applied', 'failed', 'applied']);
  expect((await shop.admin('GET', `/imports/${runs[2].id}`)).body.error.code).toBe('too_many_missing');
});

test('an upload can report its progress, and ends with its report or its error', async () => {
  const shop = await tillgate.openShop();
  const follow = async (file) =>
    (await upload(shop, file, {}, { accept: 'application/x-ndjson' })).text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const said = await follow(lamps(1));
  expect([said[0].progress.phase, said.at(-1).report.imported]).toEqual(['reading', 1]);
  expect((await follow(lamps('"1'))).at(-1).error.code).toBe('unreadable_file');
});

describe('a scheduled import', () => {
  /** A merchant's web server on loopback. `answer` may be replaced. */
  async function startHost(answer) {
    const host = { answer, requests: [] };
    const server = createServer((request, response) => {
      host.requests.push(request);
      host.answer(response);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return Object.assign(host, { url: `http://127.0.0.1:${server.address().port}/products.csv` });
  }

  /** Does something that starts a run, and answers that run. */
  async function runAfter(shop, start) {
    const before = (await shop.list('imports')).length;
    await start();
    return waitUntil(async () => {
      const runs = await shop.list('imports');
      expect([runs.length, (await shop.admin('GET', '/import-source')).body.running]).toEqual([before + 1, false]);
      return runs[0];
    });
  }

  function schedule(shop, settings) {
    onTestFinished(() => shop.admin('DELETE', '/import-source'));
    return runAfter(shop, () => shop.admin('PUT', '/import-source', settings));
  }

  test('runs at once and then on time, once for all processes, and passes over a file that has not changed', async () => {
    if (onPostgres) onTestFinished((await serveHere(tillgate.env)).stop);
    const shop = await tillgate.openShop();
    const host = await startHost((response) =>
      sleep(1200).then(() => response.end(lamps(8, 'mug,Mug,12,', 'bad,Bad,,'))),
    );
    expect(await schedule(shop, { url: `${host.url}?token=secret`, every_minutes: 30 })).toMatchObject({
      source: 'url',
      report: { imported: 2, withdrawn: 1, skipped: [{ row: 4 }], skipped_count: 1 },
    });
    await shop.agent.buy({ items: { lamp: 1 } });
    expect((await runAfter(shop, () => tillgate.advance(1800))).status).toBe('unchanged');
    expect([host.requests.length, await shop.stock('lamp')]).toEqual([2, 7]);
    expect((await shop.admin('GET', '/import-source')).body.url).toBe(host.url);
  });

  test('goes by Last-Modified, unpacks gzip, and follows a redirect without its password', async () => {
    const shop = await tillgate.openShop({ products: everything('') });
    const headers = { 'last-modified': new Date().toUTCString() };
    await (await placeOrder(shop, { items: { lamp: 2 } })).fulfil({ status: 'shipped' });
    const mirror = await startHost((response) => response.writeHead(200, headers).end(gzipSync(everything(10))));
    const host = await startHost((response) => response.writeHead(302, { location: mirror.url }).end());
    await schedule(shop, { url: host.url, authorization: 'Bearer secret' });
    expect(await shop.stock('lamp')).toBe(8);
    expect([host, mirror].map(({ requests }) => requests[0].headers.authorization)).toEqual([
      'Bearer secret',
      undefined,
    ]);
  });

  test('changes nothing when the download fails or is cut short, says why, and mends itself', async () => {
    const shop = await tillgate.openShop();
    const host = await startHost((response) => response.writeHead(503).end());
    expect((await schedule(shop, { url: host.url })).error.message).toContain('answered 503');
    const file = everything(9);
    for (const [answer, cause] of [
      [(response) => response.write(file.slice(0, -19), () => response.destroy()), 'download was cut short'],
      [(response) => response.end(gzipSync(file).subarray(0, -12)), 'download was cut short'],
      [(response) => response.end(lamps(9)), 'lacks 2 of the 3'],
      [(response) => response.writeHead(302, { location: host.url }).end(), 'redirects more than'],
      // This mock's own port, by a scheme that is not allowed.
      [
        (response) => response.writeHead(302, { location: host.url.replace('http', 'ftp') }).end(),
        'could not be fetched',
      ],
    ]) {
      host.answer = answer;
      const { error } = await runAfter(shop, () => shop.admin('POST', '/import-source/run'));
      expect(error.message).toContain(cause);
    }
    expect([await onSale(shop), await shop.stock('lamp')]).toEqual([['ebook', 'lamp', 'mug'], 3]);
    host.answer = (response) => response.end(file);
    expect((await runAfter(shop, () => tillgate.advance(600))).status).toBe('applied');
  });

  test('is not sent to a private address outside the sandbox, whether typed or stored', async () => {
    const shop = await tillgate.openShop();
    const host = await startHost((response) => response.end());
    const settings = { url: host.url };
    await expect(saveSource({ ...tillgate.server.services, sandbox: false }, shop.id, settings)).rejects.toThrow(
      'public https',
    );
    await expect(download(new Targets(false), settings, new AbortController().signal)).rejects.toThrow('public https');
    expect(host.requests).toEqual([]);
  });
});
