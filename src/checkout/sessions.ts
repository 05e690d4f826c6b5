import type { Wishes } from '../core/booking.ts';
import { checkChoices, EMPTY_INTENT, type Revision, revise } from '../core/intent.ts';
import { endOf, quoteIdFor } from '../core/quote.ts';
import { Refusal } from '../core/refusal.ts';
import { advance, type Intent, readiness, type Session } from '../core/session.ts';
import type { Answer } from '../platform/idempotency.ts';
import { newId } from '../platform/ids.ts';
import { checkChangeable, currentSession, makeWay } from './access.ts';
import type { Context } from './context.ts';
import { releaseHolds, withHolds } from './holds.ts';
import { type Introduction, newSession } from './opening.ts';
import { type OpenPassport, sealPassports } from './passports.ts';
import { type Call, perform } from './perform.ts';
import { withApprovals, withdrawn } from './policy/approvals.ts';
import { buildQuote } from './quoting.ts';

/** A revision as a door reads it, with passports in the clear. */
export interface Update extends Omit<Revision, 'wishes'> {
  wishes?: Wishes<OpenPassport>;
}

export interface Opening extends Update, Introduction {
  currency?: string;
}

function updated({ secrets }: Context, intent: Intent, update: Update): Intent {
  return revise(
    intent,
    update.wishes ? { ...update, wishes: sealPassports(secrets, update.wishes) } : (update as Revision),
  );
}

/**
 * Checkouts under way go first. Served as it came, a crowd would take each step together, and the process would stand
 * idle while all of it waited for the payment provider.
 */
export async function openSession(context: Context, call: Call, opening: Opening): Promise<Answer<Session>> {
  await context.entrance.pass();
  return perform(context, call, async (turn) => {
    const { currency } = turn.shop.priceList;
    if ((opening.currency ?? currency) !== currency) {
      const message = `This shop sells in ${currency}, not ${opening.currency}.`;
      throw new Refusal('invalid', 'unsupported_currency', message, 'currency');
    }
    if (!opening.items) throw new Refusal('invalid', 'missing', 'At least one item is required.', 'items');
    const id = newId('cs');
    const intent = updated(context, EMPTY_INTENT, opening);
    const { quote, holds } = await buildQuote(context, turn, intent, quoteIdFor(id, 0));
    checkChoices(quote, opening.choices ?? []);
    return turn.append(await withHolds(context, turn, newSession(turn, id, intent, quote, opening), holds));
  });
}

export function readSession(context: Context, call: Call, id: string): Promise<Answer<Session>> {
  return perform(context, { ...call, readOnly: true }, (turn) => currentSession(context, turn, id));
}

/** Always quotes afresh, so an empty update is how an agent accepts a price that has moved. */
export function updateSession(context: Context, call: Call, id: string, change: Update): Promise<Answer<Session>> {
  return perform(context, call, async (turn) => {
    const session = checkChangeable(await currentSession(context, turn, id));
    const intent = updated(context, session.intent, change);
    const { quote, holds } = await buildQuote(context, turn, intent, quoteIdFor(id, session.revision + 1));
    checkChoices(quote, change.choices ?? []);
    await makeWay(context, turn, session);
    const next = advance(session, readiness(quote), turn.nowMs, {
      intent,
      quote,
      terms: turn.shop.terms,
      expiresAtMs: endOf(quote, session.expiresAtMs),
    });
    return turn.append(...withApprovals(await withHolds(context, turn, next, holds), turn.nowMs));
  });
}

export function cancelSession(
  context: Context,
  call: Call,
  id: string,
  intentTrace?: Record<string, unknown>,
): Promise<Answer<Session>> {
  return perform(context, call, async (turn) => {
    const session = await currentSession(context, turn, id);
    await makeWay(context, turn, session);
    const canceled = advance(session, 'canceled', turn.nowMs, { signals: { ...session.signals, intentTrace } });
    return turn.append(canceled, ...releaseHolds(context, session), ...withdrawn(canceled, session.approvals ?? []));
  });
}
