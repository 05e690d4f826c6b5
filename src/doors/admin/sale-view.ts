import { z } from 'zod';
import { percentOf } from '../../core/money.ts';
import { type Charge, type Line, selectedShipping } from '../../core/quote.ts';
import type { Session } from '../../core/session.ts';
import { NEWEST } from '../acp/dialect.ts';

const amounts = {
  base_amount: z.int(),
  discount: z.int(),
  tax: z.int(),
  taxes: z.array(z.object({ name: z.string(), percent: z.number(), amount: z.int() })).describe('What tax is made of.'),
  total: z.int(),
};
export const detail = z.looseObject({}).optional();

export const lineBody = z.object({
  id: z.string(),
  item_id: z.string(),
  title: z.string(),
  quantity: z.int(),
  ...amounts,
});

export const saleBody = z.object({
  key_id: z.string(),
  currency: z.string(),
  total: z.int(),
  line_items: z.array(lineBody),
  shipping: z.object({ id: z.string(), title: z.string(), ...amounts }).optional(),
  discounts: z.array(z.string()),
  buyer: detail,
  recipient: detail,
  address: detail,
  notes: z.string().optional(),
  metadata: detail,
  affiliate_attribution: z.object({ first_touch: detail, last_touch: detail }),
  marketing_consents: z.array(z.object({ channel: z.string(), opted_in: z.boolean(), contact: z.string() })),
});

const renderAmounts = ({ baseMinor, discountMinor, taxMinor, taxes, totalMinor }: Charge) => ({
  base_amount: baseMinor,
  discount: discountMinor,
  tax: taxMinor,
  taxes: taxes.map(({ name, ratePpm, amountMinor }) => ({ name, percent: percentOf(ratePpm), amount: amountMinor })),
  total: totalMinor,
});

export const renderLine = (line: Line) => ({
  id: line.id,
  item_id: line.itemId,
  title: line.title,
  quantity: line.quantity,
  ...renderAmounts(line),
});

export function renderSale({ keyId, quote, intent, signals, metadata }: Session) {
  const shipping = selectedShipping(quote);
  const { buyer, recipient, address, notes } = intent;
  return {
    key_id: keyId,
    currency: quote.currency,
    total: quote.totalMinor,
    line_items: quote.lines.map(renderLine),
    shipping: shipping && { id: shipping.id, title: shipping.title, ...renderAmounts(shipping) },
    discounts: quote.discounts.map((discount) => discount.code ?? discount.name),
    buyer: buyer && { ...NEWEST.buyer(buyer) },
    recipient: recipient && { name: recipient.name, email: recipient.email, phone_number: recipient.phone },
    address: address && { ...NEWEST.address(address) },
    notes,
    metadata,
    affiliate_attribution: { first_touch: signals.firstTouch, last_touch: signals.lastTouch },
    marketing_consents: (signals.consents ?? []).map(({ channel, optedIn, contact }) => ({
      channel,
      opted_in: optedIn,
      contact,
    })),
  };
}
