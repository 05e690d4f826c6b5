import { sum } from '../../core/money.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { CallName, ReplyOf, RequestOf, Standing } from '../../suppliers/http/contract.ts';
import { BoundedMap } from '../bounded-map.ts';
import { type Catalogue, newCatalogue, priceBasket } from './prices.ts';

const MAX_RECORDS = 10_000;

interface Order {
  id: string;
  commit: RequestOf<'commit'>;
  canceled: boolean;
  /** Set it, and a cancel comes too late. */
  shipped: boolean;
}

type Items = { id: string; quantity: number }[];

/** One merchant's own system. Change its catalogue to play its other customers, or its staff. */
export class Store {
  readonly catalogue: Catalogue = newCatalogue();
  /** By reference. */
  readonly orders = new BoundedMap<string, Order>(MAX_RECORDS);
  readonly holds = new BoundedMap<string, { items: Items; untilMs: number }>(MAX_RECORDS);
  readonly #standings = new BoundedMap<string, Standing>(MAX_RECORDS);
  readonly #queued = new BoundedMap<string, RequestOf<'commit'>>(MAX_RECORDS);
  #orderCount = 0;
  calls: readonly CallName[];
  readonly #nowMs: () => number;

  constructor(calls: readonly CallName[], nowMs: () => number) {
    this.calls = calls;
    this.#nowMs = nowMs;
  }

  /** The orders that would be shipped. */
  ledger(): Order[] {
    return [...this.orders.values()].filter(({ canceled }) => !canceled);
  }

  quote(request: Pick<RequestOf<'quote'>, 'checkout_id' | 'currency' | 'items' | 'address' | 'shipping_id' | 'codes'>) {
    return priceBasket(this.catalogue, request, (id) => this.#available(id, request.checkout_id));
  }

  hold({ checkout_id, items, seconds }: RequestOf<'hold'>): ReplyOf<'hold'> {
    const message = this.#shortage(items, checkout_id);
    if (message) return { status: 'declined', message };
    if (items.length === 0) this.holds.delete(checkout_id);
    else this.holds.set(checkout_id, { items, untilMs: this.#nowMs() + seconds * SECOND_MS });
    return { status: 'held' };
  }

  /** A queued commit stays pending until `work` is called. */
  commit(request: RequestOf<'commit'>, queue = false): Standing {
    const { reference } = request;
    const known = this.#standings.get(reference);
    if (known) return known;
    if (queue) this.#queued.set(reference, request);
    return this.#keep(queue ? { status: 'pending', reference } : this.#decide(request));
  }

  work(): void {
    for (const request of this.#queued.values()) this.#keep(this.#decide(request));
    this.#queued.clear();
  }

  lookup({ reference }: RequestOf<'lookup'>): Standing {
    return this.#standings.get(reference) ?? { status: 'not_found', reference };
  }

  cancel({ reference }: RequestOf<'cancel'>): Standing {
    const order = this.orders.get(reference);
    if (order?.shipped) return this.#standings.get(reference) as Standing;
    if (order && !order.canceled) {
      order.canceled = true;
      this.#restock(order.commit.lines, 1);
    }
    this.#queued.delete(reference);
    return this.#keep({ status: 'canceled', reference });
  }

  #keep(standing: Standing): Standing {
    this.#standings.set(standing.reference, standing);
    return standing;
  }

  #decide(commit: RequestOf<'commit'>): Standing {
    const { reference, checkout_id, lines, currency, total } = commit;
    const message = this.#shortage(lines, checkout_id) ?? this.#movedPrice(commit);
    if (message) return { status: 'declined', reference, message };
    const order = { id: `SIM-${++this.#orderCount}`, commit, canceled: false, shipped: false };
    this.orders.set(reference, order);
    this.holds.delete(checkout_id);
    this.#restock(lines, -1);
    return { status: 'committed', reference, order_id: order.id, currency, total };
  }

  /** A system that does not quote takes Tillgate's word for the price. */
  #movedPrice(commit: RequestOf<'commit'>): string | undefined {
    if (!this.calls.includes('quote')) return undefined;
    const now = this.quote({ ...commit, items: commit.lines, shipping_id: commit.shipping?.id });
    return now.status === 'quoted' && now.total === commit.total ? undefined : 'The price has changed.';
  }

  #available(id: string, checkoutId: string): number | undefined {
    const stock = this.catalogue.get(id)?.stock;
    const others = [...this.holds].filter(([holder, { untilMs }]) => holder !== checkoutId && untilMs > this.#nowMs());
    const held = others.flatMap(([, { items }]) => items.filter((item) => item.id === id));
    return stock === undefined ? undefined : stock - sum(held, ({ quantity }) => quantity);
  }

  #shortage(items: Items, checkoutId: string): string | undefined {
    const short = items.find(({ id, quantity }) => quantity > (this.#available(id, checkoutId) ?? Infinity));
    return short && `${this.catalogue.get(short.id)?.title} has sold out.`;
  }

  #restock(items: Items, sign: 1 | -1): void {
    for (const { id, quantity } of items) {
      const product = this.catalogue.get(id);
      if (product?.stock !== undefined) product.stock += sign * quantity;
    }
  }
}
