import { randomUUID } from 'node:crypto';
import { Client } from 'undici';
import { untilIdle } from './processes.ts';

export const PRODUCT_COUNT = 1000;

export interface Target {
  name: string;
  url: string;
  key: string;
  apiVersion: string;
  /** Processes that share the load, in place of the one at `url`. Each client keeps to one unless it `roams`. */
  fleet?: { urls: string[]; roams: boolean };
  /** One for each shop, in place of `key`. */
  keys?: string[];
}

export interface Load {
  clients: number;
  seconds: number;
  lines: number;
  /** How many there are to choose from. */
  products?: number;
  /** Everyone wants this. A checkout that finds it sold out counts like one that buys it. */
  rushFor?: string;
  /** Told of each answer. */
  watch?(step: 'create' | 'update' | 'complete', ms: number, status: string): void;
}

const oneOf = <T>(items: readonly T[]): T => items[Math.floor(Math.random() * items.length)] as T;

const ADDRESS = {
  name: 'Bench Buyer',
  line_one: '1 Market St',
  city: 'San Francisco',
  state: 'CA',
  country: 'US',
  postal_code: '94105',
};

/** The three bodies of a checkout, in a version's own words. */
export function bodiesFor(apiVersion: string, lines: number, onlyId?: string, products = PRODUCT_COUNT) {
  const first = Math.floor(Math.random() * products);
  const items = Array.from({ length: lines }, (_, line) => ({
    id: onlyId ?? `sku_${(first + line * 7) % products}`,
    quantity: 1 + (line % 2),
  }));
  const payment = { payment_data: { token: 'spt_ok', provider: 'stripe' } };
  if (apiVersion < '2025-12-12')
    return [{ items, fulfillment_address: ADDRESS }, { fulfillment_option_id: 'express' }, payment];
  if (apiVersion < '2026-01-30') {
    const choice = { type: 'shipping', shipping: { option_id: 'express', item_ids: [] } };
    return [{ items, fulfillment_details: { address: ADDRESS } }, { selected_fulfillment_options: [choice] }, payment];
  }
  const instrument = { type: 'card', credential: { type: 'spt', token: 'spt_ok' } };
  return [
    { line_items: items, currency: 'usd', capabilities: {}, fulfillment_details: { address: ADDRESS } },
    { selected_fulfillment_options: [{ type: 'shipping', option_id: 'express', item_ids: items.map(({ id }) => id) }] },
    { payment_data: { handler_id: 'card_tokenized', instrument } },
  ];
}

async function post(connection: Client, path: string, key: string, { name, apiVersion }: Target, body: unknown) {
  const response = await connection.request({
    method: 'POST',
    path,
    headers: {
      authorization: `Bearer ${key}`,
      'api-version': apiVersion,
      'idempotency-key': randomUUID(),
      'content-type': 'application/json',
    },
    body: JSON.stringify(body),
  });
  const session = (await response.body.json()) as { id: string; status: string };
  if (response.statusCode >= 300)
    throw new Error(`${name} answered ${response.statusCode}: ${JSON.stringify(session)}`);
  return session;
}

/** One buyer after another, on connections of its own. Answers how many checkouts it finished: at least one. */
async function shop(target: Target, load: Load, index: number, untilMs: number): Promise<number> {
  const { urls = [target.url], roams } = target.fleet ?? {};
  const connections = (roams ? urls : [urls[index % urls.length] as string]).map(
    (url) => new Client(new URL(url).origin),
  );
  const base = `${new URL(target.url).pathname.replace(/\/$/, '')}/checkout_sessions`;
  let finished = 0;
  try {
    for (; finished === 0 || performance.now() < untilMs; finished++) {
      const key = target.keys ? oneOf(target.keys) : target.key;
      const step = async (name: 'create' | 'update' | 'complete', path: string, body: unknown) => {
        const startedAtMs = performance.now();
        const session = await post(oneOf(connections), base + path, key, target, body);
        load.watch?.(name, performance.now() - startedAtMs, session.status);
        return session;
      };
      const [create, update, complete] = bodiesFor(target.apiVersion, load.lines, load.rushFor, load.products);
      const { id } = await step('create', '', create);
      await step('update', `/${id}`, update);
      const { status } = await step('complete', `/${id}/complete`, complete);
      const soldOut = load.rushFor && status === 'not_ready_for_payment';
      if (status !== 'completed' && !soldOut) throw new Error(`${target.name} left a checkout ${status}`);
    }
    return finished;
  } finally {
    await Promise.all(connections.map((connection) => connection.destroy()));
  }
}

/** Checkouts a second. Any error stops the benchmark, since a fast failure is not speed. */
export async function measure(target: Target, load: Load): Promise<number> {
  const startedAtMs = performance.now();
  const untilMs = startedAtMs + load.seconds * 1000;
  const counts = await Promise.all(
    Array.from({ length: load.clients }, (_, index) => shop(target, load, index, untilMs)),
  );
  return counts.reduce((total, count) => total + count) / ((performance.now() - startedAtMs) / 1000);
}

/** Measures each in turn, round after round, so that all meet the same noise. Answers each one's rates. */
export async function interleave(runs: [Target, Load][], rounds: number): Promise<number[][]> {
  const rates = runs.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, run] of runs.entries()) {
      await untilIdle();
      rates[index]?.push(await measure(...run));
    }
  }
  return rates;
}

/** The median of the rounds' own ratios. */
export const ratioOf = (rates: number[] = [], base: number[] = []): number =>
  Number(median(rates.map((rate, round) => rate / (base[round] ?? Number.NaN))).toFixed(2));

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
