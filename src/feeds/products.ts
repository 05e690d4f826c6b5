import { Prisma } from '../platform/database/generated/client.ts';
import { fillUrl } from '../shops/feed-settings.ts';
import { priceAt } from '../verticals/retail/product.ts';
import type { Pass } from './context.ts';
import { type Entry, type Position, WITHDRAWAL_NOTICE_MS } from './entry.ts';
import { promotedPrice } from './promotions.ts';

/** Small enough that checkouts hardly wait while a page is worked on. */
const PAGE_ROWS = 1000;

type Text = string | null;
type Row = [
  id: string,
  groupId: Text,
  handle: Text,
  title: string,
  /** Null where it is that of the row above. */
  description: Text,
  options: Entry['options'],
  url: Text,
  imageUrl: Text,
  brand: Text,
  gtin: Text,
  category: Text,
  digital: boolean,
  active: boolean,
  soldOut: boolean | null,
  priceMinor: number,
  salePriceMinor: number | null,
  saleStartsAt: Text,
  saleEndsAt: Text,
];

/** Descriptions are half of a page, and variants repeat them. */
const ROW = Prisma.sql`json_build_array(id, group_id, handle, title,
  nullif(coalesce(description, ''), lag(description) OVER ()), options, url, image_url, brand, gtin, category,
  digital, active, (SELECT capacity <= used FROM counters WHERE shop_id = p.shop_id AND id = p.counter_id),
  price_minor, sale_price_minor, sale_starts_at, sale_ends_at)`;

/** A condition on `products p`: those that belong in the shop's feeds. */
export const listed = ({ shop, nowMs }: Pass): Prisma.Sql =>
  Prisma.sql`p.shop_id = ${shop.id} AND (p.active OR p.withdrawn_at > ${new Date(nowMs - WITHDRAWAL_NOTICE_MS)})`;

export async function countProducts(pass: Pass): Promise<number> {
  const [row] = await pass.context.prisma.$queryRaw<{ count: number }[]>`
    SELECT count(*)::int FROM products p WHERE ${listed(pass)}`;
  return row?.count ?? 0;
}

/** A page travels as one JSON text, which costs a fraction of what the driver spends on as many rows. */
async function readPage(pass: Pass, { groupId, id }: Omit<Position, 'kind'>, onAsked = () => {}): Promise<Row[]> {
  const { prisma } = pass.context;
  const next =
    groupId === undefined
      ? Prisma.sql`group_id IS NULL AND id > ${id} ORDER BY id`
      : Prisma.sql`group_id IS NOT NULL AND (group_id, id) > (${groupId}, ${id}) ORDER BY group_id, id`;
  const [page] = await prisma.$transaction(async (tx) => {
    // Just after an import the planner takes the catalogue for a few rows, and would sort all of it for each page.
    await tx.$executeRaw`SELECT set_config('enable_sort', 'off', true), set_config('jit', 'off', true)`;
    setImmediate(onAsked);
    return tx.$queryRaw<{ rows: string }[]>`
      SELECT array_to_string(ARRAY(
        SELECT ${ROW} FROM (SELECT * FROM products p WHERE ${listed(pass)} AND ${next} LIMIT ${PAGE_ROWS}) p), ',') AS rows`;
  });
  return JSON.parse(`[${page?.rows}]`);
}

function ownPrice(pass: Pass, regularMinor: number, saleMinor: number | null, startsAt: Text, endsAt: Text): number {
  if (saleMinor === null) return regularMinor;
  const [saleStartsAt = null, saleEndsAt = null] = [startsAt, endsAt].map((time) => (time ? new Date(time) : null));
  for (const atMs of [Number(saleStartsAt), Number(saleEndsAt)]) {
    if (atMs > pass.nowMs) pass.pricesHoldUntilMs = Math.min(pass.pricesHoldUntilMs, atMs);
  }
  const prices = { priceMinor: BigInt(regularMinor), salePriceMinor: BigInt(saleMinor), saleStartsAt, saleEndsAt };
  return priceAt(prices, pass.nowMs);
}

function entryMaker(pass: Pass): (row: Row) => Entry {
  const { product_url, image_url } = pass.shop.feeds;
  const promote = promotedPrice(pass);
  let description: string | undefined;
  return ([id, group, handle, title, ownDescription, options, url, imageUrl, brand, gtin, category, ...rest]) => {
    const [digital, active, soldOut, regularMinor, saleMinor, saleStartsAt, saleEndsAt] = rest;
    if (ownDescription !== null) description = ownDescription.trim() || undefined;
    const groupId = group ?? undefined;
    const page = group ?? handle ?? id;
    const amountMinor = ownPrice(pass, regularMinor, saleMinor, saleStartsAt, saleEndsAt);
    return {
      kind: 'product',
      id,
      groupId,
      title,
      description,
      options,
      url: url ?? (product_url && fillUrl(product_url, id, page)),
      imageUrl: imageUrl ?? (image_url && fillUrl(image_url, id, page)),
      brand: brand ?? undefined,
      gtin: gtin ?? undefined,
      category: category ?? undefined,
      digital,
      priceMinor: promote({ itemId: id, groupId, amountMinor, digital }),
      listPriceMinor: Math.max(regularMinor, amountMinor),
      availability: !active ? 'withdrawn' : soldOut ? 'out_of_stock' : 'in_stock',
    };
  };
}

/** Postgres reads each page while the one before is being written. No transaction outlasts a page. */
async function* rowsAfter(pass: Pass, start: Omit<Position, 'kind'>): AsyncGenerator<Row[]> {
  let reading: Promise<Row[]> | undefined = readPage(pass, start);
  while (reading) {
    const rows: Row[] = await reading;
    const last = rows[PAGE_ROWS - 1];
    reading = undefined;
    // Work on a page holds the thread, so the next must have been asked for by then.
    if (last) {
      await new Promise<unknown>((proceed) => {
        reading = readPage(pass, { id: last[0], groupId: last[1] ?? undefined }, () => proceed(undefined));
        reading.catch(proceed);
      });
    }
    yield rows;
  }
}

export async function* productsAfter(pass: Pass, after: Omit<Position, 'kind'> = { id: '' }): AsyncGenerator<Entry[]> {
  const toEntry = entryMaker(pass);
  for (const start of after.groupId === undefined ? [after, { groupId: '', id: '' }] : [after]) {
    for await (const rows of rowsAfter(pass, start)) yield rows.map(toEntry);
  }
}
