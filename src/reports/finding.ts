import type { OrderStatus } from '../core/order.ts';
import { Refusal } from '../core/refusal.ts';
import { type Status, TRANSITIONS } from '../core/transitions.ts';
import { Prisma } from '../platform/database/generated/client.ts';
import type { Page, PageRequest } from '../platform/paging.ts';
import type { Platform } from '../platform/platform.ts';
import { readSources, type Source } from './sources.ts';
import { termsIn } from './terms.ts';

const { sql, raw, empty } = Prisma;

export const ORDER_STATUSES = ['confirmed', 'processing', 'shipped', 'delivered', 'canceled'] satisfies OrderStatus[];
export const SESSION_STATUSES = Object.keys(TRANSITIONS) as Status[];

/** Orders and sessions are the same rows, each listed by a status and a time of its own. */
const LISTS = {
  orders: { status: raw('order_status'), at: raw('ordered_at'), statuses: ORDER_STATUSES },
  sessions: { status: raw('status'), at: raw('created_at'), statuses: SESSION_STATUSES },
};

/** How many of the newest rows are looked through before a word is taken to be rare. */
const NEWEST_ROWS = 3000;

export interface Search {
  list: keyof typeof LISTS;
  shopId: string;
  text?: string;
  statuses?: string[];
  keyId?: string;
  from?: Date;
  before?: Date;
}

interface Hit {
  id: string;
  at: Date;
  platform: string;
  reason: string;
}

export type Found = Source & Pick<Hit, 'platform' | 'reason'>;

function placeOf(cursor: string): [at: Date, id: string] {
  const [, atMs, id = ''] = /^(\d{1,14})\.(\w+)$/.exec(cursor) ?? [];
  if (!atMs) throw new Refusal('invalid', 'invalid', 'cursor must be the next_cursor of this same search.', '$.cursor');
  return [new Date(Number(atMs)), id];
}

function boundsOf({ list, shopId, keyId, from, before }: Search, cursor?: string): Prisma.Sql {
  const { at } = LISTS[list];
  const [lastAt, lastId] = cursor ? placeOf(cursor) : [];
  return sql`shop_id = ${shopId} ${keyId ? sql`AND key_id = ${keyId}` : empty}
    ${from ? sql`AND ${at} >= ${from}` : empty} ${before ? sql`AND ${at} < ${before}` : empty}
    ${lastAt ? sql`AND (${at}, id) < (${lastAt}, ${lastId})` : empty}`;
}

function matching({ secrets }: Platform, shopId: string, text: string): Prisma.Sql {
  if (/^cs_[\da-f]{32}$/.test(text)) return sql`id = ${text}`;
  if (/^ord_[\da-f]{32}$/.test(text)) return sql`id = (SELECT session_id FROM orders WHERE id = ${text})`;
  const terms = termsIn(secrets, shopId, text);
  return terms.length > 0 ? sql`terms @> ${terms}::text[]` : sql`false`;
}

/**
 * Left to choose, the planner walks a million rows for a word that it took to be common, or sorts a million for one
 * that it took to be rare. So a word is first looked for among the newest rows, and only then are all its rows sorted.
 */
async function hitsOf(platform: Platform, search: Search, take: number, cursor?: string): Promise<Hit[]> {
  const { status, at, statuses: all } = LISTS[search.list];
  const statuses = [...new Set(search.statuses ?? all)];
  const bounds = boundsOf(search, cursor);
  const columns = sql`id, ${at} AS at, platform, reason`;
  const newest = (count: number, more = empty) => sql`
    SELECT listed.* FROM unnest(${statuses}::text[]) AS wanted (name), LATERAL (
      SELECT ${columns} ${more} FROM summaries WHERE ${status} = name AND ${bounds}
      ORDER BY ${at} DESC, id DESC LIMIT ${count}) listed
    ORDER BY at DESC, id DESC LIMIT ${count}`;
  if (!search.text) return platform.prisma.$queryRaw(newest(take));

  const matches = matching(platform, search.shopId, search.text);
  const recent = await platform.prisma.$queryRaw<Hit[]>`
    SELECT * FROM (${newest(NEWEST_ROWS, sql`, ${matches} AS hit`)}) recent WHERE hit
    ORDER BY at DESC, id DESC LIMIT ${take}`;
  if (recent.length === take) return recent;
  return platform.prisma.$queryRaw`
    SELECT * FROM (
      SELECT ${columns} FROM summaries WHERE ${matches} AND ${status} = ANY (${statuses}::text[]) AND ${bounds} OFFSET 0) matched
    ORDER BY at DESC, id DESC LIMIT ${take}`;
}

/** Newest first. The summaries say which; what is shown of each is read from the order or the session itself. */
export async function find(platform: Platform, search: Search, { limit, cursor }: PageRequest): Promise<Page<Found>> {
  const hits = await hitsOf(platform, search, limit + 1, cursor);
  const byId = new Map(hits.slice(0, limit).map((hit) => [hit.id, hit]));
  const sources = await readSources(platform.prisma, [...byId.keys()]);
  const last = hits.length > limit ? hits[limit - 1] : undefined;
  return {
    data: sources.map((source) => {
      const { platform = '', reason = '' } = byId.get(source.session.id) ?? {};
      return { ...source, platform, reason };
    }),
    nextCursor: last ? `${last.at.getTime()}.${last.id}` : null,
  };
}
