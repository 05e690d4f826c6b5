import { type Credential, holderOf } from '../authority/callers.ts';
import { sum } from '../core/money.ts';
import { beyond, type Need, quantityOf } from '../core/needs.ts';
import { Refusal } from '../core/refusal.ts';
import { advance, isOverdue, type Session } from '../core/session.ts';
import { hasEnded } from '../core/transitions.ts';
import type { Change } from '../platform/database/change.ts';
import { job, type Topic } from '../platform/outbox.ts';
import { HOUR_MS } from '../platform/time.ts';
import { giveBack, postUnits, takeUnits } from '../verticals/counters.ts';
import type { Context } from './context.ts';
import type { Turn } from './perform.ts';
import { releasing } from './supply/keeping.ts';

// A unit is held while its session lasts, pinned while a payment is under way, and then posted or released. The
// session's own revisions say which, and each commit moves the counters by the difference.

const EXPIRE_SESSION: Topic<{ sessionId: string }> = 'session.expire';

export const MAX_HOLD_HOURS = 24;

/** Counted from the session's opening, so that neither holding again nor asking for approval prolongs a hold. */
export const latestEndOf = ({ intent, createdAtMs }: Pick<Session, 'intent' | 'createdAtMs'>): number =>
  intent.held ? createdAtMs + MAX_HOLD_HOURS * HOUR_MS : Infinity;

const unheld = ({ quote, held }: Session): Need[] => beyond(quote.needs, held);

const pinnedBy = (session: Session): Need[] => unheld(session).concat(session.attempt?.allowances ?? []);

/** All that the session has taken and not yet bought. */
export const takenBy = (session: Session): Need[] => [
  ...(session.held ?? []),
  ...(session.attempt ? pinnedBy(session) : []),
];

/** Takes the rest of what the quote needs, or fails the commit. Nothing expires while a payment is under way. */
export const pinHolds = (session: Session): Change[] => takeUnits(session, pinnedBy(session));

export const unpinHolds = (session: Session): Change[] => giveBack(session, pinnedBy(session));

export const releaseHolds = (context: Context, session: Session): Change[] => [
  ...giveBack(session, session.held ?? []),
  ...releasing(context, session),
];

/** The units are sold. What was held and is not among them goes back. */
export const postHolds = (session: Session): Change[] =>
  postUnits(session, unheld(session)).concat(
    giveBack(session, beyond(session.held ?? [], session.quote.needs).concat(session.attempt?.allowances ?? [])),
  );

/** A credential's open holds are a counter like any other. */
const allowanceOf = (key: Credential, needs: readonly Need[], of = ''): Need & { limit: number } => ({
  counterId: `holds:${holderOf(key)}${of}`,
  quantity: sum(needs, (need) => need.quantity),
  limit: key.settings.max_holds,
});

/**
 * Opening a payment link costs nothing and pins places, so those are capped too. The cap is for each cabin or night,
 * since a busy key has many real buyers at their banks at once.
 */
export async function linkAllowances(turn: Turn, session: Session): Promise<Need[] | undefined> {
  if (!session.quote.booking) return undefined;
  const places = new Set(session.quote.lines.flatMap(({ counterIds = [] }) => counterIds));
  const allowances = unheld(session)
    .filter(({ counterId, limit }) => places.has(counterId) && limit !== 1)
    .map((need) => allowanceOf(turn.caller.key, [need], `:${need.counterId}`));
  const usedOf = await turn.usedOf(allowances.map(({ counterId }) => counterId));
  if (allowances.every(({ counterId, quantity, limit }) => usedOf(counterId) + quantity <= limit)) return allowances;
  const message = 'Too many other payments for these places are unfinished. Try again in a few minutes.';
  throw new Refusal('conflict', 'too_many_holds', message);
}

export async function checkRoomToHold(turn: Turn, units: number): Promise<void> {
  const { counterId, limit } = allowanceOf(turn.caller.key, []);
  const used = (await turn.usedOf([counterId]))(counterId);
  if (used + units <= limit) return;
  const message = `This credential may hold ${limit} seats and rooms at once, and has ${used} in other checkouts. Complete or cancel some first.`;
  throw new Refusal('conflict', 'too_many_holds', message);
}

/** Makes these the session's holds, all or none. Answers the session to append. */
export async function withHolds(context: Context, turn: Turn, session: Session, needs: Need[]): Promise<Session> {
  const before = session.held ?? [];
  if (needs.length + before.length === 0) return session;
  const allowance = allowanceOf(turn.caller.key, needs);
  const held = needs.length > 0 ? [...needs, allowance] : [];
  const added = beyond(held, before);
  if (quantityOf(added, allowance.counterId) > 0) await turn.checkRoomToHold(allowance.quantity);
  turn.changes.push(...takeUnits(session, added), ...giveBack(session, beyond(before, held)));
  turn.contested.push(...added.filter(({ limit }) => limit === 1).map(({ counterId }) => counterId));
  const next = { ...session, held };
  turn.changes.push(...expiringLater(context, turn, next));
  return next;
}

/** Goes with the revision that first holds something, and with any that then lasts longer. */
export function expiringLater({ outbox }: Context, { found, nowMs }: Turn, next: Session): Change[] {
  if (!next.held || (found?.held && found.expiresAtMs === next.expiresAtMs)) return [];
  return [
    outbox.stage(next.shopId, job(EXPIRE_SESSION, { sessionId: next.id }, { delayMs: next.expiresAtMs - nowMs })),
  ];
}

/** Marks an overdue session so. This write is what a racing claim collides with. */
export const expiryOf = (context: Context, session: Session, nowMs: number): Change[] => [
  ...releaseHolds(context, session),
  context.journal.append({ actor: 'tillgate', operation: 'expire' }, advance(session, 'expired', nowMs)),
];

/** Other sessions expire when they are next read. One that holds something cannot wait for that. */
export function expireHolds(context: Context): void {
  context.outbox.handle(EXPIRE_SESSION, async (shopId, { sessionId }) => {
    const session = await context.journal.latest(sessionId, true);
    const nowMs = context.clock.nowMs();
    if (!session || hasEnded(session.status) || nowMs < session.expiresAtMs) return 'done';
    const expired =
      isOverdue(session, nowMs) && (await context.store.tryCommit(shopId, expiryOf(context, session, nowMs)));
    return expired ? 'done' : 'later';
  });
}
