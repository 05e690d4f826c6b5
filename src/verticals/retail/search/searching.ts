import type { Transaction } from '../../../platform/database/database.ts';
import { Prisma } from '../../../platform/database/generated/client.ts';
import type { PageRequest } from '../../../platform/paging.ts';
import type { Platform } from '../../../platform/platform.ts';
import { planByKeys } from '../planning.ts';
import { familyOf, optionsOf, type Product } from '../product.ts';
import { browse, type Filter, type Match, match, passingVariants } from './matching.ts';
import { type Term, termsOf } from './spelling.ts';
import { wordsOf } from './words.ts';

export interface Search extends PageRequest, Omit<Filter, 'shopId' | 'now'> {
  query?: string;
  /** Only this group, whatever the query. The query still puts its variants in order. */
  groupId?: string;
}

export interface Variant
  extends Pick<
    Product,
    'id' | 'groupId' | 'title' | 'description' | 'options' | 'brand' | 'url' | 'imageUrl' | 'gtin'
  > {
  priceMinor: number;
  regularPriceMinor: number;
  /** What can be sold now. Null: not tracked. */
  stock: number | null;
}

export interface Hit {
  /** Those that pass the filters, the best match first. */
  variants: [Variant, ...Variant[]];
  cursor: string;
}

export interface Findings {
  hits: Hit[];
  /** Where the next page starts, if there is one. */
  nextCursor: string | null;
  terms: Term[];
}

/** The family that a query names outright, by an item's id or a group's. */
async function namedBy(tx: Transaction, shopId: string, id: string): Promise<string | undefined> {
  const [named] = await tx.$queryRaw<{ id: string }[]>`
    SELECT coalesce(group_id, id) AS id FROM products WHERE shop_id = ${shopId} AND id = ${id} AND active
    UNION ALL SELECT id FROM search_entries WHERE shop_id = ${shopId} AND id = ${id} LIMIT 1`;
  return named?.id;
}

async function matchesFor(tx: Transaction, filter: Filter, terms: Term[], search: Search): Promise<Match[]> {
  const { query = '', groupId, cursor, limit } = search;
  if (groupId !== undefined) return [{ id: groupId, cursor: '' }];
  // One more than a page tells whether there is another.
  if (!query) return browse(tx, filter, { cursor, limit: limit + 1 });
  const findable = terms.length > 0 && terms.every(({ forms }) => forms.length > 0);
  // And one more again, since the family that the query names is taken out of its place.
  const matches = findable ? await match(tx, filter, terms, { cursor, limit: limit + 2 }) : [];
  const named = await namedBy(tx, filter.shopId, query);
  const others = matches.filter(({ id }) => id !== named);
  return named && !cursor ? [{ id: named, cursor: '0' }, ...others] : others;
}

const variantsIn = (tx: Transaction, filter: Filter, matches: Match[]) => tx.$queryRaw<Variant[]>`
  SELECT v.id, group_id AS "groupId", title, left(description, 200) AS description, options, brand, url, gtin,
    image_url AS "imageUrl", price::float8 AS "priceMinor", price_minor::float8 AS "regularPriceMinor", stock::float8
  FROM unnest(${matches.map(({ id }) => id)}::text[]) f (id), LATERAL (${passingVariants(filter, Prisma.sql`f.id`)}) v
  ORDER BY v.id`;

/** The variant that the query names, or has most words of; among equals, one that can be bought, and the cheapest. */
function bestFirst(variants: Variant[], terms: Term[], query?: string): Variant[] {
  const scored = variants.map((variant) => {
    const values = optionsOf(variant).map(({ value }) => value);
    const words = wordsOf([variant.title, variant.gtin, ...values].join(' '));
    const met = terms.filter(({ forms }) => forms.some((form) => words.has(form))).length;
    return { variant, score: (variant.id === query ? terms.length + 1 : met) + (variant.stock === 0 ? 0 : 0.5) };
  });
  return scored
    .sort((a, b) => b.score - a.score || a.variant.priceMinor - b.variant.priceMinor)
    .map(({ variant }) => variant);
}

/** Finds what is on sale, one hit for each family. */
export function searchProducts({ prisma, clock }: Platform, shopId: string, search: Search): Promise<Findings> {
  const filter = { ...search, shopId, now: clock.now() };
  return prisma.$transaction(async (tx) => {
    await planByKeys(tx);
    const terms = search.query ? await termsOf(tx, shopId, search.query) : [];
    const matches = await matchesFor(tx, filter, terms, search);
    const page = matches.slice(0, search.limit);
    const variants = bestFirst(await variantsIn(tx, filter, page), terms, search.query);
    const hits = page.flatMap(({ id, cursor }): Hit[] => {
      const [best, ...others] = variants.filter((variant) => familyOf(variant) === id);
      return best ? [{ variants: [best, ...others], cursor }] : [];
    });
    return { hits, terms, nextCursor: matches.length > page.length ? (page.at(-1)?.cursor ?? null) : null };
  });
}
