import { LRUCache } from 'lru-cache';
import type { Basket, Good } from '../../core/pricing.ts';
import type { Problem } from '../../core/quote.ts';
import type { Intent } from '../../core/session.ts';
import { defineChange } from '../../platform/database/change.ts';
import type { Query } from '../../platform/database/reads.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Inquiry, Vertical } from '../port.ts';
import { basketFromBackend } from './backend-prices.ts';
import { mergeItems, noSuchItem } from './items.ts';
import { optionsOf, type Prices, type Product, priceAt } from './product.ts';

const productGuard = defineChange({
  name: 'products_seen',
  columns: { shop_id: 'text', id: 'text', version: 'int' },
  failsIf: `SELECT FROM products_seen p
    WHERE p.version IS DISTINCT FROM (SELECT version FROM products WHERE shop_id = p.shop_id AND id = p.id)`,
});

type Described = 'version' | 'groupId' | 'title' | 'imageUrl' | 'options' | 'digital' | 'taxClass' | 'hsn';

/** What pricing needs of a product. Its `id` is the shop's and the product's, with a space between. */
type ForSale = Pick<Product, 'id' | Described | 'counterId' | 'active' | 'maxPerOrder'> & Prices;

const FOR_SALE: Query<ForSale> = {
  name: 'products_for_sale',
  text: `SELECT k.id, version, group_id AS "groupId", title, image_url AS "imageUrl", options, digital,
      tax_class AS "taxClass", hsn, counter_id AS "counterId", active, max_per_order AS "maxPerOrder",
      price_minor::float8 AS "priceMinor",
      sale_price_minor::float8 AS "salePriceMinor", sale_starts_at AS "saleStartsAt", sale_ends_at AS "saleEndsAt"
    FROM unnest($1::text[]) AS k (id), LATERAL (
      SELECT * FROM products WHERE shop_id = split_part(k.id, ' ', 1) AND id = substr(k.id, strpos(k.id, ' ') + 1) LIMIT 1) p`,
};

const toGood = (itemId: string, product: ForSale, quantity: number, nowMs: number): Good => ({
  itemId,
  groupId: product.groupId ?? undefined,
  title: product.title,
  imageUrl: product.imageUrl ?? undefined,
  options: optionsOf(product).length > 0 ? optionsOf(product) : undefined,
  quantity,
  unitMinor: priceAt(product, nowMs),
  digital: product.digital,
  taxClass: product.taxClass ?? undefined,
  hsn: product.hsn ?? undefined,
  takes: product.counterId === null ? undefined : [{ counterId: product.counterId }],
  withdrawn: !product.active,
});

/** Goods from the shop's catalogue or its backend. A product may have any id, so this is the last vertical to be asked. */
export class Retail implements Vertical {
  readonly name = 'retail';
  readonly #remembered = new LRUCache<string, ForSale>({ max: 20_000 });
  readonly #platform: Platform;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  recognises(): boolean {
    return true;
  }

  async basketFor(intent: Intent, inquiry: Inquiry): Promise<Basket> {
    const { id: shopId, backend } = inquiry.shop;
    const supplied = backend && { supplierId: backend.supplierId, terms: {} };
    if (supplied && backend.quotes) return basketFromBackend(this.#platform, supplied, intent, inquiry);
    const items = mergeItems(intent.items);
    const keys = items.map(({ id }) => `${shopId} ${id}`);
    let products = keys.map((key) => (inquiry.fresh ? undefined : this.#remembered.get(key)));
    if (products.includes(undefined))
      products = await Promise.all(keys.map((key, at) => products[at] ?? this.#read(key)));
    const problems: Problem[] = [];
    const goods = items.map(({ id, quantity }, index) => {
      const product = products[index];
      if (!product) throw noSuchItem(intent.items, id);
      inquiry.relyOn(productGuard({ shop_id: shopId, id, version: product.version }));
      if (quantity > (product.maxPerOrder ?? Infinity)) {
        const message = `One order may have ${product.maxPerOrder} of ${product.title} at most, and this has ${quantity}.`;
        problems.push({ code: 'invalid', field: `lines[${index}]`, message });
      }
      return toGood(id, product, quantity, inquiry.nowMs);
    });
    return { goods, supplied, problems };
  }

  async #read(key: string): Promise<ForSale | undefined> {
    const product = await this.#platform.reads.byId(FOR_SALE, key);
    if (product) this.#remembered.set(key, product);
    return product;
  }
}
