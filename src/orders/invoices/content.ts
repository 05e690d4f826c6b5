import type { Address } from '../../core/address.ts';
import type { Supply } from '../../core/gst.ts';
import type { Tax } from '../../core/tax.ts';
import type { Shop } from '../../shops/shop.ts';

/** A debit note takes back the credit note of a refund that failed afterwards. */
export const INVOICE_KINDS = ['invoice', 'credit_note', 'debit_note'] as const;
export type InvoiceKind = (typeof INVOICE_KINDS)[number];

export const INVOICE_TITLES: Record<InvoiceKind, string> = {
  invoice: 'Tax invoice',
  credit_note: 'Credit note',
  debit_note: 'Debit note',
};

export interface InvoiceItem {
  /** Absent for shipping. */
  lineId?: string;
  description: string;
  hsn?: string;
  service: boolean;
  /** For an airport or a government. It is no supply, and has no taxable value. */
  collected?: boolean;
  /** Zero where a refund named only an amount. */
  quantity: number;
  discountMinor: number;
  /** After the discount. */
  taxableMinor: number;
  taxes: Tax[];
  totalMinor: number;
}

/** All that a document says, so that no later change to the shop or its products can alter it. */
export interface Content extends Supply {
  kind: InvoiceKind;
  number: string;
  issuedAtMs: number;
  orderId: string;
  shopName: string;
  color: string;
  seller: Shop['seller'];
  buyerName: string;
  /** A booking may have none. */
  address?: Address;
  exported: boolean;
  shipped: boolean;
  items: InvoiceItem[];
  roundingMinor: number;
  totalMinor: number;
  /** The invoice that a note is about. */
  original?: Pick<Content, 'number' | 'issuedAtMs'>;
  reason?: string;
  eInvoice: boolean;
}

export type Draft = Omit<Content, 'number' | 'issuedAtMs'>;
