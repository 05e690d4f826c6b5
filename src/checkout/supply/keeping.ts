import { endOf } from '../../core/quote.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Session, Setback } from '../../core/session.ts';
import type { Supplied } from '../../core/supplied.ts';
import { CASE_AFTER_MS } from '../../orders/cases.ts';
import type { Change } from '../../platform/database/change.ts';
import { job, type Topic } from '../../platform/outbox.ts';
import { askSupplier, type Shop } from '../../shops/shop.ts';
import type { Context } from '../context.ts';
import type { Turn } from '../perform.ts';
import { commitmentOf } from './commitments.ts';
import { partyOfSupplier } from './strays.ts';

// What a supplier keeps for a session before it is booked.

const RELEASE: Topic<{ sessionId: string }> = 'supplier.release';

/** Has the supplier hold the quote. The session then lasts no longer than that hold. */
export async function heldBySupplier(context: Context, turn: Turn, session: Session, of: Supplied): Promise<Session> {
  const [problem] = session.quote.problems;
  if (problem) throw new Refusal('invalid', 'not_holdable', `It cannot be held yet. ${problem.message}`);
  turn.insistOnFresh();
  const outcome = await askSupplier(turn.shop, of.supplierId, async (supplier) =>
    supplier.hold?.(commitmentOf(context, session)),
  );
  if (!outcome || outcome.status === 'declined') {
    throw new Refusal('invalid', 'not_holdable', outcome?.reason ?? "This offer's supplier does not hold bookings.");
  }
  if (outcome.status !== 'answered') {
    context.log.warn({ session: session.id, cause: outcome.cause }, 'A supplier did not confirm a hold');
    throw new Refusal('unavailable', 'supplier_unavailable', 'The supplier has not confirmed the hold. Try again.');
  }
  const quote = { ...session.quote, supplied: outcome.reply };
  return { ...session, quote, expiresAtMs: endOf(quote, session.expiresAtMs) };
}

/** Only a plain no stops the buyer from paying. Without an answer they may try their luck: `book` still decides. */
export async function reserve(context: Context, shop: Shop, session: Session): Promise<Setback | undefined> {
  if (session.intent.amends) return undefined;
  const outcome = await askSupplier(shop, session.quote.supplied?.supplierId ?? '', async (supplier) =>
    supplier.reserve?.(commitmentOf(context, session)),
  );
  if (outcome?.status !== 'declined') return undefined;
  return { code: 'not_booked', message: `${outcome.reason} Nothing was charged.` };
}

/** Goes with the revision that ends a session unpaid. */
export function releasing({ outbox }: Context, { id, shopId, quote: { supplied }, intent }: Session): Change[] {
  if (!supplied || intent.amends) return [];
  return [
    outbox.stage(shopId, job(RELEASE, { sessionId: id }, { party: partyOfSupplier(shopId, supplied.supplierId) })),
  ];
}

export function releaseWithSuppliers(context: Context): void {
  context.outbox.handle(RELEASE, async (shopId, { sessionId }, ageMs) => {
    const session = await context.journal.latest(sessionId, true);
    if (!session?.quote.supplied) return 'done';
    const outcome = await askSupplier(
      await context.shops.read(shopId),
      session.quote.supplied.supplierId,
      async (supplier) => supplier.release?.(commitmentOf(context, session)),
    );
    // What is not released runs out by itself.
    const unheard = outcome?.status === 'unknown' || outcome?.status === 'not_sent';
    return unheard && ageMs < CASE_AFTER_MS ? 'later' : 'done';
  });
}
