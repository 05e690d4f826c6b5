import type { Shop } from '../../shops/shop.ts';
import { hasCheckDigit } from '../../verticals/retail/import/identifiers.ts';
import { type Entry, GROUP_PREFIX } from '../entry.ts';

/** ACP's names for the shop's links, where they differ. */
const LINK_TYPES: Record<string, string> = { terms_of_use: 'terms_of_service', return_policy: 'refund_policy' };

export const productIdOf = ({ id, groupId }: Entry): string => (groupId === undefined ? id : GROUP_PREFIX + groupId);

function availabilityOf({ kind, availability }: Entry) {
  // The format has no flag for checkout but this one, and its statuses are open to additions.
  if (kind === 'showpiece' && availability !== 'withdrawn') return { available: false, status: 'search_required' };
  return {
    available: availability === 'in_stock',
    status: availability === 'withdrawn' ? 'discontinued' : availability,
  };
}

const described = ({ description, url, imageUrl }: Entry) => ({
  description: description && { plain: description },
  url,
  media: imageUrl && [{ type: 'image', url: imageUrl }],
});

/** A variant's title without the options at its end. */
function familyTitle({ title, options }: Entry): string {
  const ending = ` - ${options.map(({ value }) => value).join(' / ')}`;
  return title.endsWith(ending) ? title.slice(0, -ending.length) : title;
}

/** Writes the variants of one product as ACP's `Product`. */
export function productWriter(shop: Shop): (variants: [Entry, ...Entry[]]) => string {
  const currency = shop.priceList.currency.toUpperCase();
  const links = Object.entries(shop.terms.links).map(([type, url]) => ({ type: LINK_TYPES[type] ?? type, url }));
  const variantOf = (entry: Entry) => ({
    id: entry.id,
    title: entry.title,
    ...described(entry),
    barcodes: entry.gtin && hasCheckDigit(entry.gtin) ? [{ type: 'GTIN', value: entry.gtin }] : undefined,
    price: { amount: entry.priceMinor, currency },
    list_price: entry.priceMinor < entry.listPriceMinor ? { amount: entry.listPriceMinor, currency } : undefined,
    availability: availabilityOf(entry),
    categories: entry.category && [{ value: entry.category, taxonomy: 'merchant' }],
    variant_options: entry.options.length > 0 ? entry.options : undefined,
    seller: { name: shop.name, links },
  });
  return (variants) => {
    const [first] = variants;
    const title = first.groupId === undefined ? first.title : familyTitle(first);
    return JSON.stringify({ id: productIdOf(first), title, ...described(first), variants: variants.map(variantOf) });
  };
}
