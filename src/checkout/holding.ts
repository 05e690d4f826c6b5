import { denial } from '../core/denial.ts';
import { quoteIdFor } from '../core/quote.ts';
import { Refusal } from '../core/refusal.ts';
import { advance, readiness, type Session } from '../core/session.ts';
import type { Answer } from '../platform/idempotency.ts';
import { HOUR_MS } from '../platform/time.ts';
import { partsOfTrip } from '../verticals/port.ts';
import { checkChangeable, currentSession, makeWay } from './access.ts';
import type { Context } from './context.ts';
import { expiringLater, latestEndOf, withHolds } from './holds.ts';
import { type Call, perform } from './perform.ts';
import { withApprovals } from './policy/approvals.ts';
import { rule } from './policy/governing.ts';
import { buildQuote } from './quoting.ts';
import { heldBySupplier } from './supply/keeping.ts';
import { polling } from './supply/polling.ts';

/** Takes all that a booking needs, and keeps its price, until the session ends. What policy denies is not held. */
export function holdSession(context: Context, call: Call, id: string, hours: number): Promise<Answer<Session>> {
  return perform(context, call, async (turn) => {
    const session = checkChangeable(await currentSession(context, turn, id));
    const intent = { ...session.intent, held: true };
    const { quote, holds } = await buildQuote(context, turn, intent, quoteIdFor(id, session.revision + 1));
    if (!quote.booking || intent.amends) {
      throw new Refusal('invalid', 'not_holdable', 'Only a new flight booking or stay can be held.');
    }
    const soldOut = quote.problems.find(({ code }) => code === 'out_of_stock');
    if (soldOut) throw new Refusal('conflict', 'out_of_stock', soldOut.message);
    const starts = partsOfTrip(context.verticals, quote.booking).map((part) => part.startsAtMs);
    const untilMs = Math.min(turn.nowMs + hours * HOUR_MS, ...starts);
    const expiresAtMs = Math.min(Math.max(untilMs, session.expiresAtMs), latestEndOf({ ...session, intent }));
    if (expiresAtMs <= turn.nowMs) {
      throw new Refusal('invalid', 'not_holdable', 'This checkout is too old to be held. Open a new one.');
    }
    await makeWay(context, turn, session);
    const next = advance(session, readiness(quote), turn.nowMs, { intent, quote, expiresAtMs });
    const { reasons } = await rule(context, turn, next, true);
    if (reasons.some(({ effect }) => effect === 'deny')) throw denial(reasons);
    let held = await withHolds(context, turn, next, holds);
    if (quote.supplied) {
      held = await heldBySupplier(context, turn, held, quote.supplied);
      turn.changes.push(...polling(context, turn, held));
      if (held.expiresAtMs < expiresAtMs) turn.changes.push(...expiringLater(context, turn, held));
    }
    return turn.append(...withApprovals(held, turn.nowMs));
  });
}
