import type { Pass } from './context.ts';
import type { Entry, Position } from './entry.ts';
import { countProducts, productsAfter } from './products.ts';
import { noteHiddenDiscounts } from './promotions.ts';
import { showpiecesAfter } from './showpieces.ts';

/** All that a shop's feeds list, a page at a time. The variants of a group come together. */
export async function* entriesAfter(pass: Pass, after?: Position): AsyncGenerator<Entry[]> {
  if (!after) {
    pass.report.total = await countProducts(pass);
    noteHiddenDiscounts(pass);
  }
  if (after?.kind !== 'product') yield await showpiecesAfter(pass, after?.id);
  for await (const page of productsAfter(pass, after?.kind === 'product' ? after : undefined)) {
    pass.signal.throwIfAborted();
    yield page;
  }
}
