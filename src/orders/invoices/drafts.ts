import { resolvePlace } from '../../core/address.ts';
import { fullName } from '../../core/booking.ts';
import { principalOf, type Supply } from '../../core/gst.ts';
import { spread, sum } from '../../core/money.ts';
import type { Order, RefundShare } from '../../core/order.ts';
import { type Charge, type Line, type Quote, selectedShipping } from '../../core/quote.ts';
import { contactOf, type Session } from '../../core/session.ts';
import { areSameComponents, isSameComponent } from '../../core/tax.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Content, Draft, InvoiceItem } from './content.ts';

/** Its suppliers are exempt from e-invoicing. */
const PASSENGER_TRANSPORT_SAC = '9964';

const amountsOf = ({ baseMinor, discountMinor, taxes, totalMinor }: Charge) => ({
  discountMinor,
  taxableMinor: baseMinor - discountMinor,
  taxes,
  totalMinor,
});

const itemOf = (line: Line): InvoiceItem => ({
  lineId: line.id,
  description: line.title,
  hsn: line.hsn,
  service: line.hsn?.startsWith('99') ?? line.digital,
  quantity: line.quantity,
  ...amountsOf(line),
  ...(line.part && !line.hsn && { collected: true, taxableMinor: 0 }),
});

function goodsOf(quote: Quote): InvoiceItem[] {
  const items = quote.lines.map(itemOf);
  const shipping = selectedShipping(quote);
  if (!shipping || shipping.baseMinor === 0) return items;
  const parts = (shipping.parts ?? [shipping]).filter(({ baseMinor }) => baseMinor > 0);
  const shippingItems = parts.map((part): InvoiceItem => {
    const linesAtRate = quote.lines.filter(({ taxes }) => areSameComponents(taxes, part.taxes));
    const hsn = (principalOf(linesAtRate) ?? principalOf(quote.lines))?.hsn;
    const service = hsn?.startsWith('99') ?? false;
    return { description: `Shipping: ${shipping.title}`, hsn, service, quantity: 1, ...amountsOf(part) };
  });
  return [...items, ...shippingItems];
}

/** Goods go to one place. Each part of a booking is supplied in its own, and one that costs nothing only holds a seat. */
function itemsByPlace(quote: Quote, supply: Supply, booked: boolean): [state: string | undefined, InvoiceItem[]][] {
  if (!booked) return [[supply.state, goodsOf(quote)]];
  const lines = quote.lines.filter(({ baseMinor }) => baseMinor > 0);
  return Array.from(new Set(lines.map(({ supplyState }) => supplyState)), (state) => [
    state,
    lines.filter(({ supplyState }) => supplyState === state).map(itemOf),
  ]);
}

/** A booking needs no address, so one that came with it has not been checked. */
function buyerOf(sale: Session, { buyerGstin }: Supply): Pick<Draft, 'buyerName' | 'address'> {
  const { address, buyer } = sale.intent;
  const companyName = buyer?.company?.name.trim() || (buyerGstin && address?.company);
  return {
    buyerName: companyName || contactOf(sale).name || fullName(sale.quote.booking?.travellers[0] ?? {}),
    address: address && resolvePlace(address) && address,
  };
}

/** One invoice for each place of supply of one of the order's sales. */
export function draftInvoices(shop: Shop, { id, sale }: Order, quote: Quote): Draft[] {
  const { supply } = quote;
  if (!supply) return [];
  const booked = sale.quote.booking !== undefined;
  const buyer = buyerOf(sale, supply);
  const toBusiness = Boolean(shop.priceList.tax.gst?.eInvoice && supply.buyerGstin && buyer.address);
  return itemsByPlace(quote, supply, booked).map(([state, items], index) => {
    const roundingMinor = index === 0 ? quote.roundingMinor : 0;
    const exempt = items.every(({ collected, hsn }) => collected || hsn?.startsWith(PASSENGER_TRANSPORT_SAC));
    return {
      ...supply,
      ...buyer,
      state,
      kind: 'invoice',
      orderId: id,
      shopName: shop.name,
      color: shop.brand.color,
      seller: shop.seller,
      exported: !booked && !state,
      shipped: quote.shippingId !== undefined,
      items,
      roundingMinor,
      totalMinor: sum(items, (item) => item.totalMinor) - roundingMinor,
      eInvoice: toBusiness && state !== undefined && !exempt,
    };
  });
}

/** The credited part of each of `soldItems`, which are the share's one line, or the shipping at each of its rates. */
function creditItems(soldItems: InvoiceItem[], { quantity, taxes, amountMinor }: RefundShare): InvoiceItem[] {
  const netMinor = amountMinor - sum(taxes, (tax) => tax.amountMinor);
  const weights = soldItems.map(({ taxableMinor }) => Math.max(taxableMinor, 1));
  const netAmountsMinor = spread(netMinor, weights);
  return soldItems.map((sold, index) => {
    const itemTaxes = taxes.filter((tax) => sold.taxes.some((soldTax) => isSameComponent(soldTax, tax)));
    const itemNetMinor = netAmountsMinor[index] ?? 0;
    const totalMinor = itemNetMinor + sum(itemTaxes, (tax) => tax.amountMinor);
    const taxableMinor = sold.collected ? 0 : itemNetMinor;
    return { ...sold, quantity, discountMinor: 0, taxableMinor, taxes: itemTaxes, totalMinor };
  });
}

/**
 * For the shares that fall on this invoice, if they come to anything. It names the parties and the goods as the
 * invoice did. A merchant's reason for a refund is not for the buyer to read, and is never given here.
 */
export function draftCreditNote(invoice: Content, shares: readonly RefundShare[], reason?: string): Draft | undefined {
  const items = shares.flatMap((share) => {
    const soldItems = invoice.items.filter(({ lineId }) => lineId === share.lineId);
    return soldItems.length > 0 ? creditItems(soldItems, share) : [];
  });
  const totalMinor = sum(items, (item) => item.totalMinor);
  if (totalMinor === 0) return undefined;
  const original = { number: invoice.number, issuedAtMs: invoice.issuedAtMs };
  return { ...invoice, kind: 'credit_note', items, roundingMinor: 0, totalMinor, original, reason };
}

export const draftDebitNote = (creditNote: Content): Draft => ({
  ...creditNote,
  kind: 'debit_note',
  reason: `Reverses credit note ${creditNote.number}, whose refund did not reach the buyer.`,
});
