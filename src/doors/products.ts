import { z } from 'zod';
import type { Listing } from '../verticals/retail/catalogue.ts';
import { optionsOf } from '../verticals/retail/product.ts';
import type { StockLevel } from '../verticals/retail/stock.ts';

const maybeText = z.string().nullable();

export const productBody = z
  .object({
    id: z.string().describe('The ACP item id.'),
    group_id: maybeText.describe('Shared by the variants of one product.'),
    title: z.string(),
    description: maybeText,
    options: z.array(z.object({ name: z.string(), value: z.string() })),
    price: z.int().describe('What is charged now, in minor units.'),
    regular_price: z.int().describe('The price outside any sale.'),
    currency: z.string(),
    stock: z.int().nullable().describe('What can be sold now. Null if it is not tracked.'),
    on_hand: z.int().nullable().describe('Units on the shelf, including committed ones. Null if it is not tracked.'),
    committed: z.int().describe('Units that are sold and not yet shipped.'),
    oldest_unshipped_order: z
      .object({ id: z.string(), created_at: z.iso.datetime() })
      .nullable()
      .describe('The oldest order that holds committed units.'),
    max_per_order: z.int().nullable().describe('The most units that one order may have.'),
    digital: z.boolean(),
    tax_class: maybeText,
    hsn: maybeText.describe('HSN or SAC code, for Indian invoices.'),
    url: maybeText,
    image_url: maybeText,
    brand: maybeText,
    gtin: maybeText,
    category: maybeText,
    active: z.boolean(),
  })
  .meta({ id: 'Product' });

const renderOldestOrder = ({ oldestOrderId, oldestSoldAt }: StockLevel): { id: string; created_at: string } | null =>
  oldestOrderId && oldestSoldAt ? { id: oldestOrderId, created_at: oldestSoldAt.toISOString() } : null;

export const renderProduct = (product: Listing, currency: string): z.input<typeof productBody> => ({
  id: product.id,
  group_id: product.groupId,
  title: product.title,
  description: product.description,
  options: optionsOf(product),
  price: product.currentPriceMinor,
  regular_price: Number(product.priceMinor),
  currency,
  stock: product.level.available,
  on_hand: product.level.onHand,
  committed: product.level.committed,
  oldest_unshipped_order: renderOldestOrder(product.level),
  max_per_order: product.maxPerOrder,
  digital: product.digital,
  tax_class: product.taxClass,
  hsn: product.hsn,
  url: product.url,
  image_url: product.imageUrl,
  brand: product.brand,
  gtin: product.gtin,
  category: product.category,
  active: product.active,
});
