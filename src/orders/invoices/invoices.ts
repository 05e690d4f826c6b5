import { notFound } from '../../core/refusal.ts';
import type { Invoice as Row } from '../../platform/database/generated/client.ts';
import { type Page, type PageRequest, readPage } from '../../platform/paging.ts';
import type { Platform } from '../../platform/platform.ts';
import type { PdfFile } from '../papers/papers.ts';
import { print } from '../papers/printer.ts';
import type { Content } from './content.ts';

/** What the e-invoice portal returned for a document. */
export interface Registration {
  irn: string;
  ackNumber: string;
  /** As the portal wrote it. */
  ackDate: string;
  signedQrCode: string;
}

export interface Invoice extends Content {
  id: string;
  registration?: Registration;
}

const fromRow = ({ id, content, registration }: Row): Invoice => ({
  ...JSON.parse(content),
  id,
  registration: registration ? JSON.parse(registration) : undefined,
});

export async function getInvoice({ prisma }: Platform, shopId: string, id: string): Promise<Invoice> {
  const row = await prisma.invoice.findFirst({ where: { id, shopId } });
  if (!row) throw notFound('invoice');
  return fromRow(row);
}

export function listInvoices(
  { prisma }: Platform,
  shopId: string,
  orderId: string | undefined,
  page: PageRequest,
): Promise<Page<Invoice>> {
  return readPage(page, 'desc', async ({ id, ...query }) =>
    (await prisma.invoice.findMany({ where: { shopId, orderId, id }, ...query })).map(fromRow),
  );
}

/** An order's invoices and their notes, oldest first. */
export async function invoicesOf({ prisma }: Platform, shopId: string, orderId: string): Promise<Invoice[]> {
  const rows = await prisma.invoice.findMany({
    where: { shopId, orderId },
    orderBy: [{ createdAt: 'asc' }, { kind: 'desc' }, { number: 'asc' }],
  });
  return rows.map(fromRow);
}

export async function pdfOf(invoice: Invoice): Promise<PdfFile> {
  return { filename: `${invoice.number.replaceAll('/', '-')}.pdf`, bytes: await print('invoice', invoice) };
}

/** For a buyer, whose link opens one order's documents and no other's. */
export async function invoicePdf(
  platform: Platform,
  shopId: string,
  orderId: string,
  invoiceId: string,
): Promise<PdfFile> {
  const invoice = await getInvoice(platform, shopId, invoiceId);
  if (invoice.orderId !== orderId) throw notFound('invoice');
  return pdfOf(invoice);
}
