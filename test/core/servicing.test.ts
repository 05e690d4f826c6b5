import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { noteDispute, noteOutsideRefund, noteRefundVerdict } from '../../src/core/aftermath.ts';
import { fulfil } from '../../src/core/fulfilling.ts';
import { sum } from '../../src/core/money.ts';
import {
  countRefundedUnits,
  fulfilledQuantity,
  owedQuantity,
  refundedMinor,
  standingRefunds,
  statusOf,
} from '../../src/core/order.ts';
import { cancel, refund } from '../../src/core/refunding.ts';
import { Refusal } from '../../src/core/refusal.ts';
import { levy, mergeTaxes } from '../../src/core/tax.ts';

fc.configureGlobal({ seed: 1, numRuns: 300 });

const total = (parts) => sum(parts, (part) => part.amountMinor);
const taxesOf = (parts) =>
  Object.fromEntries(
    mergeTaxes(parts).flatMap((tax) => (tax.amountMinor ? [[`${tax.name} ${tax.ratePpm}`, tax.amountMinor]] : [])),
  );

/** The first charge is the shipping, and each bears two taxes. */
function orderOf({ charges, stepMinor }) {
  const taxables = charges.map(({ amountMinor, ratePpm }) => ({
    amountMinor,
    components: ['CGST', 'SGST'].map((name) => ({ name, ratePpm })),
  }));
  const priced = levy(taxables, false).map((taxes, index) => {
    const { amountMinor, quantity } = charges[index];
    return {
      id: `${index}`,
      counterIds: [`${index}`],
      quantity,
      taxes,
      taxMinor: total(taxes),
      totalMinor: amountMinor + total(taxes),
    };
  });
  const exactMinor = sum(priced, (charge) => charge.totalMinor);
  const [shipping, ...lines] = priced;
  const quote = {
    currency: 'usd',
    lines,
    shippingOptions: [shipping],
    shippingId: '0',
    discounts: [],
    needs: [],
    totalMinor: exactMinor - (exactMinor % stepMinor),
  };
  return { sale: { quote }, fulfillments: [], refunds: [], disputes: [] };
}

const charge = (amountMinor) =>
  fc.record({
    amountMinor,
    ratePpm: fc.constantFrom(0, 25_000, 90_000, 140_000),
    quantity: fc.integer({ min: 1, max: 7 }),
  });
const saleOf = (stepMinor, amountMinor = fc.oneof(fc.nat(30), fc.nat(100_000), fc.nat(1e11))) =>
  fc.record({
    charges: fc.array(charge(amountMinor), { minLength: 2, maxLength: 5 }),
    stepMinor: fc.constant(stepMinor),
  });

let ids = 0;
const newId = () => `id${ids++}`;
const draft = (stepMinor = 1) => ({ id: newId(), atMs: 0, stepMinor });

function unlessRefused(order, decide) {
  try {
    return decide();
  } catch (error) {
    if (error instanceof Refusal) return { order };
    throw error;
  }
}

test('refunding a line unit by unit returns exactly its total and its taxes, in nearly equal parts', async () => {
  await fc.assert(
    fc.property(saleOf(1), (sale) => {
      let order = orderOf(sale);
      const [line] = order.sale.quote.lines;
      const oneUnit = { lines: [{ id: line.id, quantity: 1 }] };
      for (let unit = 0; unit < line.quantity; unit++) ({ order } = refund(order, oneUnit, draft()));
      const amounts = order.refunds.map((each) => each.amountMinor);
      expect(refundedMinor(order)).toBe(line.totalMinor);
      expect(Math.max(...amounts) - Math.min(...amounts)).toBeLessThanOrEqual(1);
      expect(taxesOf(order.refunds.flatMap((each) => each.shares))).toEqual(taxesOf([line]));
      expect(() => refund(order, oneUnit, draft())).toThrow('0 can still be refunded');
    }),
  );
});

const move = fc.record({
  kind: fc.constantFrom('amount', 'units', 'dashboard', 'failure'),
  pick: fc.nat(),
  quantity: fc.integer({ min: 1, max: 3 }),
  shipping: fc.boolean(),
  restock: fc.boolean(),
});

