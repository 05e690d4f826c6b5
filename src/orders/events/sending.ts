import type { Clock } from '../../platform/clock.ts';
import { newId } from '../../platform/ids.ts';
import type { Targets } from '../../platform/targets.ts';
import { DAY_MS } from '../../platform/time.ts';
import type { Receiver } from '../../shops/receiver-settings.ts';
import type { Follower, OrderContext } from '../news.ts';
import { dropDelivery, recordTry } from './deliveries.ts';
import { type Accent, type EventFormat, hashOf, jobFor, receiverOf, SEND_EVENT } from './event.ts';

const RETRY_FOR_MS = 3 * DAY_MS;

/** Tells the key that made a sale, and the shop's own systems, of everything that happens to the order. */
export const eventFollower =
  (clock: Clock, format: EventFormat): Follower =>
  ({ happening, order, shop, key }) => {
    const { webhook, profile } = key.settings;
    if (!webhook && shop.webhooks.length === 0) return [];
    const eventFor = (receiver: Receiver, profile: Accent['profile'], keyId?: string) => {
      const accent = { version: receiver.api_version, profile };
      const body = JSON.stringify(format.body(accent, happening, order));
      const urlHash = hashOf(receiver);
      return jobFor({ id: newId('evt'), orderId: order.id, atMs: clock.nowMs(), keyId, urlHash, body, ...accent });
    };
    const jobs = shop.webhooks.map((receiver) => eventFor(receiver, 'acp'));
    return webhook ? [eventFor(webhook, profile, key.id), ...jobs] : jobs;
  };

const post = (targets: Targets, url: string, headers: Record<string, string>, body: string) =>
  targets.post(url, headers, body).then(
    (status) => ({
      lastStatus: status,
      lastError: status >= 200 && status < 300 ? null : `The receiver answered ${status}`,
    }),
    // When each of a name's addresses fails, the error has a code and no message.
    (error: NodeJS.ErrnoException) => ({
      lastStatus: null,
      lastError: `The receiver did not answer: ${error.message || error.code}`,
    }),
  );

export function sendEvents(context: OrderContext, format: EventFormat, targets: Targets): void {
  context.outbox.handle(SEND_EVENT, async (shopId, event, ageMs) => {
    const shop = await context.shops.read(shopId);
    const receiver = await receiverOf(context, shop, event);
    if (!receiver) return dropDelivery(context, event.id).then(() => 'done');
    const answer = await post(targets, receiver.url, format.headers(event, receiver.secret, shop), event.body);
    const failure = answer.lastError;
    const status = !failure ? 'delivered' : ageMs < RETRY_FOR_MS ? 'waiting' : 'failed';
    await recordTry(context, shopId, event, { status, ...answer });
    if (!failure) return 'done';

    const about = { shop: shopId, order: event.orderId, event: event.id, host: new URL(receiver.url).host, failure };
    if (status === 'waiting') {
      context.log.warn(about, 'An order event was not taken, and will be sent again');
      return 'later';
    }
    context.log.error(about, 'An order event was not taken in three days, and is kept for replay');
    return 'done';
  });
}
