import { LRUCache } from 'lru-cache';
import type { Prisma, Transaction } from '../platform/database/database.ts';
import type { Shop } from '../shops/shop.ts';

const MAX_REMEMBERED = 1000;

/**
 * One part of a shop's catalogue that is read whole and kept in memory, such as its timetable. Writing it raises the
 * shop's version, which every commit checks, so nothing is ever sold from an old copy.
 */
export class Shelf<Stored, Ready = Stored> {
  readonly #remembered = new LRUCache<string, { version: number; ready: Promise<Ready> }>({ max: MAX_REMEMBERED });
  readonly #prisma: Prisma;
  readonly #part: string;
  /** Builds indexes, once for each version. */
  readonly #prepare: (stored: Stored) => Ready;

  constructor(prisma: Prisma, part: string, prepare: (stored: Stored) => Ready) {
    this.#prisma = prisma;
    this.#part = part;
    this.#prepare = prepare;
  }

  async read({ id: shopId, shelves }: Shop): Promise<Ready | undefined> {
    const version = shelves.get(this.#part);
    if (version === undefined) return undefined;
    const known = this.#remembered.get(shopId);
    if (known && known.version >= version) return known.ready;
    const ready = this.stored(this.#prisma, shopId).then((stored) => this.#prepare(stored as Stored));
    this.#remembered.set(shopId, { version, ready });
    ready.catch(() => this.#remembered.delete(shopId));
    return ready;
  }

  async stored(tx: Transaction, shopId: string): Promise<Stored | undefined> {
    const row = await tx.shelf.findUnique({ where: { shopId_part: { shopId, part: this.#part } } });
    return row ? JSON.parse(row.content) : undefined;
  }

  /** Writers of one shop take turns, so `edit` may check this part against the others. */
  async write(
    tx: Transaction,
    shopId: string,
    edit: (stored: Stored | undefined) => Stored | Promise<Stored>,
  ): Promise<void> {
    const part = this.#part;
    const { version } = await tx.shop.update({ where: { id: shopId }, data: { version: { increment: 1 } } });
    const data = { version, content: JSON.stringify(await edit(await this.stored(tx, shopId))) };
    await tx.shelf.upsert({
      where: { shopId_part: { shopId, part } },
      create: { shopId, part, ...data },
      update: data,
      select: { version: true },
    });
  }
}
