import type { KeySettings } from '../../authority/keys.ts';
import type { Happening, Order } from '../../core/order.ts';
import type { Query } from '../../platform/database/reads.ts';
import { job, type Topic } from '../../platform/outbox.ts';
import { shortHash } from '../../platform/secrets.ts';
import type { Receiver } from '../../shops/receiver-settings.ts';
import type { Shop } from '../../shops/shop.ts';
import type { OrderContext } from '../news.ts';

/** How one receiver wants its events. */
export interface Accent {
  version: Receiver['api_version'];
  profile: KeySettings['profile'];
}

/** One event for one receiver. It is written once, so every try sends the same bytes. */
export interface OrderEvent extends Accent {
  id: string;
  orderId: string;
  atMs: number;
  /** Absent when the receiver is one of the shop's own. */
  keyId?: string;
  /** Stands for the receiver's URL, which may itself be a secret. */
  urlHash: string;
  body: string;
}

/** The protocol that events are written in. */
export interface EventFormat {
  body(accent: Accent, happening: Happening, order: Order): object;
  headers(event: OrderEvent, secret: string, shop: Shop): Record<string, string>;
}

export const SEND_EVENT: Topic<OrderEvent> = 'event.send';

export const hashOf = ({ url }: Receiver): string => shortHash(url);

export const jobFor = (event: OrderEvent) =>
  job(SEND_EVENT, event, { lane: `event ${event.orderId} ${event.keyId ?? event.urlHash}`, party: event.urlHash });

const ACTIVE_KEYS: Query<{ id: string }> = {
  name: 'active_keys',
  text: 'SELECT id FROM keys WHERE id = ANY ($1::text[]) AND revoked_at IS NULL',
};

/** The receiver as it is set now. There is none once its key is revoked, or the shop has dropped its URL. */
export async function receiverOf(
  { reads, callers }: OrderContext,
  shop: Shop,
  { keyId, urlHash }: OrderEvent,
): Promise<Receiver | undefined> {
  if (!keyId) return shop.webhooks.find((receiver) => hashOf(receiver) === urlHash);
  const active = await reads.byId(ACTIVE_KEYS, keyId);
  return active ? (await callers.credential(keyId)).settings.webhook : undefined;
}
