import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { readDatabaseTime } from '../../../src/verticals/retail/stock.ts';
import { placeOrder } from '../../support/orders.ts';
import { useDedicatedTillgate } from '../../support/tillgate.ts';
import { lines } from './import/product-file.ts';

const tillgate = useDedicatedTillgate();
afterEach(() => vi.useRealTimers());

const INITIAL_UNITS = 6;
const MAX_SKEW_MINUTES = 10;

/** A merchant's shelf, and the shop that must track it. `onHand` changes only with what the shop is told. */
class Shelf {
  onHand = INITIAL_UNITS;
  orders = [];
  /** The counts in the files since the last new one, the latest last. */
  fileUnits = [INITIAL_UNITS];
  fileCount = 0;
  requestCount = 0;
  /** Counts that were taken earlier and can still be sent. */
  snapshots = [];
  /** Units that have left the shelf, less those put back. */
  movedUnits = 0;
  /** Orders the counts in time. */
  tick = 0;
  latestCount = { tick: 0, isDated: false };

  constructor(shop) {
    this.shop = shop;
  }

  get committed() {
    return this.orders.reduce((total, order) => total + order.unshipped, 0);
  }

  get available() {
    return Math.max(0, this.onHand - this.committed);
  }

  move(units) {
    this.onHand -= units;
    this.movedUnits += units;
  }

  count(units, isDated = true) {
    this.onHand = units;
    this.latestCount = { tick: ++this.tick, isDated };
  }

  async upload(units, query) {
    const file = lines('id,title,price,stock', `lamp,Lamp,25,${units}`, `mug,Mug ${++this.fileCount},10,`);
    const path = `/products/import?${new URLSearchParams(query)}`;
    expect((await this.shop.admin('POST', path, file, { 'content-type': 'text/csv' })).status).toBe(200);
    this.fileUnits.push(units);
  }

  async refund(order, shipped, restock) {
    const body = { line_items: [{ id: 'lamp', quantity: 1, shipped }], restock };
    const { status, text } = await order.refund(body, { 'idempotency-key': `${++this.requestCount}` });
    expect(status, text).toBe(201);
  }
}

const findOrder = ({ orders }, index, field) => {
  const candidates = orders.filter((order) => order[field] > 0);
  return candidates[index % candidates.length];
};

const STEPS = {
  async sell(shelf, n) {
    const quantity = 1 + (n % 3);
    if (quantity <= shelf.available) {
      shelf.orders.push({
        ...(await placeOrder(shelf.shop, { items: { lamp: quantity } })),
        unshipped: quantity,
        shipped: 0,
      });
    } else {
      expect((await shelf.shop.agent.open({ items: { lamp: quantity } })).status).toBe('not_ready_for_payment');
    }
  },
  async ship(shelf, n) {
    const order = findOrder(shelf, n, 'unshipped');
    if (!order || shelf.onHand === 0) return;
    expect((await order.fulfil({ status: 'shipped', line_items: [{ id: 'lamp', quantity: 1 }] })).status).toBe(201);
    order.unshipped--;
    order.shipped++;
    shelf.move(1);
  },
  async refundUnshipped(shelf, n) {
    const order = findOrder(shelf, n, 'unshipped');
    if (!order) return;
    // Without restocking, the unit is written off.
    const restock = n % 2 === 0 || shelf.onHand === 0;
    await shelf.refund(order, false, restock);
    order.unshipped--;
    if (!restock) shelf.move(1);
  },
  async refundShipped(shelf, n) {
    const order = findOrder(shelf, n, 'shipped');
    if (!order) return;
    await shelf.refund(order, true, n % 2 === 0);
    order.shipped--;
    if (n % 2 === 0) shelf.move(-1);
  },
  async countByCall(shelf, n) {
    await shelf.shop.admin('PATCH', '/products/lamp', { on_hand: n });
    shelf.count(n);
  },
  async countAvailable(shelf, n) {
    await shelf.shop.admin('PATCH', '/products/lamp', { stock: n, count_type: 'available' });
    shelf.count(n + shelf.committed);
  },
  async countByFile(shelf, n) {
    const isDated = shelf.fileUnits.includes(n);
    shelf.fileUnits = [];
    await shelf.upload(n, isDated ? { as_of: 'now' } : {});
    shelf.count(n, isDated);
  },
  importUnchangedRow: (shelf) => shelf.upload(shelf.fileUnits.at(-1), {}),
  async takeSnapshot(shelf) {
    await sleep(2);
    const as_of = (await readDatabaseTime(tillgate.server.services.prisma)).toISOString();
    await sleep(2);
    shelf.snapshots.push({ units: shelf.onHand, as_of, movedUnits: shelf.movedUnits, tick: ++shelf.tick });
  },
  async importSnapshot(shelf, n) {
    const snapshot = shelf.snapshots[n % shelf.snapshots.length];
    if (!snapshot) return;
    await shelf.upload(snapshot.units, { as_of: snapshot.as_of });
    const units = Math.max(0, snapshot.units - (shelf.movedUnits - snapshot.movedUnits));
    if (snapshot.tick >= shelf.latestCount.tick) {
      shelf.onHand = units;
      shelf.latestCount = { tick: snapshot.tick, isDated: true };
    } else if (!shelf.latestCount.isDated) {
      shelf.onHand = Math.min(shelf.onHand, units);
    }
  },
  skewClock(_shelf, n) {
    vi.useRealTimers();
    const skewMs = ((n % 3) - 1) * MAX_SKEW_MINUTES * 60_000;
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + skewMs, shouldAdvanceTime: true });
  },
};

test('stock follows a model of a shelf through sales, shipments, refunds, counts, files and clock skew', async () => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS), 'sell', 'ship'), fc.nat(9));
  const property = fc.property(fc.array(step, { minLength: 25, maxLength: 25 }), async (steps) => {
    const shelf = new Shelf(
      await tillgate.openShop({ products: lines('id,title,price,stock', `lamp,Lamp,25,${INITIAL_UNITS}`) }),
    );
    for (const [index, [name, n]] of steps.entries()) {
      await STEPS[name](shelf, n);
      expect((await shelf.shop.admin('GET', '/products/lamp')).body, `step ${index}: ${name} ${n}`).toMatchObject({
        on_hand: shelf.onHand,
        committed: shelf.committed,
        stock: shelf.available,
      });
    }
  });
  await fc.assert(property, { seed: Number(process.env.STOCK_SEED ?? 1), numRuns: 8, endOnFailure: true });
});
