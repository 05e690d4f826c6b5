import { holderOf } from '../authority/callers.ts';
import { EMPTY_INTENT, type Revision, revise } from '../core/intent.ts';
import type { Quote } from '../core/quote.ts';
import { notFound } from '../core/refusal.ts';
import type { Buyer, Intent } from '../core/session.ts';
import { at, defineChange } from '../platform/database/change.ts';
import type { Answer } from '../platform/idempotency.ts';
import { firstIdAt, newId } from '../platform/ids.ts';
import { DAY_MS } from '../platform/time.ts';
import type { Context } from './context.ts';
import { type Call, perform, type Turn } from './perform.ts';
import { buildQuote } from './quoting.ts';

const LIFETIME_MS = 7 * DAY_MS;

type Contents = Pick<Revision, 'items' | 'buyer'>;

/** An estimate: it holds nothing and promises no price, and so is priced anew whenever it is shown. */
export interface Cart {
  id: string;
  buyer?: Buyer;
  quote: Quote;
  expiresAtMs: number;
}

interface Stored {
  id: string;
  revision: number;
  intent: Intent;
  expiresAtMs: number;
}

const insertRevision = defineChange({
  name: 'cart_revisions',
  columns: { id: 'text', revision: 'int', holder_id: 'text', intent: 'text', expires_ms: 'bigint', lapsed_id: 'text' },
  writes: {
    insert: `INSERT INTO carts (id, revision, holder_id, intent, expires_at)
      SELECT id, revision, holder_id, intent, ${at('expires_ms')} FROM cart_revisions`,
    // Ids are time-ordered, so each write can clear away a few carts that have expired.
    prune: `DELETE FROM carts WHERE id = ANY (ARRAY(
      SELECT id FROM carts WHERE id < (SELECT min(lapsed_id) FROM cart_revisions) ORDER BY id LIMIT 50))`,
  },
});

function write(turn: Turn, { id, revision, expiresAtMs }: Stored, intent: Intent | null): void {
  turn.changes.push(
    insertRevision({
      id,
      revision,
      holder_id: holderOf(turn.caller.key),
      intent: intent && JSON.stringify(intent),
      expires_ms: expiresAtMs,
      lapsed_id: firstIdAt('cart', turn.nowMs - LIFETIME_MS),
    }),
  );
}

/** The caller's own cart, numbered as its next revision would be. */
async function find({ prisma }: Context, turn: Turn, id: string): Promise<Stored> {
  const row = await prisma.cart.findFirst({ where: { id }, orderBy: { revision: 'desc' } });
  if (!row?.intent || row.holderId !== holderOf(turn.caller.key) || row.expiresAt.getTime() <= turn.nowMs) {
    throw notFound('cart');
  }
  return { id, revision: row.revision + 1, intent: JSON.parse(row.intent), expiresAtMs: row.expiresAt.getTime() };
}

async function priced(context: Context, turn: Turn, { id, intent, expiresAtMs }: Stored): Promise<Cart> {
  const { quote } = await buildQuote(context, turn, intent, id);
  // What a session would ask for next, such as an address, is not wanted of a cart.
  const problems = quote.problems.filter(({ code, field }) => code === 'out_of_stock' || field.startsWith('lines['));
  return { id, buyer: intent.buyer, quote: { ...quote, problems }, expiresAtMs };
}

function fill(context: Context, turn: Turn, cart: Omit<Stored, 'intent'>, contents: Contents): Promise<Cart> {
  const next = { ...cart, intent: revise(EMPTY_INTENT, contents) };
  write(turn, next, next.intent);
  return priced(context, turn, next);
}

export const openCart = (context: Context, call: Call, contents: Contents): Promise<Answer<Cart>> =>
  perform(context, call, async (turn) => {
    const cart = { id: newId('cart', turn.nowMs), revision: 0, expiresAtMs: turn.nowMs + LIFETIME_MS };
    return fill(context, turn, cart, contents);
  });

export const readCart = (context: Context, call: Call, id: string): Promise<Answer<Cart>> =>
  perform(context, { ...call, readOnly: true }, async (turn) => priced(context, turn, await find(context, turn, id)));

export const replaceCart = (context: Context, call: Call, id: string, contents: Contents): Promise<Answer<Cart>> =>
  perform(context, call, async (turn) => fill(context, turn, await find(context, turn, id), contents));

/** Answers the cart as it was. */
export const cancelCart = (context: Context, call: Call, id: string): Promise<Answer<Cart>> =>
  perform(context, call, async (turn) => {
    const cart = await find(context, turn, id);
    write(turn, cart, null);
    return priced(context, turn, cart);
  });
