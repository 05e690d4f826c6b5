import { formatMoney } from '../core/money.ts';
import { capitalised } from '../core/words.ts';
import { fillUrl } from '../shops/feed-settings.ts';
import type { Showpiece } from '../verticals/port.ts';
import type { Pass } from './context.ts';
import { type Entry, WITHDRAWAL_NOTICE_MS } from './entry.ts';
import { leaveOut } from './report.ts';

function toEntry({ context, shop }: Pass, vertical: string, piece: Showpiece): Entry {
  const { image_url } = shop.feeds;
  const from = formatMoney(piece.fromMinor, shop.priceList.currency);
  return {
    kind: 'showpiece',
    id: piece.id,
    title: piece.title,
    // No format has a field that says a price is only the lowest.
    description: `${piece.description} From ${from}. Search for the price on your dates.`,
    options: [],
    url: `${context.publicUrl()}/search/${shop.id}/${vertical}?${new URLSearchParams(piece.search)}`,
    imageUrl: piece.imageUrl ?? shop.brand.logo_url ?? (image_url && fillUrl(image_url, piece.id)),
    brand: shop.name,
    category: `Travel > ${capitalised(vertical)}`,
    digital: true,
    priceMinor: piece.fromMinor,
    listPriceMinor: piece.fromMinor,
    availability: 'in_stock',
  };
}

async function readShowcases(pass: Pass): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const vertical of pass.context.verticals) {
    const pieces = (await vertical.showcase?.(pass.shop, pass.nowMs)) ?? [];
    for (const piece of pieces) entries.push(toEntry(pass, vertical.name, piece));
  }
  return entries;
}

/** A dropped route leaves no trace in the shop, so the feeds remember what they list. Answers what has gone of late. */
async function withdrawnBeside(pass: Pass, shown: Entry[]): Promise<Entry[]> {
  const { prisma } = pass.context;
  const shopId = pass.shop.id;
  const noticeFrom = new Date(pass.nowMs - WITHDRAWAL_NOTICE_MS);
  const ids = shown.map(({ id }) => id);
  if (!pass.isCheck) {
    await prisma.$executeRaw`
      INSERT INTO feed_showpieces AS s (shop_id, id, entry)
      SELECT DISTINCT ON (id) ${shopId}, * FROM unnest(${ids}::text[], ${shown.map((entry) => JSON.stringify(entry))}::text[]) n (id, entry)
      ON CONFLICT (shop_id, id) DO UPDATE SET entry = excluded.entry, withdrawn_at = NULL WHERE s IS DISTINCT FROM excluded`;
    await prisma.$executeRaw`
      UPDATE feed_showpieces SET withdrawn_at = ${new Date(pass.nowMs)}
      WHERE shop_id = ${shopId} AND withdrawn_at IS NULL AND id <> ALL (${ids}::text[])`;
    await prisma.feedShowpiece.deleteMany({ where: { shopId, withdrawnAt: { lte: noticeFrom } } });
  }
  const gone = await prisma.$queryRaw<{ entry: string }[]>`
    SELECT entry FROM feed_showpieces
    WHERE shop_id = ${shopId} AND id <> ALL (${ids}::text[]) AND coalesce(withdrawn_at > ${noticeFrom}, true)`;
  return gone.map(({ entry }) => ({ ...JSON.parse(entry), availability: 'withdrawn' }));
}

/** Routes, fare families and properties, in order of id. Without an id to go on after, this also counts them. */
export async function showpiecesAfter(pass: Pass, afterId?: string): Promise<Entry[]> {
  const current = await readShowcases(pass);
  const shown = pass.shop.feeds.public_search ? current : [];
  const entries = [...shown, ...(await withdrawnBeside(pass, shown))].sort((a, b) => (a.id < b.id ? -1 : 1));
  if (afterId !== undefined) return entries.filter(({ id }) => id > afterId);

  const listed = new Set(entries.map(({ id }) => id));
  const closed = current.filter(({ id }) => !listed.has(id));
  for (const { id } of closed) leaveOut(pass.report, 'search_closed', id);
  pass.report.total += entries.length + closed.length;
  return entries;
}
