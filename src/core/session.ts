import type { Address } from './address.ts';
import type { Approval } from './approvals.ts';
import { fullName, type Wishes } from './booking.ts';
import type { Amends } from './exchange.ts';
import type { Need } from './needs.ts';
import type { Quote } from './quote.ts';
import { canMove, type Status } from './transitions.ts';

export interface Item {
  id: string;
  quantity: number;
}

export interface Buyer {
  firstName?: string;
  lastName?: string;
  fullName?: string;
  email?: string;
  phone?: string;
  company?: { name: string; taxId?: string };
}

/** Who receives the goods. */
export interface Recipient {
  name?: string;
  email?: string;
  phone?: string;
}

/** What the buyer wants. */
export interface Intent {
  items: Item[];
  codes: string[];
  buyer?: Buyer;
  recipient?: Recipient;
  address?: Address;
  /** Absent until the buyer chooses. */
  shippingId?: string;
  notes?: string;
  wishes?: Wishes;
  /** All that it needs is held, at the prices of that moment. */
  held?: boolean;
  /** Present, in place of items, where the session changes or cancels an order. */
  amends?: Amends;
}

interface Acquirer {
  bin: string;
  country: string;
  merchantId: string;
  merchantName: string;
}

/** What the shop shows beside a quote. Each revision keeps its own copy, so that a replay is the first answer. */
export interface Terms {
  links: Record<string, string>;
  consents: { channel: string; text: string }[];
  live: boolean;
  /** False where the buyer can only pay by link. */
  takesTokens: boolean;
  /** Present when agents can run 3-D Secure for this shop. */
  acquirer?: Acquirer;
}

export interface Browser {
  accept: string;
  ipAddress: string;
  language: string;
  userAgent: string;
}

/** Why the last completion made no order. It lasts for one revision. */
export interface Setback {
  code: 'declined' | 'price_changed' | 'not_sent' | 'not_booked' | 'approval_rejected';
  message: string;
}

/** Kept for the merchant, and never shown to an agent. */
export interface Signals {
  firstTouch?: Record<string, unknown>;
  lastTouch?: Record<string, unknown>;
  intentTrace?: Record<string, unknown>;
  consents?: { channel: string; optedIn: boolean; contact: string }[];
}

/** What a session shows of the attempt that is paying for it. */
export interface LiveAttempt {
  id: string;
  provider: string;
  vaultTokenId?: string;
  browser?: Browser;
  cardBrand?: string;
  /** What its pinned places take of the credential's cap on holds. */
  allowances?: Need[];
  /** The provider's page, while a link is open. */
  url?: string;
  /** The money is in hand, and the quote has gone to its supplier. */
  withSupplier?: boolean;
}

export interface Session {
  id: string;
  shopId: string;
  /** The credential that opened it. No other can see it, unless both are the same person's. */
  keyId: string;
  personId?: string;
  /** The conversation that opened it, whose ceiling it counts towards. */
  agentSession?: string;
  revision: number;
  status: Status;
  createdAtMs: number;
  updatedAtMs: number;
  expiresAtMs: number;
  /** Makes the buyer's links unguessable. */
  linkSecret: string;
  intent: Intent;
  quote: Quote;
  /** Units that are the session's until it ends, whether or not a payment is under way. */
  held?: Need[];
  terms: Terms;
  /** What the agent said it can do. */
  agent: { interventions: string[]; extensions?: string[] };
  metadata?: Record<string, unknown>;
  signals: Signals;
  /** Vault tokens are bound to one session, so its revision is what keeps them to one use. */
  spentTokens: string[];
  attempt?: LiveAttempt;
  approvals?: Approval[];
  approvalsAsked?: number;
  setback?: Setback;
  orderId?: string;
}

/** How to reach the buyer, from whichever part of the intent says. */
export function contactOf({ intent: { buyer, recipient, address } }: Pick<Session, 'intent'>): Recipient {
  const name = buyer?.fullName ?? fullName(buyer ?? {});
  return {
    name: name || recipient?.name || address?.name || undefined,
    email: buyer?.email ?? recipient?.email,
    phone: buyer?.phone ?? recipient?.phone,
  };
}

export const readiness = (quote: Quote): Status =>
  quote.problems.length === 0 ? 'ready_for_payment' : 'not_ready_for_payment';

export const isOverdue = (session: Session, nowMs: number): boolean =>
  nowMs >= session.expiresAtMs && canMove(session.status, 'expired');

/** The next revision. This is the only way that a session changes. */
export function advance(session: Session, status: Status, nowMs: number, changes: Partial<Session> = {}): Session {
  if (!canMove(session.status, status)) throw new Error(`A session cannot go from ${session.status} to ${status}`);
  // Not `{ ...session, more }`: V8 gives each such object a shape of its own, which slows everything that reads it.
  return Object.assign(
    {},
    session,
    { status, revision: session.revision + 1, updatedAtMs: nowMs, setback: undefined },
    changes,
  );
}
