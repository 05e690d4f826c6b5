import { setTimeout as sleep } from 'node:timers/promises';
import { bindingsFor, limitsTools, toolsUnder } from '../authority/bindings.ts';
import { type Caller, stillCurrent } from '../authority/callers.ts';
import { TOOL_CLASSES } from '../authority/tools.ts';
import type { Booking } from '../core/booking.ts';
import { denial } from '../core/denial.ts';
import { mergeNeeds, quantityOf } from '../core/needs.ts';
import { objectionToTool, type Reason } from '../core/policy.ts';
import type { Quote } from '../core/quote.ts';
import { Refusal } from '../core/refusal.ts';
import type { Session } from '../core/session.ts';
import { hasEnded } from '../core/transitions.ts';
import type { Change } from '../platform/database/change.ts';
import { Conflict } from '../platform/database/store.ts';
import { type Answer, type Origin, recall } from '../platform/idempotency.ts';
import type { Shop } from '../shops/shop.ts';
import type { Inquiry } from '../verticals/port.ts';
import type { Context } from './context.ts';
import { checkRoomToHold, takenBy } from './holds.ts';
import { stillLatest } from './journal.ts';

const MAX_PASSES = 64;
const LOCK_PAUSE_MS = 30;

export interface Call extends Pick<Origin, 'operation' | 'idempotency'> {
  caller: Caller;
  /** As validated, for the trace. */
  input?: unknown;
  /** The conversation that the agent's host says this call is part of. A model cannot choose it. */
  agentSession?: string;
  /** Who is acting, if not the key's holder. */
  actor?: string;
  /** A read is confirmed against Postgres like a write, but leaves a row only if it was refused or judged. */
  readOnly?: boolean;
}

/** What a caller could not have: a purchase that policy denied, or a search that found nothing it may buy. */
export type Trouble = { denied: Session; reasons: Reason[]; token: string } | { stays: object } | { flights: object };

/** One pass at a request: what it read, and what it wants written. */
export class Turn implements Inquiry {
  readonly changes: Change[] = [];
  readonly guards: Change[];
  /** Counters that only one buyer can have. */
  readonly contested: string[] = [];
  readonly shop: Shop;
  readonly nowMs: number;
  /** The session as it was read. */
  found?: Session;
  sessionId?: string;
  /** Its next revision. */
  next?: Session;
  /** For the trace. */
  verdict?: object;
  tools?: string[];
  orderId?: string;
  /** For the exception desk, once the answer stands. */
  trouble?: Trouble;
  #roomFound = 0;
  readonly #context: Context;
  readonly caller: Caller;
  readonly fresh: boolean;
  readonly agentSession?: string;

  constructor(context: Context, caller: Caller, fresh: boolean, agentSession?: string) {
    this.#context = context;
    this.caller = caller;
    this.fresh = fresh;
    this.agentSession = agentSession;
    this.shop = caller.shop;
    this.nowMs = context.clock.nowMs();
    this.guards = [stillCurrent(caller)];
  }

  get shown(): Quote | undefined {
    return this.found?.quote;
  }

  keptOf(itemId: string): Booking | undefined {
    const { intent, quote } = this.found ?? {};
    return intent?.held && intent.items[0]?.id === itemId ? quote?.booking : undefined;
  }

  async usedOf(counterIds: readonly string[]): Promise<(counterId: string) => number> {
    const used = await this.#context.counters.usedOf(this.shop.id, counterIds);
    const own = mergeNeeds(this.found && !hasEnded(this.found.status) ? takenBy(this.found) : []);
    return (counterId) => Math.max(0, (used.get(counterId) ?? 0) - quantityOf(own, counterId));
  }