function play(order, { kind, pick, quantity, shipping, restock }, stepMinor) {
  const { lines, totalMinor } = order.sale.quote;
  const amountMinor = (1 + (pick % (1 + Math.floor(totalMinor / stepMinor / quantity)))) * stepMinor;
  if (kind === 'amount') return refund(order, { amountMinor }, draft(stepMinor));
  if (kind === 'dashboard')
    return noteOutsideRefund(
      order,
      order.sale,
      { reference: newId(), amountMinor, status: 'succeeded' },
      draft(stepMinor),
    );
  if (kind === 'failure')
    return noteRefundVerdict(order, order.refunds[pick % order.refunds.length]?.id, { status: 'failed' });
  return refund(
    order,
    { lines: [{ id: lines[pick % lines.length].id, quantity }], shipping, restock },
    draft(stepMinor),
  );
}

test.each([
  ['any amount', saleOf(1), true],
  ['steps of ten', saleOf(10, fc.integer({ min: 20, max: 100_000 })), true],
  ['steps of ten, for lines that cost less than a step', saleOf(10, fc.nat(30)), false],
])(
  'any mix of refunds and then cancelling returns the total and each unit exactly, in %s',
  async (_, sales, taxIsWhole) => {
    await fc.assert(
      fc.property(sales, fc.array(move, { maxLength: 12 }), (sale, moves) => {
        let order = orderOf(sale);
        const { totalMinor, lines, shippingOptions } = order.sale.quote;
        const returned = [];
        for (const each of [...moves, undefined]) {
          const next = each
            ? unlessRefused(order, () => play(order, each, sale.stepMinor))
            : cancel(order, true, draft(sale.stepMinor));
          order = next.order;
          returned.push(...(next.returned ?? []));
          expect(refundedMinor(order)).toBeLessThanOrEqual(totalMinor);
        }
        for (const { amountMinor, shares } of order.refunds) {
          expect([total(shares), amountMinor % sale.stepMinor]).toEqual([amountMinor, 0]);
          const parts = shares.flatMap((share) => [
            share.amountMinor - total(share.taxes),
            ...share.taxes.map((tax) => tax.amountMinor),
          ]);
          expect(parts.filter((part) => !Number.isInteger(part) || part < 0)).toEqual([]);
        }
        expect(refundedMinor(order)).toBe(totalMinor);
        const taxes = taxesOf(standingRefunds(order).flatMap((each) => each.shares));
        if (taxIsWhole) expect(taxes).toEqual(taxesOf([...lines, ...shippingOptions]));
        for (const { id, quantity } of lines)
          expect(sum(returned, (need) => (need.counterId === id ? need.quantity : 0))).toBe(quantity);
      }),
    );
  },
);

test('no run of fulfilments covers more than was ordered, and delivering the rest ends it', async () => {
  const step = fc.record({
    status: fc.constantFrom('processing', 'shipped', 'delivered'),
    pick: fc.nat(),
    quantity: fc.integer({ min: 1, max: 4 }),
  });
  await fc.assert(
    fc.property(saleOf(1), fc.array(step, { maxLength: 15 }), (sale, steps) => {
      let order = orderOf(sale);
      const { lines } = order.sale.quote;
      const requests = steps.map(({ status, pick, quantity }) => ({
        status,
        lines: [{ id: lines[pick % lines.length].id, quantity }],
      }));
      for (const request of [...requests, { status: 'delivered' }])
        ({ order } = unlessRefused(order, () => fulfil(order, request, newId, 0)));
      expect(lines.map((line) => [fulfilledQuantity(order, line.id), owedQuantity(order, line)])).toEqual(
        lines.map((line) => [line.quantity, 0]),
      );
      expect(order.fulfillments.filter(({ status }) => status !== 'delivered')).toEqual([]);
      expect(statusOf(order)).toBe('delivered');
    }),
  );
});

