import type { OrderPayment } from '../core/order.ts';
import { type Change, defineChange } from '../platform/database/change.ts';
import type { Platform } from '../platform/platform.ts';

const insertLabel = defineChange({
  name: 'labels',
  columns: { shop_id: 'text', key: 'text', order_id: 'text', sole: 'boolean' },
  writes: {
    // A second order under a sole label is not this conflict, and fails the commit.
    insert: `INSERT INTO order_labels (shop_id, key, order_id, sole) SELECT * FROM labels
      ON CONFLICT (shop_id, key, order_id) DO NOTHING`,
  },
});

const labeller = (kind: string, sole: boolean) => (shopId: string, orderId: string, name: string) =>
  insertLabel({ shop_id: shopId, key: `${kind} ${name}`, order_id: orderId, sole });

/** A confirmation code or a ticket number, which no other order of the shop may have. */
export const codeLabel = labeller('code', true);

/** The same from a supplier. It leads to the latest order that has it. */
export const sharedCodeLabel = labeller('code', false);

/** Something in the catalogue that the order depends on. */
export const subjectLabel = labeller('subject', false);

const nameOf = ({ provider, reference }: OrderPayment): string => `${provider} ${reference}`;

/** For a payment that an order took after its first. */
export const paymentLabel = (shopId: string, orderId: string, payment: OrderPayment): Change =>
  labeller('payment', false)(shopId, orderId, nameOf(payment));

async function labelled({ prisma }: Platform, shopId: string, key: string): Promise<string | undefined> {
  return (await prisma.orderLabel.findFirst({ where: { shopId, key }, orderBy: { orderId: 'desc' } }))?.orderId;
}

export const orderIdByCode = (platform: Platform, shopId: string, code: string) =>
  labelled(platform, shopId, `code ${code}`);

export const orderIdByLaterPayment = (platform: Platform, shopId: string, payment: OrderPayment) =>
  labelled(platform, shopId, `payment ${nameOf(payment)}`);

export async function orderIdsByLaterPayments({ prisma }: Platform, shopId: string, payments: OrderPayment[]) {
  const key = { in: payments.map((payment) => `payment ${nameOf(payment)}`) };
  return (await prisma.orderLabel.findMany({ where: { shopId, key } })).map(({ orderId }) => orderId);
}

export async function orderIdsBySubject({ prisma }: Platform, shopId: string, prefix: string): Promise<string[]> {
  const key = { gte: `subject ${prefix}`, lt: `subject ${prefix}\u{10FFFF}` };
  const rows = await prisma.orderLabel.groupBy({ by: ['orderId'], where: { shopId, key } });
  return rows.map(({ orderId }) => orderId);
}
