import type { Address } from '../../../core/address.ts';
import { GST_STATE_CODES } from '../../../core/gst-states.ts';
import { stateOfGstin } from '../../../core/gstin.ts';
import { percentOf, sum } from '../../../core/money.ts';
import { countryName, stateName } from '../../../core/places.ts';
import { mergeTaxes } from '../../../core/tax.ts';
import { type Block, caption, HAIRLINE, MARGIN, MUTED, Sheet, type Text, TINT, WIDTH } from '../../papers/sheet.ts';
import { INVOICE_TITLES } from '../content.ts';
import type { Invoice, Registration } from '../invoices.ts';
import { indianDate } from '../numbering.ts';
import { displayRupees, rupeesInWords } from '../rupees.ts';
import { drawItems } from './items.ts';

/** Rule 46 sets these words. */
const EXPORT_ENDORSEMENT =
  'SUPPLY MEANT FOR EXPORT UNDER BOND OR LETTER OF UNDERTAKING WITHOUT PAYMENT OF INTEGRATED TAX';

const GAP = 16;
const QR_SIZE = 130;

const stateWithCode = (state = ''): string => `${stateName('IN', state)} (${GST_STATE_CODES.get(state)})`;

/** Equal columns across the page. */
function across(columns: Text[][]): Block[] {
  const step = (WIDTH + GAP) / columns.length;
  return columns.map((texts, index) => ({ x: MARGIN + index * step, width: step - GAP, texts }));
}

function addressTexts({ lineOne, lineTwo, city, postalCode, state, country }: Omit<Address, 'name'>): Text[] {
  const region =
    country === 'IN' && GST_STATE_CODES.has(state) ? stateWithCode(state) : (stateName(country, state) ?? state);
  const lines = [
    lineOne,
    lineTwo,
    `${city} ${postalCode}`.trim(),
    [region, countryName(country)].filter(Boolean).join(', '),
  ];
  return lines.map((text) => ({ text }));
}

function sellerTexts({ seller, shopName, sellerGstin }: Invoice): Text[] {
  const { line_one = '', line_two, city = '', postal_code = '' } = seller?.address ?? {};
  const state = stateOfGstin(sellerGstin) ?? '';
  return [
    caption('Sold by'),
    { text: seller?.legal_name ?? shopName, bold: true },
    ...addressTexts({ lineOne: line_one, lineTwo: line_two, city, postalCode: postal_code, state, country: 'IN' }),
    { text: `GSTIN ${sellerGstin}`, bold: true },
    { text: seller?.email, color: MUTED },
    { text: seller?.phone, color: MUTED },
  ];
}

function partyTexts(invoice: Invoice): Text[][] {
  const { buyerName, buyerGstin, address, state, shipped } = invoice;
  const gstin = { text: buyerGstin && `GSTIN ${buyerGstin}`, bold: true };
  const name = [caption('Billed to'), { text: buyerName, bold: true }];
  if (!address) return [sellerTexts(invoice), [...name, gstin], []];
  // We know one address. It is not the buyer's own when their GSTIN is from another state.
  const billedAt = state && state !== address.state ? [{ text: stateWithCode(state) }] : addressTexts(address);
  const delivery = [caption('Delivered to'), { text: address.name, bold: true }, ...addressTexts(address)];
  const buyer = [...name, ...(shipped ? billedAt : addressTexts(address)), gstin];
  return [sellerTexts(invoice), buyer, shipped ? delivery : []];
}

function drawHead(sheet: Sheet, invoice: Invoice): void {
  const { kind, number, issuedAtMs, original, state, address } = invoice;
  const destination = invoice.exported && address ? `: ${countryName(address.country)}` : '';
  sheet.letterhead(invoice.shopName, invoice.orderId, INVOICE_TITLES[kind], 'Original for recipient');
  const facts = [
    ['Number', number],
    ['Date', indianDate(issuedAtMs)],
    ...(original ? [['Against invoice', `${original.number} of ${indianDate(original.issuedAtMs)}`]] : []),
    ['Place of supply', state ? stateWithCode(state) : `Outside India${destination}`],
    ['Reverse charge', 'No'],
  ];
  for (const columns of [
    facts.map(([name = '', text]) => [caption(name), { text, bold: true }]),
    partyTexts(invoice),
  ]) {
    sheet.y += 12;
    sheet.fill(0.5, HAIRLINE);
    sheet.y += 12;
    sheet.row(across(columns));
  }
  sheet.y += GAP;
}