  /** Once is enough for a pass, since the commit's own counter has the last word. */
  async checkRoomToHold(units: number): Promise<void> {
    if (units <= this.#roomFound) return;
    await checkRoomToHold(this, units);
    this.#roomFound = units;
  }

  relyOn(guard: Change): void {
    this.guards.push(guard);
  }

  append(session: Session, ...changes: Change[]): Session {
    this.next = session;
    this.changes.push(...changes);
    return session;
  }

  insistOnFresh(): void {
    if (!this.fresh) throw new Conflict('This decision needs a fresh read');
  }
}

function originOf({ actor, operation, idempotency, input }: Call, turn: Turn): Origin {
  const { caller, verdict, tools, next, found } = turn;
  const orderId = turn.orderId ?? (next ?? found)?.intent.amends?.orderId;
  return { actor: actor ?? caller.key.id, operation, idempotency, orderId, trace: { input, tools, verdict } };
}

function changesFor({ journal }: Context, call: Call, turn: Turn, outcome: unknown): Change[] {
  const origin = originOf(call, turn);
  const refused = outcome instanceof Refusal;
  if (turn.next && !refused) return [...turn.guards, ...turn.changes, journal.append(origin, turn.next)];

  const guards = turn.found ? [...turn.guards, stillLatest(turn.found)] : turn.guards;
  if (call.readOnly && !turn.verdict && !(refused && outcome.kind === 'forbidden')) return guards;
  const note = journal.note(origin, turn.caller.shop.id, refused ? 'refusal' : 'result', outcome, turn.found?.id);
  return refused ? [...guards, note] : [...guards, ...turn.changes, note];
}

/** Of a crowd that wants one seat, one at a time reaches Postgres. The rest wait, and then read who has it. */
async function commit({ store, locks }: Context, { shop, contested }: Turn, changes: Change[]): Promise<void> {
  if (!locks || contested.length === 0) return store.commit(shop.id, changes);
  const names = contested.map((counterId) => `${shop.id} ${counterId}`);
  if (await locks.around(names, () => store.commit(shop.id, changes))) return;
  await sleep(LOCK_PAUSE_MS * (1 + Math.random()));
  throw new Conflict('Someone else is taking the same unit');
}

/** The door has checked the key's own list. A policy can change, so its list is checked here, under the commit's guard. */
async function checkTool(context: Context, { operation }: Call, turn: Turn): Promise<void> {
  const { caller, nowMs } = turn;
  const { bindings } = await bindingsFor(context, [caller]);
  turn.tools = toolsUnder(caller.key, bindings, nowMs);
  const objection = operation in TOOL_CLASSES && objectionToTool(bindings, operation, nowMs);
  if (objection) throw denial([objection]);
}

async function pass<T>(context: Context, call: Call, turn: Turn, decide: (turn: Turn) => Promise<T>): Promise<T> {
  turn.tools = turn.caller.key.settings.tools;
  const deciding = limitsTools(turn.caller) ? checkTool(context, call, turn).then(() => decide(turn)) : decide(turn);
  const outcome = await deciding.catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    if (!error.passing) return error;
    turn.insistOnFresh();
    throw error;
  });
  await commit(context, turn, changesFor(context, call, turn, outcome));
  if (turn.trouble) context.noticeTrouble?.(turn);
  if (outcome instanceof Refusal) throw outcome;
  return outcome;
}

/**
 * The one way that a request is answered. The first pass decides from memory, and commits its answer together with a
 * guard on everything that it assumed and a row under its idempotency key: one round trip. If anything has moved, or
 * the key is taken, the commit fails whole and the next pass reads from Postgres.
 */
export async function perform<T>(context: Context, call: Call, decide: (turn: Turn) => Promise<T>): Promise<Answer<T>> {
  for (let count = 0; count < MAX_PASSES; count++) {
    const fresh = count > 0;
    const caller = fresh ? await context.callers.read(call.caller.key.secretHash) : call.caller;
    const earlier = fresh && call.idempotency && (await recall<T>(context, call.idempotency));
    if (earlier) return earlier;
    try {
      return {
        value: await pass(context, call, new Turn(context, caller, fresh, call.agentSession), decide),
        replayed: false,
      };
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
    }
  }
  throw new Refusal('busy', 'too_many_changes', 'Other requests keep changing this session. Try again.');
}
