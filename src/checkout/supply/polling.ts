import { endOf } from '../../core/quote.ts';
import { advance, type Session } from '../../core/session.ts';
import { canMove, hasEnded } from '../../core/transitions.ts';
import type { Change } from '../../platform/database/change.ts';
import { job, type Topic } from '../../platform/outbox.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import { askSupplier } from '../../shops/shop.ts';
import type { Context } from '../context.ts';
import { expiryOf } from '../holds.ts';
import type { Turn } from '../perform.ts';
import { commitmentOf } from './commitments.ts';
import { partyOfSupplier } from './strays.ts';

// Some suppliers drop or shorten a hold and tell nobody. A session must not go on promising it.

const POLL_MS = 5 * MINUTE_MS;

const POLL_HOLD: Topic<{ sessionId: string }> = 'supplier.poll';

function nextPoll({ outbox }: Context, { id, shopId, quote, expiresAtMs }: Session, nowMs: number): Change {
  const party = partyOfSupplier(shopId, quote.supplied?.supplierId);
  return outbox.stage(
    shopId,
    job(POLL_HOLD, { sessionId: id }, { party, delayMs: Math.min(POLL_MS, expiresAtMs - nowMs) }),
  );
}

/** Goes with the revision that is first held. */
export function polling(context: Context, { shop, found, nowMs }: Turn, held: Session): Change[] {
  const supplier = shop.suppliers.get(held.quote.supplied?.supplierId ?? '');
  return supplier?.checkHold && !found?.intent.held ? [nextPoll(context, held, nowMs)] : [];
}

/** No answer is no news: completing checks the hold anyway. */
async function heldUntilMs(context: Context, session: Session): Promise<number> {
  const outcome = await askSupplier(
    await context.shops.read(session.shopId),
    session.quote.supplied?.supplierId ?? '',
    async (supplier) => supplier.checkHold?.(commitmentOf(context, session)),
  );
  if (outcome?.status === 'declined') return 0;
  if (outcome?.status !== 'answered') return session.expiresAtMs;
  return endOf({ ...session.quote, supplied: outcome.reply }, session.expiresAtMs);
}

function changesFor(context: Context, session: Session, expiresAtMs: number): Change[] {
  const nowMs = context.clock.nowMs();
  if (expiresAtMs <= nowMs) return expiryOf(context, session, nowMs);
  if (expiresAtMs === session.expiresAtMs) return [nextPoll(context, session, nowMs)];
  const shortened = advance(session, session.status, nowMs, { expiresAtMs });
  const entry = context.journal.append({ actor: 'tillgate', operation: 'shorten_hold' }, shortened);
  return [entry, nextPoll(context, shortened, nowMs)];
}

export function pollHolds(context: Context): void {
  context.outbox.handle(POLL_HOLD, async (shopId, { sessionId }) => {
    const session = await context.journal.latest(sessionId, true);
    if (!session || hasEnded(session.status)) return 'done';
    // A payment under way wins over expiry.
    if (!canMove(session.status, 'expired')) return 'later';
    const changes = changesFor(context, session, await heldUntilMs(context, session));
    return (await context.store.tryCommit(shopId, changes)) ? 'done' : 'later';
  });
}
