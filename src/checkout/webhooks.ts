import type { IncomingHttpHeaders } from 'node:http';
import { notFound, Refusal } from '../core/refusal.ts';
import { subjectOf } from '../core/supplied.ts';
import { CHECK_AFTERMATH } from '../orders/refunds.ts';
import { partyOf } from '../payments/party.ts';
import { at, defineChange } from '../platform/database/change.ts';
import { type Job, job } from '../platform/outbox.ts';
import { sessionAt } from '../platform/revisions.ts';
import { isStorable } from '../platform/storable.ts';
import type { SupplierNotice } from '../suppliers/port.ts';
import { reviewBookings } from '../verticals/port.ts';
import { attemptsWhere, wakeAttempt } from './attempts.ts';
import type { Context } from './context.ts';
import { CHECK_PAYMENT } from './settling.ts';

// A webhook is stored once and only prompts a look, so its order and its repeats do not matter.

/** Any beyond these wait for their next look. */
const MAX_SLEEPERS = 100;

interface Delivery {
  shopId: string;
  /** The provider's or the supplier's. */
  name: string;
  body: Buffer;
  headers: IncomingHttpHeaders;
}

type Event = { eventId: string; type: string; payment?: { attemptId: string }; aftermathOf?: string };

const MAX_NAME_CHARS = 500;

const storeEvent = defineChange({
  name: 'events',
  columns: { shop_id: 'text', provider: 'text', id: 'text', type: 'text', subject_id: 'text', at_ms: 'bigint' },
  writes: {
    insert: `INSERT INTO provider_events (shop_id, provider, id, type, subject_id, received_at)
      SELECT shop_id, provider, id, type, subject_id, ${at('at_ms')} FROM events`,
  },
});

/** All that a notice holds is ids and names, which go into indexes. */
function checkNames(notice: object): void {
  for (const [field, value] of Object.entries(notice)) {
    if (typeof value === 'object' && value !== null) checkNames(value);
    if (typeof value !== 'string' || (value.length <= MAX_NAME_CHARS && isStorable(value))) continue;
    const rule = `may have ${MAX_NAME_CHARS} characters at most, and no NUL or half of a surrogate pair`;
    throw new Refusal('invalid', 'invalid', `The event's ${field} ${rule}.`);
  }
}

function verified<Notice extends object>(notice: Notice | undefined): Notice {
  if (!notice) throw new Refusal('invalid', 'invalid_signature', "The webhook's signature is missing, wrong or stale.");
  checkNames(notice);
  return notice;
}

async function store(
  context: Context,
  shopId: string,
  sender: string,
  { eventId, type, payment, aftermathOf }: Event,
  jobs: Job[],
) {
  const subject_id = payment?.attemptId ?? aftermathOf ?? null;
  await context.store.tryCommit(shopId, [
    storeEvent({ shop_id: shopId, provider: sender, id: eventId, type, subject_id, at_ms: context.clock.nowMs() }),
    ...jobs.map((work) => context.outbox.stage(shopId, work)),
  ]);
}

export async function receiveFromProvider(context: Context, { shopId, name, body, headers }: Delivery): Promise<void> {
  const provider = (await context.shops.read(shopId)).providers.get(name);
  if (!provider) throw notFound('payment provider for this shop');
  const notice = verified(provider.readWebhook(body, headers));
  const options = { party: partyOf({ shopId, provider: name }) };
  const jobs: Job[] = [];
  if (notice.payment) jobs.push(job(CHECK_PAYMENT, notice.payment, options));
  if (notice.aftermathOf) jobs.push(job(CHECK_AFTERMATH, { provider: name, paymentId: notice.aftermathOf }, options));
  await store(context, shopId, name, notice, jobs);
}

/** A supplier's events carry its own ids and none of ours, so each booking that awaits it is held against them. */
async function wakeBookings(context: Context, shopId: string, name: string, notice: SupplierNotice): Promise<void> {
  const asleep = { shopId, step: 'book', endedAt: null, dueAt: { gt: context.clock.now() } };
  for (const { id, sessionId, revision } of await attemptsWhere(context, asleep, MAX_SLEEPERS)) {
    const supplied = (await sessionAt(context, sessionId, revision))?.quote.supplied;
    if (supplied?.supplierId === name && notice.concerns?.(supplied.terms)) await wakeAttempt(context, id);
  }
}

export async function receiveFromSupplier(context: Context, { shopId, name, body, headers }: Delivery): Promise<void> {
  const supplier = (await context.shops.read(shopId)).suppliers.get(name);
  if (!supplier) throw notFound('supplier for this shop');
  const notice = verified(supplier.readWebhook?.(body, headers));
  const { altered } = notice;
  await wakeBookings(context, shopId, name, notice);
  await store(context, shopId, `supplier ${name}`, notice, altered ? [reviewBookings(subjectOf(name, altered))] : []);
}
