import type { JuspaySettings } from '../../payments/juspay/settings.ts';
import { basicAuth } from '../../platform/calling.ts';
import { randomHex } from '../../platform/ids.ts';
import { isoTime } from '../../platform/time.ts';
import { type Dialect, type Message, toJson } from '../dialect.ts';
import type { LedgerEvent, Link } from '../ledger.ts';
import { orderOf, statusOf } from './orders.ts';
import { errorReply, routes } from './routes.ts';

const PAYMENT_EVENTS = { pending: 'TXN_CREATED', succeeded: 'ORDER_SUCCEEDED', failed: 'ORDER_FAILED' };
const REFUND_EVENTS = { pending: 'REFUND_INITIATED', succeeded: 'ORDER_REFUNDED', failed: 'ORDER_REFUND_FAILED' };

function message(name: string, link: Link, settings: JuspaySettings): Message {
  const event = { id: `evt_${randomHex()}`, event_name: name, date_created: isoTime(Date.now()) };
  const authorization = basicAuth(settings.webhook_username, settings.webhook_password);
  return {
    body: toJson({ ...event, content: { order: orderOf(link) } }),
    headers: { 'content-type': 'application/json', authorization },
  };
}

function webhooksFor(event: LedgerEvent, settings: JuspaySettings): Message[] {
  if (event.type === 'payment') return [message(PAYMENT_EVENTS[event.payment.status], event.payment.link, settings)];
  if (event.type === 'refund')
    return [message(REFUND_EVENTS[event.refund.status], event.refund.payment.link, settings)];
  return [];
}

export const juspay: Dialect<JuspaySettings> = {
  title: 'Juspay',
  credentialOf: (settings) => `${settings.merchant_id} ${settings.api_key}`,
  newId: (kind) => (kind === 'link' ? `ordeh_${randomHex()}` : randomHex().slice(0, 16)),
  routes,
  errorReply,
  webhooksFor,
  wayBack(link) {
    const { status, status_id: statusId } = statusOf(link);
    return { method: 'GET', fields: { order_id: link.reference, status, status_id: String(statusId) } };
  },
};
