import { z } from 'zod';
import { percentOf, sum } from '../../core/money.ts';
import { mergeTaxes } from '../../core/tax.ts';
import { INVOICE_KINDS } from '../../orders/invoices/content.ts';
import { attachRegistration, eInvoiceOf } from '../../orders/invoices/e-invoice.ts';
import { getInvoice, type Invoice, listInvoices, pdfOf } from '../../orders/invoices/invoices.ts';
import { isoTime } from '../../platform/time.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { sendPdf } from '../http/pdf.ts';
import { described, inShop, oneInShop, SHOP, takeKey } from './route.ts';

const invoiceBody = z
  .object({
    id: z.string(),
    order_id: z.string(),
    kind: z.enum(INVOICE_KINDS),
    number: z.string(),
    original_number: z.string().optional().describe('The invoice that a note is about.'),
    buyer_gstin: z.string().optional(),
    place_of_supply: z.string().optional().describe("An Indian state's ISO code. Absent abroad."),
    taxable: z.int(),
    taxes: z.array(z.object({ name: z.string(), percent: z.number(), amount: z.int() })),
    total: z.int(),
    e_invoice: z.boolean().describe('Whether it has an e-invoice to register.'),
    irn: z.string().optional(),
    issued_at: z.iso.datetime(),
  })
  .meta({ id: 'Invoice' });

const registrationBody = z.strictObject({
  irn: z
    .string()
    .toLowerCase()
    .regex(/^[\da-f]{64}$/, 'must be 64 hexadecimal digits'),
  ack_no: z.union([z.string(), z.int()]).refine((typed) => /^\d{1,20}$/.test(String(typed)), 'must be up to 20 digits'),
  ack_date: z
    .string()
    .regex(/^\d{4}-\d\d-\d\d[ T\d:.+Z-]{0,20}$/, 'must be as the portal gives it: 2027-01-31 14:05:00'),
  // A QR code holds little more than this.
  signed_qr_code: z
    .string()
    .max(2300)
    .regex(/^[\w.+/=-]+$/, "must be the text of the portal's SignedQRCode"),
});

const listQuery = pageQuery.extend({ order_id: z.string().max(255).optional() });

const renderInvoice = (invoice: Invoice): z.input<typeof invoiceBody> => ({
  id: invoice.id,
  order_id: invoice.orderId,
  kind: invoice.kind,
  number: invoice.number,
  original_number: invoice.original?.number,
  buyer_gstin: invoice.buyerGstin,
  place_of_supply: invoice.state,
  taxable: sum(invoice.items, (item) => item.taxableMinor),
  taxes: mergeTaxes(invoice.items).map(({ name, ratePpm, amountMinor }) => ({
    name,
    percent: percentOf(ratePpm),
    amount: amountMinor,
  })),
  total: invoice.totalMinor,
  e_invoice: invoice.eInvoice,
  irn: invoice.registration?.irn,
  issued_at: isoTime(invoice.issuedAtMs),
});

export const invoiceRoutes: Door = async (app, services) => {
  const read = ({ shop, id }: z.output<typeof oneInShop>) => getInvoice(services, shop, id);

  app.get(
    `${SHOP}/invoices`,
    described(
      'List tax invoices and their notes, newest first',
      { params: inShop, querystring: listQuery },
      listOf(invoiceBody),
    ),
    async ({ params, query: { order_id, ...page } }) =>
      renderPage(await listInvoices(services, params.shop, order_id, page), renderInvoice),
  );

  app.get(
    `${SHOP}/invoices/:id/pdf`,
    described('Download an invoice or a note (application/pdf)', { params: oneInShop }, z.unknown()),
    async ({ params }, reply) => sendPdf(reply, await pdfOf(await read(params))),
  );

  app.get(
    `${SHOP}/invoices/:id/e-invoice`,
    described('Read the e-invoice (schema 1.1) to upload to the portal', { params: oneInShop }, z.looseObject({})),
    async ({ params }) => eInvoiceOf(await read(params)),
  );

  app.post(
    `${SHOP}/invoices/:id/registration`,
    described('Attach what the e-invoice portal returned', { params: oneInShop, body: registrationBody }, invoiceBody),
    async (request, reply) => {
      const { irn, ack_no, ack_date, signed_qr_code } = request.body;
      const registration = { irn, ackNumber: String(ack_no), ackDate: ack_date, signedQrCode: signed_qr_code };
      await takeKey(services, request, reply, 'register_invoice');
      return renderInvoice(await attachRegistration(services, request.params.shop, request.params.id, registration));
    },
  );
};
