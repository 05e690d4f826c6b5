import { formatMoney } from '../../core/money.ts';
import type { Shop } from '../../shops/shop.ts';
import { hasCheckDigit } from '../../verticals/retail/import/identifiers.ts';
import { type Entry, GROUP_PREFIX } from '../entry.ts';
import type { ProblemCode } from '../report.ts';

const MAX_TITLE_CHARS = 150;

/** The feed's columns, in order. A `code` must be written exactly; `prose` is a merchant's free text. */
export const COLUMNS = {
  item_id: 'code',
  title: 'prose',
  description: 'prose',
  url: 'code',
  image_url: 'code',
  brand: 'prose',
  price: 'code',
  sale_price: 'code',
  availability: 'code',
  is_eligible_search: 'flag',
  is_eligible_checkout: 'flag',
  group_id: 'code',
  listing_has_variations: 'flag',
  variant_dict: 'object',
  gtin: 'code',
  product_category: 'prose',
  is_digital: 'flag',
  seller_name: 'prose',
  seller_privacy_policy: 'code',
  seller_tos: 'code',
  return_policy: 'code',
  target_countries: 'list',
  store_country: 'code',
} as const;

interface Values {
  code: string;
  prose: string;
  flag: boolean;
  list: string[];
  object: Record<string, string>;
}

export type Column = keyof typeof COLUMNS;
export type Row = { [Name in Column]: Values[(typeof COLUMNS)[Name]] | undefined };

export const COLUMN_NAMES = Object.keys(COLUMNS) as Column[];

/** A row's fields are written in the columns' order. This is several times faster than looking each up by name. */
export const cellsOf = (row: Row): Row[Column][] => Object.values(row);

/** The links that the shop lacks, and that checkout needs. */
export const missingPolicies = ({ terms }: Shop): string[] =>
  (['terms_of_use', 'privacy_policy'] as const).filter((name) => !terms.links[name]).map((name) => `links.${name}`);

function shortened(title: string): string {
  if (title.length <= MAX_TITLE_CHARS) return title;
  // The cut may fall inside an emoji.
  return `${title.slice(0, MAX_TITLE_CHARS - 1).replace(/\p{Cs}$/u, '')}…`;
}

/** The row is undefined where a required field is missing and nothing can stand in for it. */
export function rowMaker(shop: Shop): (entry: Entry) => { row?: Row; problems: ProblemCode[] } {
  const { currency } = shop.priceList;
  const { links } = shop.terms;
  const allowsCheckout = missingPolicies(shop).length === 0;
  const targetCountries = shop.feeds.target_countries ?? [shop.country];
  return (entry) => {
    const { title, options, priceMinor, listPriceMinor, availability } = entry;
    const gtin = entry.gtin && hasCheckDigit(entry.gtin) ? entry.gtin : undefined;
    const problems: ProblemCode[] = [];
    if (!entry.url) problems.push('no_url');
    if (!entry.imageUrl) problems.push('no_image');
    if (!entry.description) problems.push('no_description');
    if (!entry.brand) problems.push('no_brand');
    if (title.length > MAX_TITLE_CHARS) problems.push('long_title');
    if (priceMinor === 0) problems.push('free');
    if (entry.gtin !== gtin) problems.push('bad_gtin');
    if (!entry.url || !entry.imageUrl) return { problems };
    const row: Row = {
      item_id: entry.id,
      title: shortened(title),
      description: entry.description ?? title,
      url: entry.url,
      image_url: entry.imageUrl,
      brand: entry.brand ?? shop.name,
      price: formatMoney(listPriceMinor, currency),
      sale_price: priceMinor > 0 && priceMinor < listPriceMinor ? formatMoney(priceMinor, currency) : undefined,
      availability: availability === 'withdrawn' ? 'out_of_stock' : availability,
      is_eligible_search: availability !== 'withdrawn',
      is_eligible_checkout: availability !== 'withdrawn' && entry.kind === 'product' && allowsCheckout,
      group_id: entry.groupId && GROUP_PREFIX + entry.groupId,
      listing_has_variations: entry.groupId !== undefined,
      variant_dict:
        options.length > 0 ? Object.fromEntries(options.map(({ name, value }) => [name, value])) : undefined,
      gtin,
      product_category: entry.category,
      is_digital: entry.digital,
      seller_name: shop.name,
      seller_privacy_policy: links.privacy_policy,
      seller_tos: links.terms_of_use,
      return_policy: links.return_policy,
      target_countries: targetCountries,
      store_country: shop.country,
    };
    return { row, problems };
  };
}
