import { notFound } from '../../core/refusal.ts';
import { type Page, type PageRequest, readPage } from '../../platform/paging.ts';
import type { Platform } from '../../platform/platform.ts';
import { type Product, priceAt } from './product.ts';
import { readStockLevels, type StockLevel } from './stock.ts';

export interface Listing extends Product {
  currentPriceMinor: number;
  level: StockLevel;
}

async function toListings({ prisma, clock }: Platform, shopId: string, products: Product[]): Promise<Listing[]> {
  const levels = await readStockLevels(prisma, shopId, products);
  return products.map((product, index) => ({
    ...product,
    currentPriceMinor: priceAt(product, clock.nowMs()),
    level: levels[index] as StockLevel,
  }));
}

function mentioning(word: string) {
  // Prisma passes LIKE's wildcards through.
  const text = { contains: word.replace(/[\\%_]/g, '\\$&'), mode: 'insensitive' } as const;
  return {
    OR: [{ title: text }, { brand: text }, { category: text }, { description: text }, { id: word }, { gtin: word }],
  };
}

/** For the merchant: withdrawn products too, that have every word of `text` somewhere, just as it is written. */
export function listProducts(
  platform: Platform,
  shopId: string,
  text: string | undefined,
  page: PageRequest,
): Promise<Page<Listing>> {
  const words = text?.split(/\s+/).filter(Boolean) ?? [];
  return readPage(page, 'asc', async ({ id, ...query }) => {
    const where = { shopId, id, AND: words.map(mentioning) };
    return toListings(platform, shopId, await platform.prisma.product.findMany({ where, ...query }));
  });
}

export const hasProducts = async ({ prisma }: Platform, shopId: string): Promise<boolean> =>
  (await prisma.product.findFirst({ where: { shopId }, select: { id: true } })) !== null;

export async function getProduct(platform: Platform, shopId: string, id: string): Promise<Listing> {
  const [listing] = await toListings(
    platform,
    shopId,
    await platform.prisma.product.findMany({ where: { shopId, id } }),
  );
  if (!listing) throw notFound('product');
  return listing;
}
