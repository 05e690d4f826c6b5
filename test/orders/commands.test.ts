import { expect, test } from 'vitest';
import { paidBack, placeOrder, runCommand } from '../support/orders.ts';
import { useSharedTillgate } from '../support/tillgate.ts';

const tillgate = useSharedTillgate();

test('the commands say which units a refund is for, repeat one under a key, and override a hold', async () => {
  const shop = await tillgate.openShop();
  const order = await placeOrder(shop, { items: { mug: 4 } });
  const runOrderCommand = (command, ...args) => runCommand(shop, command, order.id, ...args);
  await order.fulfil({ status: 'shipped', line_items: [{ id: 'mug', quantity: 1 }] });

  await expect(runOrderCommand('refund', '--line', 'mug')).rejects.toThrow('--shipped or --no-shipped');
  await runOrderCommand('refund', '--line', 'mug', '--no-shipped');
  await expect(runOrderCommand('refund', '--line', 'mug', '--no-shipped')).rejects.toThrow('--idempotency-key');
  await runOrderCommand('refund', '--line', 'mug', '--no-shipped', '--idempotency-key', 'second');
  await runOrderCommand('refund', '--line', 'mug', '--shipped');
  const { refunds, refundable } = await order.read();
  expect(refunds.map(({ line_items }) => line_items[0].shipped)).toEqual([false, false, true]);
  expect(paidBack(shop)).toHaveLength(3);

  await order.refund({ amount: refundable });
  await expect(runOrderCommand('fulfill')).rejects.toThrow('--force');
  expect((await runOrderCommand('fulfill', '--force')).stdout).toContain('is shipped');
});
