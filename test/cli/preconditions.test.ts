import { expect, test } from 'vitest';
import { useSharedTillgate } from '../support/tillgate.ts';
import { runWithFile } from './run-with-file.ts';

const tillgate = useSharedTillgate();

test('apply --if-match keeps an edit that was made since the last apply', async () => {
  const shop = await tillgate.openShop();
  const applyShop = (...flags) =>
    runWithFile(shop.server, ['apply', ...flags], JSON.stringify({ ...shop.document, id: shop.id }));
  const [, etag] = /ETag: (.+)/.exec((await applyShop()).stdout);
  expect((await applyShop('--if-match', etag)).stderr).toBe('');
  await shop.admin('PATCH', '', { name: 'Renamed' });
  expect((await applyShop('--if-match', etag)).stderr).toContain('has changed since');
  expect((await applyShop('--new')).stderr).toContain('already exists');
  expect((await shop.admin('GET', '')).body.name).toBe('Renamed');
});

test('policy save takes --new and --if-match', async () => {
  const shop = await tillgate.openShop();
  const savePolicy = (...flags) =>
    runWithFile(shop.server, ['policy', 'save', '--shop', shop.id, '--json', ...flags, 'house'], 'per_order_max: 100');
  const { etag } = JSON.parse((await savePolicy('--new')).stdout);
  expect((await savePolicy('--new')).stderr).toContain('already exists');
  expect(JSON.parse((await savePolicy('--if-match', etag)).stdout).version).toBe(2);
  expect((await savePolicy('--if-match', etag)).stderr).toContain('has changed since');
});