/** Applies a step to the order, and to `model`, which counts each line's unrefunded shipped and unshipped units. */
function applyStep(order, model, { kind, pick, quantity, shipped }) {
  const index = pick % model.length;
  const counts = model[index];
  const lines = [{ id: order.sale.quote.lines[index].id, quantity, shipped }];
  if (kind === 'ship') {
    const next = unlessRefused(order, () => fulfil(order, { status: 'delivered', lines }, newId, 0)).order;
    expect(next !== order).toBe(quantity <= counts.unshipped);
    if (next !== order) model[index] = { shipped: counts.shipped + quantity, unshipped: counts.unshipped - quantity };
    return next;
  }
  if (kind === 'failure') {
    const failed = standingRefunds(order).at(-1);
    for (const share of failed?.shares ?? []) {
      model[share.lineId - 1].shipped += share.shippedQuantity;
      model[share.lineId - 1].unshipped += share.quantity - share.shippedQuantity;
    }
    return noteRefundVerdict(order, failed?.id, { status: 'failed' }).order;
  }
  // Every way to take `quantity` units from the two kinds. The refund is valid only if there is exactly one.
  const splits = Array.from({ length: quantity + 1 }, (_, shippedCount) => shippedCount)
    .filter((shippedCount) => shippedCount <= counts.shipped && quantity - shippedCount <= counts.unshipped)
    .filter((shippedCount) => shipped === undefined || shippedCount === (shipped ? quantity : 0));
  const next = unlessRefused(order, () => refund(order, { lines }, draft())).order;
  expect(next !== order).toBe(splits.length === 1);
  if (next !== order)
    model[index] = { shipped: counts.shipped - splits[0], unshipped: counts.unshipped - (quantity - splits[0]) };
  return next;
}

test('after any mix of shipments and of shipped and unshipped refunds, exactly the unrefunded units are owed', async () => {
  const step = fc.record({
    kind: fc.constantFrom('ship', 'ship', 'refund', 'refund', 'refund', 'failure'),
    pick: fc.nat(3),
    quantity: fc.integer({ min: 1, max: 3 }),
    shipped: fc.constantFrom(true, false, undefined),
  });
  const sales = saleOf(1, fc.integer({ min: 100, max: 100_000 }));
  await fc.assert(
    fc.property(sales, fc.array(step, { maxLength: 30, size: 'max' }), (sale, steps) => {
      let order = orderOf(sale);
      const { lines } = order.sale.quote;
      const model = lines.map(({ quantity }) => ({ shipped: 0, unshipped: quantity }));
      for (const each of steps) {
        order = applyStep(order, model, each);
        expect(lines.map((line) => owedQuantity(order, line))).toEqual(model.map(({ unshipped }) => unshipped));
        const isComplete = order.fulfillments.length > 0 && model.every(({ unshipped }) => unshipped === 0);
        expect(statusOf(order) === 'delivered').toBe(isComplete);
      }
      ({ order } = unlessRefused(order, () => fulfil(order, { status: 'delivered' }, newId, 0)));
      expect(lines.map(({ id }) => fulfilledQuantity(order, id) - countRefundedUnits(order, id).shipped)).toEqual(
        model.map(({ shipped, unshipped }) => shipped + unshipped),
      );
    }),
  );
});

test('a stored refund that does not say which units it was for keeps its status, and a named unit can still ship', () => {
  const charges = [500, 2000].map((amountMinor) => ({ amountMinor, ratePpm: 0, quantity: 2 }));
  const deliverOne = (order) =>
    fulfil(order, { status: 'delivered', lines: [{ id: '1', quantity: 1 }] }, newId, 0).order;
  const { order } = refund(
    deliverOne(orderOf({ charges, stepMinor: 1 })),
    { lines: [{ id: '1', quantity: 1, shipped: true }] },
    draft(),
  );
  delete order.refunds[0].shares[0].shippedQuantity;
  expect(statusOf(order)).toBe('delivered');
  expect(fulfilledQuantity(deliverOne(order), '1')).toBe(2);
});

test("a provider's stale report takes neither a refund nor a dispute back", () => {
  const fresh = orderOf({
    charges: [0, 1000].map((amountMinor) => ({ amountMinor, ratePpm: 0, quantity: 1 })),
    stepMinor: 1,
  });
  const report = (status) => ({ reference: 'theirs', amountMinor: 100, status });
  const { order } = noteDispute(
    noteOutsideRefund(fresh, fresh.sale, report('failed'), draft()).order,
    report('won'),
    0,
  );
  expect(noteOutsideRefund(order, order.sale, report('succeeded'), draft())).toEqual({
    order,
    happenings: [],
    returned: [],
  });
  expect(noteDispute(order, report('open'), 0)).toEqual({ order, happenings: [] });
});
