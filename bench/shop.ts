import { PRODUCT_COUNT } from './load.ts';

export interface Installation {
  url: string;
  adminKey: string;
}

/** Every checkout is counted against a rate limit, judged by a policy, and draws on a daily budget. */
const KEY = {
  name: 'Bench',
  rate_limit_per_minute: 100_000_000,
  policy: { per_order_max: 100_000_000, per_day_max: 999_999_999_999 },
};

export async function admin<T>(
  { url, adminKey }: Installation,
  method: string,
  path: string,
  body?: unknown,
): Promise<T> {
  const headers = { authorization: `Bearer ${adminKey}`, 'content-type': 'application/json' };
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const response = await fetch(`${url}/admin/v1/shops/${path}`, { method, headers, body: text });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as T;
}

export const importProducts = (at: Installation, shopId: string, rows: string[]) =>
  admin(at, 'POST', `${shopId}/products/import`, ['id,title,price,stock', ...rows].join('\n'));

export async function newKey(at: Installation, shopId: string, settings?: object): Promise<string> {
  return (await admin<{ secret: string }>(at, 'POST', `${shopId}/keys`, { ...KEY, ...settings })).secret;
}

/** Makes a shop with stocked products, and answers a key to it. */
export async function openShop(at: Installation, id: string, providerUrl: string, products = PRODUCT_COUNT) {
  await admin(at, 'PUT', id, {
    name: 'Bench',
    currency: 'usd',
    country: 'US',
    payments: { stripe: { secret_key: `sk_test_${id}`, api_base: providerUrl } },
    tax: { rates: [{ country: 'US', state: 'CA', percent: '8' }] },
    shipping: Object.entries({ standard: 500, express: 1500 }).map(([id, amount]) => ({
      id,
      title: id,
      carrier: 'USPS',
      amount,
      countries: ['US'],
      days: [4, 5],
    })),
  });
  const rows = Array.from(
    { length: products },
    (_, n) => `sku_${n},Product ${n},${((500 + n) / 100).toFixed(2)},100000000`,
  );
  await importProducts(at, id, rows);
  return newKey(at, id);
}
