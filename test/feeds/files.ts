import { gunzipSync } from 'node:zlib';
import { tableFromIPC } from '@uwdata/flechette';
import { parse } from 'csv-parse/sync';
import { readParquet } from 'parquet-wasm/node';
import { expect } from 'vitest';
import { ADMIN_KEY } from '../support/installation.ts';
import { waitUntil } from '../support/tillgate.ts';

/** With these, a product needs no link or picture of its own. */
export const URLS = { product_url: 'https://shop.example/p/{group_id}', image_url: 'https://shop.example/{id}.jpg' };

/** A cell, where there is one, in the form that it has in JSON Lines. */
function fromCell(name, value) {
  if (name === 'variant_dict') return JSON.parse(value);
  if (name === 'target_countries') return typeof value === 'string' ? value.split(',') : [...value];
  return /^(is|listing)_/.test(name) ? { true: true, false: false }[value] : value;
}

const fromCells = (row) =>
  Object.fromEntries(
    Object.entries(row).flatMap(([name, value]) =>
      value === null || value === '' ? [] : [[name, fromCell(name, value)]],
    ),
  );

/** Parquet is read by Apache Arrow's Rust library, which shares nothing with the writer. */
export function rowsIn(bytes, format) {
  if (format === 'parquet') {
    const table = tableFromIPC(readParquet(bytes).intoIPCStream());
    return table.toArray().map(fromCells);
  }
  const text = gunzipSync(bytes).toString();
  if (format === 'csv.gz') return parse(text, { columns: true }).map(fromCells);
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export async function download(shop, format = 'jsonl.gz', cursor = undefined) {
  const query = new URLSearchParams({ format, ...(cursor && { cursor }) });
  const response = await fetch(`${shop.server.url}/admin/v1/shops/${shop.id}/feeds/openai?${query}`, {
    headers: { authorization: `Bearer ${ADMIN_KEY}` },
  });
  expect(response.status).toBe(200);
  const rows = rowsIn(Buffer.from(await response.arrayBuffer()), format);
  const run = (await shop.admin('GET', `/feed-runs/${response.headers.get('tillgate-feed-run')}`)).body;
  return { rows, run, byId: Object.fromEntries(rows.map((row) => [row.item_id, row])) };
}

/** The feed's runs that have ended, oldest first, once there are this many. */
export const endedRuns = (shop, count) =>
  waitUntil(async () => {
    const runs = (await shop.list('feed-runs')).filter((run) => run.ended_at && run.feed !== 'download').reverse();
    expect(runs).toHaveLength(count);
    return runs;
  });

export async function sendNow(shop, feed) {
  const { id } = (await shop.admin('POST', `/feeds/${feed}/runs`, {})).body;
  return waitUntil(async () => {
    const { body } = await shop.admin('GET', `/feed-runs/${id}`);
    expect(body.ended_at).toBeTruthy();
    return body;
  });
}

export const problemsIn = ({ problems }) => Object.fromEntries(problems.map(({ code, ids }) => [code, ids]));

export const manyProducts = (count, groupOf = (n) => (n % 3 ? `g${n % 50}` : '')) =>
  `id,title,price,group_id\n${Array.from({ length: count }, (_, n) => `p${n},Product ${n},${n + 1},${groupOf(n)}`).join('\n')}`;
