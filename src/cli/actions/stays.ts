import { formatMoney } from '../../core/money.ts';
import { SetupError } from '../../platform/setup-error.ts';
import type { StaysDocument } from '../../verticals/stays/document.ts';
import { AdminClient, type Options } from '../admin-client.ts';
import { readAmount } from '../amounts.ts';
import { readDocument } from '../documents.ts';
import { printJson, table } from '../output.ts';
import { warnOfOversold } from '../remarks.ts';

interface NightOptions extends Options {
  from: string;
  to?: string;
  weekdays?: string[];
  rate?: string;
  stock?: string;
}

const currencyOf = async (client: AdminClient) => (await client.inShop<{ currency: string }>('GET', '')).currency;

/** Rates are shown as money, so that one written in whole rupees is seen at once. */
async function show(client: AdminClient, document: StaysDocument, options: Options): Promise<void> {
  if (options.json) return printJson(document);
  const currency = await currencyOf(client);
  const rows = document.properties.flatMap(({ id, name, rooms }) =>
    rooms.map((room) => ({
      property: id,
      room: room.id,
      stock: room.stock,
      rate: formatMoney(room.rate, currency),
      name: `${name}, ${room.name}`,
    })),
  );
  console.log(rows.length > 0 ? table(rows) : `No hotels in ${options.shop}.`);
}

export async function list(options: Options): Promise<void> {
  const client = new AdminClient(options);
  await show(client, await client.inShop('GET', '/stays'), options);
}

export async function load(file: string, options: Options): Promise<void> {
  const client = new AdminClient(options);
  const saved = await client.inShop<StaysDocument>('PUT', '/stays', await readDocument(file));
  await show(client, saved, options);
  warnOfOversold(saved);
}

export async function nights(property: string, room: string, options: NightOptions): Promise<void> {
  const { from, to = from, weekdays, rate, stock } = options;
  if (stock !== undefined && !/^\d+$/.test(stock)) throw new SetupError('--stock must be a whole number of rooms.');
  const client = new AdminClient(options);
  const currency = await currencyOf(client);
  const path = `/stays/${encodeURIComponent(property)}/rooms/${encodeURIComponent(room)}/nights`;
  const setting = {
    weekdays,
    rate: rate === undefined ? undefined : readAmount(rate, currency),
    stock: stock === undefined ? undefined : Number(stock),
  };
  const answer = await ((rate ?? stock) === undefined
    ? client.inShop<{ nights: { rate: number }[] }>('GET', `${path}?${new URLSearchParams({ from, to })}`)
    : client.inShop<{ nights: { rate: number }[] }>('POST', path, { from, to, ...setting }));
  warnOfOversold(answer);
  if (options.json) return printJson(answer);
  console.log(table(answer.nights.map((night) => ({ ...night, rate: formatMoney(night.rate, currency) }))));
}
