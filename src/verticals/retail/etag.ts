import { notFound } from '../../core/refusal.ts';
import type { Transaction } from '../../platform/database/database.ts';
import { shortHash } from '../../platform/secrets.ts';

/** Changes with the product's fields and with its stock count. A sale leaves it unchanged, so it fails no edit. */
export async function readProductEtag(db: Transaction, shopId: string, id: string): Promise<string> {
  const product = await db.product.findFirst({ where: { shopId, id }, select: { version: true, counterId: true } });
  if (!product) throw notFound('product');
  const { version, counterId } = product;
  const counter = counterId === null ? null : await db.counter.findFirst({ where: { shopId, id: counterId } });
  return shortHash(`${id} ${version} ${counter?.capacity}`);
}
