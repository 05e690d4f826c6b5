import { formatMoney } from '../../core/money.ts';
import type { LineQuantity } from '../../core/order.ts';
import { SetupError } from '../../platform/setup-error.ts';
import { AdminClient, type Options } from '../admin-client.ts';
import { readAmount } from '../amounts.ts';
import { printJson } from '../output.ts';

interface ServiceOptions extends Options {
  line?: string[];
  shipping?: boolean;
  restock?: boolean;
  shipped?: boolean;
  force?: boolean;
  reason?: string;
  status?: string;
  carrier?: string;
  trackingNumber?: string;
  trackingUrl?: string;
}

interface Refund {
  id: string;
  amount: number;
  status: string;
}

interface Order {
  status: string;
  currency: string;
  refundable: number;
  refunds: Refund[];
}

const pathOf = (orderId: string): string => `/orders/${encodeURIComponent(orderId)}`;

/** `mug=2`, or `mug` for one. */
function readLine(typed: string): LineQuantity {
  const [, id = typed, quantity = '1'] = /^(.+)=(\d+)$/.exec(typed) ?? [];
  return { id, quantity: Number(quantity) };
}

const describe = ({ id, amount, status }: Refund, currency: string): string =>
  `Refund ${id} of ${formatMoney(amount, currency)}: ${status}${status === 'failed' ? '. See `tillgate cases`' : ''}.`;

export async function refund(orderId: string, amount: string | undefined, options: ServiceOptions): Promise<void> {
  const { line, shipped, shipping, restock, reason } = options;
  if ((amount === undefined) === !(line || shipping))
    throw new SetupError('Give either an amount, or --line and --shipping.');
  if (shipped !== undefined && !line) throw new SetupError('--shipped and --no-shipped need --line.');
  const client = new AdminClient(options);
  const { currency } = await client.inShop<Order>('GET', pathOf(orderId));
  const made = await client.inShop<Refund>('POST', `${pathOf(orderId)}/refunds`, {
    amount: amount === undefined ? undefined : readAmount(amount, currency),
    line_items: line?.map((typed) => ({ ...readLine(typed), shipped })),
    shipping,
    restock,
    reason,
  });
  if (made.status === 'failed') process.exitCode = 1;
  if (options.json) return printJson(made);
  console.log(describe(made, currency));
}

export async function fulfill(orderId: string, options: ServiceOptions): Promise<void> {
  const order = await new AdminClient(options).inShop<Order>('POST', `${pathOf(orderId)}/fulfillments`, {
    status: options.status,
    line_items: options.line?.map(readLine),
    carrier: options.carrier,
    tracking_number: options.trackingNumber,
    tracking_url: options.trackingUrl,
    force: options.force,
  });
  if (options.json) return printJson(order);
  console.log(`${orderId} is ${order.status}.`);
}

export async function cancel(orderId: string, options: ServiceOptions): Promise<void> {
  const { restock, reason } = options;
  const order = await new AdminClient(options).inShop<Order>('POST', `${pathOf(orderId)}/cancel`, { restock, reason });
  const { status, refunds, refundable, currency } = order;
  // Cancelling reserves all that is refundable, so an amount is left only if its refund failed.
  if (refundable > 0) process.exitCode = 1;
  if (options.json) return printJson(order);
  const warning = refundable > 0 ? `, but ${formatMoney(refundable, currency)} has not been refunded` : '';
  console.log([`${orderId} is ${status}${warning}.`, ...refunds.map((each) => describe(each, currency))].join('\n'));
}
