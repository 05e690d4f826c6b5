import { writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { formatMoney } from '../../core/money.ts';
import { SetupError } from '../../platform/setup-error.ts';
import { AdminClient, type Options, queryOf } from '../admin-client.ts';
import { explain } from '../files.ts';
import { list } from '../listing.ts';
import { printJson } from '../output.ts';

interface Order {
  id: string;
  created_at: string;
  total: number;
  currency: string;
  line_items: { title: string; quantity: number }[];
  booking?: { confirmation_code: string; headline: string };
}

async function saveBooking(id: string | undefined, file: string, options: Options): Promise<void> {
  if (!id) throw new SetupError('Name the order: tillgate orders ord_… --pdf ticket.pdf');
  const { body } = await new AdminClient(options).download(`/orders/${encodeURIComponent(id)}/booking/pdf`);
  await writeFile(file, body, { flag: 'wx' }).catch(explain(file));
  console.log(`Wrote ${file}.`);
}

type OrderOptions = Options & { csv?: boolean } & Partial<Record<'pdf' | 'search' | 'status' | 'from' | 'to', string>>;

const filtersOf = ({ search: query, status, from, to }: OrderOptions) => ({ query, status, from, to });

async function exportOrders(options: OrderOptions): Promise<void> {
  const { body } = await new AdminClient(options).download(`/orders.csv?${queryOf(filtersOf(options))}`);
  await pipeline(body, process.stdout);
}

export async function orders(id: string | undefined, options: OrderOptions): Promise<void> {
  if (options.csv) return exportOrders(options);
  if (options.pdf) return saveBooking(id, options.pdf, options);
  if (id) return printJson(await new AdminClient(options).inShop('GET', `/orders/${encodeURIComponent(id)}`));
  return list<Order>(
    '/orders',
    options,
    ({ id, created_at, total, currency, line_items, booking }) => ({
      id,
      created: created_at,
      total: formatMoney(total, currency),
      items: booking
        ? `${booking.confirmation_code}: ${booking.headline}`
        : line_items.map(({ title, quantity }) => `${quantity} × ${title}`).join(', '),
    }),
    filtersOf(options),
  );
}