function drawTotals(sheet: Sheet, { items, roundingMinor, totalMinor, reason, exported }: Invoice): void {
  const collectedMinor = sum(items, (item) => (item.collected ? item.totalMinor : 0));
  const x = MARGIN + WIDTH - 210;
  const figure = (label: string, amount: string, style?: Partial<Text>): Block[] => [
    { x: x + 5, width: 85, texts: [{ text: label, ...style }] },
    { x: x + 90, width: 115, align: 'right', texts: [{ text: amount, ...style }] },
  ];
  const rows = [
    figure('Taxable value', displayRupees(sum(items, (item) => item.taxableMinor))),
    ...mergeTaxes(items).map((tax) =>
      figure(`${tax.name} at ${percentOf(tax.ratePpm)}%`, displayRupees(tax.amountMinor)),
    ),
    ...(collectedMinor > 0 ? [figure('Not taxable', displayRupees(collectedMinor))] : []),
    ...(roundingMinor > 0 ? [figure('Rounding', displayRupees(-roundingMinor))] : []),
  ];
  const texts = [
    caption('Amount in words'),
    { text: rupeesInWords(totalMinor), bold: true },
    ...(reason ? [caption('Reason'), { text: reason }] : []),
    { text: exported ? EXPORT_ENDORSEMENT : undefined, size: 8 },
  ];
  const remarks = [{ x: MARGIN, width: WIDTH - 240, texts }];
  const height = Math.max(sheet.heightOf(remarks), sum(rows, (row) => sheet.heightOf(row) + 4) + 30);
  sheet.y += 12;
  sheet.makeRoom(height);
  const top = sheet.y;
  sheet.row(remarks);
  sheet.y = top;
  for (const row of rows) {
    sheet.row(row);
    sheet.y += 4;
  }
  sheet.fill(27, TINT, x, 210);
  sheet.y += 6;
  sheet.row(figure('Total', displayRupees(totalMinor), { size: 11, bold: true }));
  sheet.y = top + height + GAP;
}

async function drawRegistration(sheet: Sheet, { irn, ackNumber, ackDate, signedQrCode }: Registration): Promise<void> {
  const { toBuffer } = await import('@bwip-js/node');
  const image = await toBuffer({ bcid: 'qrcode', text: signedQrCode, scale: 2 });
  sheet.makeRoom(QR_SIZE);
  sheet.pdf.image(image, MARGIN, sheet.y, { width: QR_SIZE });
  const bottom = sheet.y + QR_SIZE;
  const facts = {
    'e-Invoice reference number (IRN)': irn,
    'Acknowledgement number': ackNumber,
    'Acknowledged on': ackDate,
  };
  for (const [name, text] of Object.entries(facts)) {
    sheet.y += 12;
    sheet.row([{ x: MARGIN + QR_SIZE + GAP, width: WIDTH - QR_SIZE - GAP, texts: [caption(name), { text }] }]);
  }
  sheet.y = bottom + GAP;
}

function drawSignature(sheet: Sheet, { seller, shopName }: Invoice): void {
  const name = { text: `For ${seller?.legal_name ?? shopName}`, bold: true };
  const blocks: Block[] = [
    { x: MARGIN, width: WIDTH, align: 'right', texts: [name, caption('Issued electronically')] },
  ];
  sheet.makeRoom(sheet.heightOf(blocks));
  sheet.row(blocks);
}

export async function renderPdf(invoice: Invoice): Promise<Buffer> {
  const title = `${INVOICE_TITLES[invoice.kind]} ${invoice.number}`;
  const sheet = new Sheet(
    { Title: title, Author: invoice.shopName, CreationDate: new Date(invoice.issuedAtMs) },
    invoice.color,
  );
  drawHead(sheet, invoice);
  if (invoice.registration) await drawRegistration(sheet, invoice.registration);
  drawItems(sheet, invoice.items);
  drawTotals(sheet, invoice);
  drawSignature(sheet, invoice);
  return sheet.finish(title);
}
