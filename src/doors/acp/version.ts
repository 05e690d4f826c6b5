import type { Address } from '../../core/address.ts';
import { WHOLE_PPM } from '../../core/money.ts';
import { type Charge, type Line, type Quote, type ShippingCharge, type Total, totalsOf } from '../../core/quote.ts';
import type { Buyer, Session } from '../../core/session.ts';
import { DIGITAL_OPTION_ID } from '../../core/shipping.ts';
import type { Status } from '../../core/transitions.ts';
import { DAY_MS, isoTime } from '../../platform/time.ts';
import { checkoutUrl, orderUrl } from '../links.ts';
import { BEYOND_ACP, handover, type Message, messagesOf } from './messages.ts';

interface Selection {
  type: 'shipping' | 'digital';
  option_id: string;
  item_ids: string[];
}

/** Everything in which one published version differs from another. Each part is given the version that asked. */
export interface Version {
  id: string;
  requiresIdempotencyKey: boolean;
  keyReusedStatus: 409 | 422;
  /** Whether it can report the result of 3-D Secure. */
  canAuthenticate: boolean;
  /** Whether it has a field for the link to our page. Otherwise a message carries it. */
  hasContinueUrl: boolean;
  /** Whether a total can list the taxes that it is made of. */
  hasTaxBreakdown: boolean;
  /** Where this version keeps each field that the model names in a refusal or a message. */
  paths: Record<string, string>;
  /** Statuses and link types that it spells differently. A link type mapped to undefined is left out. */
  statuses: Partial<Record<Status | 'requires_escalation', string>>;
  linkTypes: Record<string, string | undefined>;

  address(address: Address): object;
  buyer(buyer: Buyer): object;
  line(line: Line, quote: Quote): object;
  optionPrice(charge: Charge): object;
  message(message: Message, param: string | undefined): object;
  /** The remaining parts give top-level fields. */
  payment(session: Session): object;
  challenge(session: Session): object;
  fulfillment(session: Session, selections: Selection[], version: Version): object;
  extras(session: Session, version: Version): object;
}

/** Turns a field of the model, such as `address.state`, into this version's JSONPath. */
export const paramFor = (version: Version, field: string | undefined): string | undefined =>
  BEYOND_ACP.test(field ?? '') ? undefined : field?.replace(/^[a-z]+/, (head) => version.paths[head] ?? `$.${head}`);

const TOTAL_TYPES: Partial<Record<Total['kind'], string>> = { items: 'items_base_amount', shipping: 'fulfillment' };

export const total = (type: string, display_text: string, amount: number) => ({ type, display_text, amount });

export function renderTotal({ hasTaxBreakdown }: Version, { kind, label, amountMinor, components }: Total) {
  const row = total(TOTAL_TYPES[kind] ?? kind, label, amountMinor);
  if (!hasTaxBreakdown || !components?.length) return row;
  const breakdown = components.map((tax) => ({
    jurisdiction: tax.name,
    rate: tax.ratePpm / WHOLE_PPM,
    amount: tax.amountMinor,
  }));
  return Object.assign(row, { breakdown });
}

const FREE: Charge = { baseMinor: 0, discountMinor: 0, taxMinor: 0, totalMinor: 0, taxes: [] };

function renderShipping(version: Version, option: ShippingCharge, pricedAtMs: number) {
  const [earliest, latest] = option.days?.map((days) => isoTime(pricedAtMs + days * DAY_MS)) ?? [];
  const { id, title, carrier } = option;
  return {
    type: 'shipping',
    id,
    title,
    carrier,
    earliest_delivery_time: earliest,
    latest_delivery_time: latest,
    ...version.optionPrice(option),
  };
}

function selectionsOf({ lines, shippingId }: Quote): Selection[] {
  const idsOf = (digital: boolean) => lines.filter((line) => line.digital === digital).map((line) => line.id);
  const selections: Selection[] = shippingId
    ? [{ type: 'shipping', option_id: shippingId, item_ids: idsOf(false) }]
    : [];
  const digital = idsOf(true);
  return digital.length > 0
    ? [...selections, { type: 'digital', option_id: DIGITAL_OPTION_ID, item_ids: digital }]
    : selections;
}

export function renderSession(version: Version, session: Session, publicUrl: string): object {
  const { id, quote, terms, orderId } = session;
  // Without the acquirer's details an agent cannot run 3-D Secure, and only our page can.
  const status =
    session.status === 'authentication_required' && !terms.acquirer ? 'requires_escalation' : session.status;
  const link = checkoutUrl(publicUrl, session);
  const { buyer } = session.intent;
  const options: object[] = quote.shippingOptions.map((option) => renderShipping(version, option, quote.pricedAtMs));
  if (quote.lines.some((line) => line.digital)) {
    options.push({ type: 'digital', id: DIGITAL_OPTION_ID, title: 'Digital delivery', ...version.optionPrice(FREE) });
  }
  return {
    id,
    status: version.statuses[status] ?? status,
    currency: quote.currency,
    // Every version's buyer needs an email.
    buyer: buyer?.email ? version.buyer(buyer) : undefined,
    line_items: quote.lines.map((line) => version.line(line, quote)),
    fulfillment_options: options,
    totals: totalsOf(quote).map((row) => renderTotal(version, row)),
    continue_url: version.hasContinueUrl ? link : undefined,
    messages: [...messagesOf(session, version.hasContinueUrl ? undefined : link), ...handover(session, link)].map(
      (message) => version.message(message, paramFor(version, message.field)),
    ),
    links: Object.entries(terms.links).flatMap(([ours, url]) => {
      const type = ours in version.linkTypes ? version.linkTypes[ours] : ours;
      return type ? [{ type, url }] : [];
    }),
    order: orderId && { id: orderId, checkout_session_id: id, permalink_url: orderUrl(publicUrl, session) },
    ...version.fulfillment(session, selectionsOf(quote), version),
    ...version.payment(session),
    ...(status === 'authentication_required' && version.challenge(session)),
    ...version.extras(session, version),
  };
}
