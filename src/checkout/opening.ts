import { endOf, type Quote } from '../core/quote.ts';
import { type Intent, readiness, type Session } from '../core/session.ts';
import { randomHex } from '../platform/ids.ts';
import type { Turn } from './perform.ts';

/** What an agent may say of itself when it opens a session. */
export interface Introduction extends Partial<Pick<Session, 'agent' | 'metadata'>> {
  attribution?: Record<string, unknown>;
}

export function newSession(
  { caller: { key, shop }, nowMs, agentSession }: Turn,
  id: string,
  intent: Intent,
  quote: Quote,
  { agent = { interventions: [] }, metadata, attribution }: Introduction = {},
): Session {
  return {
    id,
    shopId: shop.id,
    keyId: key.id,
    personId: key.person?.id,
    agentSession,
    revision: 0,
    status: readiness(quote),
    createdAtMs: nowMs,
    updatedAtMs: nowMs,
    expiresAtMs: endOf(quote, nowMs + shop.sessionMs),
    linkSecret: randomHex(),
    intent,
    quote,
    terms: shop.terms,
    agent,
    metadata,
    signals: { firstTouch: attribution },
    spentTokens: [],
  };
}
