import { actorOf, bindingsFor } from '../authority/bindings.ts';
import type { Caller } from '../authority/callers.ts';
import { entryAt } from '../authority/directory.ts';
import { successorOf } from '../authority/oauth/grants.ts';
import type { Context } from '../checkout/context.ts';
import { Turn } from '../checkout/perform.ts';
import { EMPTY_INTENT } from '../core/intent.ts';
import type { Dispute, Order } from '../core/order.ts';
import { stampOf } from '../core/policy.ts';
import { Refusal } from '../core/refusal.ts';
import type { Intent, Session } from '../core/session.ts';
import type { Case } from '../orders/cases.ts';
import { getOrder } from '../orders/orders.ts';
import { shortHash } from '../platform/secrets.ts';
import type { FlightQuery } from '../verticals/flights/search/query.ts';
import type { StayQuery } from '../verticals/stays/query.ts';
import { stale } from './outcome.ts';

/** What a case keeps of the request that opened it. It names no person. */
export interface Matter {
  keyId?: string;
  agentSession?: string;
  stays?: StayQuery;
  flights?: FlightQuery;
  /** A hash of what a denied purchase was, and the stored card that it was to be paid with. */
  basket?: string;
  methodId?: string;
  /** How many times its order has been disrupted. */
  disruptions?: number;
  /** A change of this status reopens a dispute's case. */
  disputeStatus?: Dispute['status'];
}

/** A case, and all that it is about, as things stand. */
export interface Dossier {
  found: Case;
  matter: Matter;
  currency: string;
  session?: Session;
  order?: Order;
  /** Whose authority anything would be done with. Absent once that credential is revoked. */
  caller?: Caller;
}

/** Answers undefined in place of a lasting refusal. */
export const unlessRefused = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error) => {
    if (!(error instanceof Refusal) || error.kind === 'unavailable') throw error;
    return undefined;
  });

async function callerOf(context: Context, keyId: string): Promise<Caller | undefined> {
  const key = await context.callers.credential(keyId);
  return unlessRefused(context.callers.read(((await successorOf(context, key)) ?? key).secretHash));
}

export async function dossierOf(context: Context, caseId: string): Promise<Dossier> {
  const found = await context.prisma.case.findUniqueOrThrow({ where: { id: caseId } });
  const { shopId, sessionId } = found;
  const matter: Matter = JSON.parse(found.matter);
  const sold = sessionId && (await context.prisma.order.findUnique({ where: { sessionId }, select: { id: true } }));
  const order = sold ? await getOrder(context, shopId, sold.id) : undefined;
  const session = order?.sale ?? (sessionId ? await context.journal.latest(sessionId, true) : undefined);
  const keyId = matter.keyId ?? session?.keyId;
  const caller = keyId ? await callerOf(context, keyId) : undefined;
  const { currency } = session?.quote ?? (await context.shops.read(shopId)).priceList;
  return { found, matter, currency, session, order, caller };
}

/** For pricing and judging. Nothing commits it, so whatever it collects is dropped. */
export class ReadingTurn extends Turn {
  constructor(context: Context, caller: Caller, { agentSession }: Matter = {}) {
    super(context, caller, true, agentSession);
  }

  /** Some suppliers price a checkout only by taking its places, which no dropping of ours would give back. */
  override async checkRoomToHold(): Promise<void> {
    throw stale('Pricing it would take places at its supplier.');
  }
}

export const basketOf = ({ intent }: Session): string => shortHash(JSON.stringify(intent.items));

/** Whether the denied checkout now holds something that its agent was not denied, and never offered to pay for. */
export const hasOtherBasket = ({ session, matter }: Dossier): boolean =>
  session !== undefined && basketOf(session) !== matter.basket;

export const policyVersionsOf = async (context: Context, { caller }: Dossier): Promise<string[]> =>
  caller ? stampOf((await bindingsFor(context, [caller])).bindings) : [];

/** Whom a new checkout would be for: those of the denied one, or else the person whom the credential acts for. */
export async function intentOf(context: Context, { session, matter }: Dossier, { key, shop }: Caller): Promise<Intent> {
  if (session) return session.intent;
  const email = actorOf(key);
  const entry = await entryAt(context, shop.id, email);
  const { adults = 1, childAges = [], infants = 0 } = matter.flights?.party ?? {};
  const travellers =
    entry && adults + childAges.length + infants === 1
      ? [
          {
            firstName: entry.firstName ?? undefined,
            lastName: entry.lastName,
            dateOfBirth: entry.dateOfBirth ?? undefined,
          },
        ]
      : undefined;
  return { ...EMPTY_INTENT, buyer: { email }, wishes: { travellers } };
}
