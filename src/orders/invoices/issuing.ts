import { type Order, salesOf } from '../../core/order.ts';
import type { Transaction } from '../../platform/database/database.ts';
import { newId } from '../../platform/ids.ts';
import { job, type Topic } from '../../platform/outbox.ts';
import type { Follower, OrderContext } from '../news.ts';
import { lockOrder } from '../orders.ts';
import type { Content, Draft } from './content.ts';
import { draftCreditNote, draftDebitNote, draftInvoices } from './drafts.ts';
import { takeNumber } from './numbering.ts';

export const ISSUE_INVOICES: Topic<{ orderId: string }> = 'invoices.issue';

export const invoiceFollower: Follower = ({ happening, order }) => {
  if (!order.sale.quote.supply) return [];
  const sold = happening.kind === 'placed' || happening.kind === 'changed';
  const due = sold || (happening.kind === 'refund' && happening.refund.status !== 'pending');
  return due ? [job(ISSUE_INVOICES, { orderId: order.id })] : [];
};

/** An order's documents so far, and the way to add one. The caller holds the order's lock. */
async function openFolder(tx: Transaction, shopId: string, orderId: string, issuedAtMs: number) {
  const rows = await tx.invoice.findMany({ where: { orderId } });
  const find = (subjectId: string): Content | undefined => {
    const row = rows.find((issued) => issued.subjectId === subjectId);
    return row && JSON.parse(row.content);
  };
  const issue = async (subjectId: string, draft: Draft): Promise<Content> => {
    const { kind, sellerGstin } = draft;
    const number = await takeNumber(tx, sellerGstin, kind, issuedAtMs);
    const content = { ...draft, number, issuedAtMs };
    const row = { id: newId('inv'), shopId, orderId, subjectId, kind, sellerGstin, number };
    await tx.invoice.create({ data: { ...row, createdAt: new Date(issuedAtMs), content: JSON.stringify(content) } });
    return content;
  };
  return {
    find,
    issueOnce: async (subjectId: string, draft: Draft) => find(subjectId) ?? issue(subjectId, draft),
  };
}

/** What has come off the order's lines for good: spent on a change, or refunded. */
const creditsOf = ({ changes = [], refunds }: Order) => [
  ...changes.map(({ id, kind, applied }) => ({ id, shares: applied, reason: `Set against the cost of a ${kind}.` })),
  ...refunds
    .filter(({ status }) => status === 'succeeded')
    .map(({ id, shares }) => ({ id, shares, reason: undefined })),
];

/**
 * Issues whatever the order lacks as it stands now, so jobs may repeat, race or come in any order. The kinds are
 * always taken in one order, which keeps two transactions from waiting on each other's series.
 */
export async function issueInvoices(context: OrderContext, shopId: string, orderId: string): Promise<'done'> {
  const shop = await context.shops.read(shopId);
  await context.prisma.$transaction(async (tx) => {
    const order = await lockOrder(tx, orderId);
    const { find, issueOnce } = await openFolder(tx, shopId, orderId, context.clock.nowMs());
    const invoices: Content[] = [];
    for (const { changeId = orderId, quote } of salesOf(order)) {
      for (const draft of draftInvoices(shop, order, quote)) {
        invoices.push(await issueOnce(`${changeId} in ${draft.state ?? 'no state'}`, draft));
      }
    }
    for (const { id, shares, reason } of creditsOf(order)) {
      for (const invoice of invoices) {
        const draft = draftCreditNote(invoice, shares, reason);
        if (draft) await issueOnce(`${id} on ${invoice.number}`, draft);
      }
    }
    for (const { id } of order.refunds.filter(({ status }) => status === 'failed')) {
      for (const { number } of invoices) {
        const creditNote = find(`${id} on ${number}`);
        if (creditNote) await issueOnce(`${id} on ${number} reversed`, draftDebitNote(creditNote));
      }
    }
  });
  return 'done';
}
