import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { ADMIN_KEY, CLI } from './installation.ts';

/** Buys something, and answers the admin's handle on its order. */
export async function placeOrder(shop, fields, payment) {
  const session = await shop.agent.buy(fields, payment);
  expect(session.status, JSON.stringify(session)).toBe('completed');
  const path = `/orders/${session.order.id}`;
  const post = (call) => (body, headers) => shop.admin('POST', `${path}/${call}`, body, headers);
  const read = async () => (await shop.admin('GET', path)).body;
  const { id, total, payment: paid } = await read();
  return {
    id,
    total,
    intentId: paid?.reference,
    read,
    refund: post('refunds'),
    fulfil: post('fulfillments'),
    cancel: post('cancel'),
  };
}

export const units = (quantities) => Object.entries(quantities).map(([id, quantity]) => ({ id, quantity }));

export const createKeyHeader = () => ({ 'idempotency-key': randomUUID() });

/** Runs a `tillgate` command on the shop. Rejects if its exit code is not 0. */
export const runCommand = (shop, ...args) =>
  promisify(execFile)(process.execPath, [CLI, ...args, '--shop', shop.id], {
    env: { TILLGATE_URL: shop.server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY },
  });

/** The amounts that Stripe has sent back or is sending, by its own ledger. */
export const paidBack = (shop) => shop.refunds().flatMap(({ status, amount }) => (status === 'failed' ? [] : amount));

/** Sends every event so far, newest first, as a provider that keeps no order might. */
export async function deliverEvents(shop) {
  for (const event of shop.events().reverse()) expect(await shop.deliver(event)).toBe(200);
}
