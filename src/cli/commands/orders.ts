import type { Command } from 'commander';
import { inShop, paged } from './options.ts';

const servicing = () => import('../actions/order-servicing.ts');

export function declareOrders(program: Command): void {
  paged(program.command('orders [id]'))
    .description('list orders, or show one')
    .option('--pdf <file>', "save a booking's e-ticket or voucher")
    .option('--search <text>', "an id, a confirmation code, a payment reference, or the buyer's email or name")
    .option('--status <statuses>', 'separated by commas')
    .option('--from <day>', "in the shop's time zone, as YYYY-MM-DD")
    .option('--to <day>', 'up to and including this day')
    .option('--csv', 'print all that match as CSV')
    .action(async (id, options) => (await import('../actions/orders.ts')).orders(id, options));

  inShop(program.command('fulfill <order>'))
    .description('mark an order, or some of its lines, as on its way')
    .option('--status <status>', 'processing, shipped or delivered', 'shipped')
    .option('--line <id=quantity...>', 'only these units')
    .option('--carrier <name>', 'who carries it')
    .option('--tracking-number <number>', "the carrier's number for the parcel")
    .option('--tracking-url <url>', 'where the buyer can follow it')
    .option('--force', 'send the units although the order is disputed or fully refunded')
    .action(async (id, options) => (await servicing()).fulfill(id, options));

  inShop(program.command('refund <order> [amount]'))
    .description('refund an amount such as 12.50, or what some lines paid')
    .option('--line <id=quantity...>', 'refund these units')
    .option('--shipped', 'those units have shipped')
    .option('--no-shipped', 'those units have not shipped, and will not be sent')
    .option('--shipping', 'refund the shipping')
    .option('--restock', 'put the units back on sale')
    .option('--idempotency-key <key>', 'refund once for this key; a new key repeats a recent refund')
    .option('--reason <text>', 'kept with the refund')
    .action(async (id, amount, options) => (await servicing()).refund(id, amount, options));

  inShop(program.command('cancel <order>'))
    .description('cancel and refund an order that has not shipped')
    .option('--no-restock', 'do not put its units back on sale')
    .option('--reason <text>', 'kept with the refund')
    .action(async (id, options) => (await servicing()).cancel(id, options));

  paged(program.command('trace <id>'))
    .description("show a session's or an order's trace; --json has each call's input and verdict")
    .action(async (id, options) => (await import('../actions/trace.ts')).trace(id, options));

  inShop(program.command('reconcile'))
    .description("check a period's orders against the provider's payments, and fail on any finding")
    .option('--from <day>', "a day in the shop's time zone, or a time (default: 4 days before the end)")
    .option('--to <day>', 'the last day or time to include (default: now)')
    .option('--exclusive', 'also report payments that Tillgate did not make')
    .action(async (options) => (await import('../actions/reconcile.ts')).reconcile(options));
}
