import { z } from 'zod';
import { MAX_AMOUNT_MINOR } from '../../core/money.ts';
import { optionsOf } from '../../verticals/retail/product.ts';
import {
  type Findings,
  searchProducts as find,
  type Hit,
  type Search,
  type Variant,
} from '../../verticals/retail/search/searching.ts';
import { pageQuery } from '../http/paging.ts';
import { amount, sellsGoods } from './fields.ts';
import { defineOperation, reading } from './operation.ts';

const DEFAULT_LIMIT = 10;
/** What the results of a search without a `limit` may weigh. A model reads every byte. */
const DEFAULT_DATA_BYTES = 5000;
const VARIANTS_SHOWN = 4;
const VARIANTS_SHOWN_OF_GROUP = 250;
const SUMMARY_CHARS = 120;

const price = z.int().min(0).max(MAX_AMOUNT_MINOR).optional();

const searchRequest = z
  .strictObject({
    query: z
      .string()
      .trim()
      .max(200)
      .optional()
      .describe('A few words, all of which must match, or an id or barcode. Typos and accents are forgiven.'),
    min_price: price.describe('Minor units: 500 for 5.00.'),
    max_price: price.describe('Minor units: 500 for 5.00.'),
    in_stock: z.boolean().optional().describe('True leaves out what is sold out.'),
    group_id: z.string().max(255).optional().describe("Lists all of one result's variants."),
    limit: z.int().min(1).max(100).optional().describe(`The default is up to ${DEFAULT_LIMIT}.`),
    cursor: pageQuery.shape.cursor,
  })
  .refine(({ min_price = 0, max_price = Infinity }) => min_price <= max_price, {
    path: ['max_price'],
    error: 'must not be below min_price',
  });

const offer = z.object({
  id: z.string().describe('The item id to check out with.'),
  price: z.int().describe('What is charged now, in minor units.'),
  price_display: z.string(),
  regular_price: z.int().optional().describe('Present during a sale.'),
  regular_price_display: z.string().optional(),
  stock: z.int().nullable().describe('What can be sold now. Null if it is not tracked.'),
  options: z.string().optional().describe('Such as "Color: Blue, Size: M".'),
});

const hitBody = offer.extend({
  title: z.string(),
  currency: z.string(),
  brand: z.string().optional(),
  description: z.string().optional().describe('Its beginning.'),
  url: z.string().optional(),
  image_url: z.string().optional(),
  group_id: z.string().optional(),
  variants: z.array(offer).optional().describe('The best matches in its group, itself first.'),
  more_variants: z.int().optional().describe('How many others pass the filters. Search by group_id to see them.'),
});

const searchResponse = z.object({
  data: z.array(hitBody).describe('One for each product, as the variant that matches best.'),
  next_cursor: z.string().nullable(),
  corrections: z.record(z.string(), z.array(z.string())).optional().describe('What a word was taken to mean.'),
  unknown_words: z.array(z.string()).optional().describe('No product has these. Search again without them.'),
});

type Request = z.output<typeof searchRequest>;

const toSearch = (request: Request): Search => ({
  query: request.query,
  minPriceMinor: request.min_price,
  maxPriceMinor: request.max_price,
  inStock: request.in_stock,
  groupId: request.group_id,
  limit: request.limit ?? DEFAULT_LIMIT,
  cursor: request.cursor,
});

const renderOffer = (variant: Variant, currency: string): z.input<typeof offer> => ({
  id: variant.id,
  ...amount('price', variant.priceMinor, currency),
  ...(variant.regularPriceMinor !== variant.priceMinor && amount('regular_price', variant.regularPriceMinor, currency)),
  stock: variant.stock,
  options:
    optionsOf(variant)
      .map(({ name, value }) => `${name}: ${value}`)
      .join(', ') || undefined,
});

const summaryOf = (text: string): string =>
  text.length > SUMMARY_CHARS
    ? `${[...text]
        .slice(0, SUMMARY_CHARS)
        .join('')
        .replace(/\s+\S*$/, '')}…`
    : text;

function renderHit({ variants }: Hit, currency: string, shown: number): z.input<typeof hitBody> {
  const [best] = variants;
  return {
    ...renderOffer(best, currency),
    title: best.title,
    currency,
    brand: best.brand ?? undefined,
    description: best.description ? summaryOf(best.description) : undefined,
    url: best.url ?? undefined,
    image_url: best.imageUrl ?? undefined,
    group_id: best.groupId ?? undefined,
    variants:
      best.groupId === null ? undefined : variants.slice(0, shown).map((variant) => renderOffer(variant, currency)),
    more_variants: variants.length > shown ? variants.length - shown : undefined,
  };
}

function renderFindings(
  { hits, nextCursor, terms }: Findings,
  request: Request,
  currency: string,
): z.input<typeof searchResponse> {
  const shown = request.group_id === undefined ? VARIANTS_SHOWN : VARIANTS_SHOWN_OF_GROUP;
  const data = hits.map((hit) => renderHit(hit, currency, shown));
  while (!request.limit && data.length > 1 && Buffer.byteLength(JSON.stringify(data)) > DEFAULT_DATA_BYTES) data.pop();
  const corrected = terms.filter(({ guessed, forms }) => guessed && forms.length > 0);
  const unknown = terms.filter(({ forms }) => forms.length === 0);
  return {
    data,
    next_cursor: data.length < hits.length ? (hits[data.length - 1]?.cursor ?? null) : nextCursor,
    corrections:
      corrected.length > 0 ? Object.fromEntries(corrected.map(({ word, forms }) => [word, forms])) : undefined,
    unknown_words: unknown.length > 0 && data.length === 0 ? unknown.map(({ word }) => word) : undefined,
  };
}

export const searchProducts = defineOperation({
  name: 'search_products',
  title: 'Search products',
  description:
    'Finds goods on sale. Give what the thing is in a few words, and prices as filters. To buy one, pass its id, or ' +
    "the id of one of its variants, to create_checkout_session as an item's id. A null stock means no limit.",
  input: searchRequest,
  output: searchResponse,
  offeredBy: sellsGoods,
  run: reading(async (services, { caller: { shop } }, request) =>
    renderFindings(await find(services, shop.id, toSearch(request)), request, shop.priceList.currency),
  ),
});
