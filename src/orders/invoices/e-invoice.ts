import { z } from 'zod';
import { wholeRatePpm } from '../../core/gst.ts';
import { GST_STATE_CODES } from '../../core/gst-states.ts';
import { percentOf, portion, sum } from '../../core/money.ts';
import { Refusal } from '../../core/refusal.ts';
import { mergeTaxes, type Tax } from '../../core/tax.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Content, InvoiceItem } from './content.ts';
import { getInvoice, type Invoice, type Registration } from './invoices.ts';
import { indianDate, TYPE_CODES } from './numbering.ts';

/** Division is correctly rounded, so JSON prints exactly the two decimals that were meant. */
const rupees = (amountMinor: number): number => amountMinor / 100;

const rupeesOf = (taxes: Tax[], ...names: string[]): number =>
  rupees(sum(taxes, (tax) => (names.includes(tax.name) ? tax.amountMinor : 0)));

/** The schema bounds every text, and forbids quotes and backslashes. */
const fitted = (text: string, maxChars = 100): string =>
  [...text.replace(/["\\\s]+/g, ' ').trim()].slice(0, maxChars).join('');

function addressOf(lineOne: string, lineTwo: string | undefined, city: string, postalCode: string) {
  const second = fitted(lineTwo ?? '');
  return {
    Addr1: fitted(lineOne),
    Addr2: second.length >= 3 ? second : undefined,
    Loc: fitted(city, 50),
    Pin: Number(postalCode.replace(/\D/g, '')),
  };
}

function itemOf(item: InvoiceItem, index: number) {
  const { taxes, taxableMinor, discountMinor, quantity } = item;
  return {
    SlNo: String(index + 1),
    PrdDesc: fitted(item.description, 300),
    IsServc: item.service ? 'Y' : 'N',
    HsnCd: item.hsn,
    Qty: quantity,
    Unit: item.service ? 'OTH' : 'NOS',
    // The one amount that has three decimals.
    UnitPrice: portion(taxableMinor + discountMinor, 10, quantity || 1) / 1000,
    TotAmt: rupees(taxableMinor + discountMinor),
    Discount: rupees(discountMinor),
    AssAmt: rupees(taxableMinor),
    GstRt: percentOf(wholeRatePpm(taxes)),
    IgstAmt: rupeesOf(taxes, 'IGST'),
    CgstAmt: rupeesOf(taxes, 'CGST'),
    SgstAmt: rupeesOf(taxes, 'SGST', 'UTGST'),
    TotItemVal: rupees(item.totalMinor),
  };
}

function valuesOf({ items, roundingMinor, totalMinor }: Content) {
  const taxes = mergeTaxes(items);
  return {
    AssVal: rupees(sum(items, (item) => item.taxableMinor)),
    IgstVal: rupeesOf(taxes, 'IGST'),
    CgstVal: rupeesOf(taxes, 'CGST'),
    SgstVal: rupeesOf(taxes, 'SGST', 'UTGST'),
    RndOffAmt: rupees(-roundingMinor),
    TotInvVal: rupees(totalMinor),
  };
}

function partiesOf({ eInvoice, seller, buyerGstin, address }: Content) {
  if (eInvoice && seller && buyerGstin && address) return { seller, buyerGstin, address };
  const message =
    'Only a sale to a buyer with a GSTIN, made while tax.e_invoice is true, has an e-invoice. Passenger transport has none.';
  throw new Refusal('conflict', 'no_e_invoice', message);
}

/** The document in schema 1.1, as the Invoice Registration Portal takes it. */
export function eInvoiceOf(content: Content): Record<string, unknown> {
  const { sellerGstin, state = '', original, items } = content;
  const { seller, buyerGstin, address } = partiesOf(content);
  // Only a sale that was priced before e_invoice was turned on can lack one.
  const uncoded = items.find((item) => !item.hsn);
  if (uncoded) {
    const message = `"${uncoded.description}" was sold without an HSN code. Enter this document at the portal yourself.`;
    throw new Refusal('conflict', 'hsn_missing', message);
  }
  const { line_one, line_two, city, postal_code } = seller.address;
  const buyer = {
    LglNm: fitted(content.buyerName),
    ...addressOf(address.lineOne, address.lineTwo, address.city, address.postalCode),
  };
  const Pos = GST_STATE_CODES.get(state);
  const deliveredTo = GST_STATE_CODES.get(address.state);
  return {
    Version: '1.1',
    TranDtls: { TaxSch: 'GST', SupTyp: 'B2B', RegRev: 'N' },
    DocDtls: { Typ: TYPE_CODES[content.kind], No: content.number, Dt: indianDate(content.issuedAtMs) },
    SellerDtls: {
      Gstin: sellerGstin,
      LglNm: fitted(seller.legal_name),
      ...addressOf(line_one, line_two, city, postal_code),
      Stcd: sellerGstin.slice(0, 2),
    },
    BuyerDtls: { Gstin: buyerGstin, ...buyer, Stcd: buyerGstin.slice(0, 2), Pos },
    ShipDtls: content.shipped && deliveredTo !== Pos ? { ...buyer, Stcd: deliveredTo } : undefined,
    ItemList: items.map(itemOf),
    ValDtls: valuesOf(content),
    RefDtls: original && { PrecDocDtls: [{ InvNo: original.number, InvDt: indianDate(original.issuedAtMs) }] },
  };
}

const claims = z.record(z.string(), z.unknown());

/** A signed QR code is a JWT whose `data` is JSON text. One that is built otherwise proves nothing either way. */
function claimsOf(signedQrCode: string): Record<string, unknown> {
  try {
    const { data } = JSON.parse(Buffer.from(signedQrCode.split('.')[1] ?? '', 'base64url').toString());
    return claims.parse(typeof data === 'string' ? JSON.parse(data) : data);
  } catch {
    return {};
  }
}

function checkQrCode(content: Content, { irn, signedQrCode }: Registration): void {
  const ours = {
    SellerGstin: content.sellerGstin,
    BuyerGstin: content.buyerGstin,
    DocTyp: TYPE_CODES[content.kind],
    DocNo: content.number,
    TotInvVal: rupees(content.totalMinor),
    Irn: irn,
  };
  const theirs = claimsOf(signedQrCode);
  for (const [name, value] of Object.entries(ours)) {
    const claim = theirs[name] ?? value;
    if (typeof value === 'number' ? Number(claim) === value : String(claim).toUpperCase() === value?.toUpperCase())
      continue;
    const message = `This QR code is for another document: its ${name} is not ${value}.`;
    throw new Refusal('invalid', 'registration_mismatch', message, '$.signed_qr_code');
  }
}

/** A document is registered once. The same details may be sent again. */
export async function attachRegistration(
  platform: Platform,
  shopId: string,
  id: string,
  registration: Registration,
): Promise<Invoice> {
  const invoice = await getInvoice(platform, shopId, id);
  partiesOf(invoice);
  checkQrCode(invoice, registration);
  const text = JSON.stringify(registration);
  const { count } = await platform.prisma.invoice.updateMany({
    where: { id, OR: [{ registration: null }, { registration: text }] },
    data: { registration: text },
  });
  if (count === 0) throw new Refusal('conflict', 'already_registered', `${invoice.number} already has a registration.`);
  return { ...invoice, registration };
}
