import { successorOf } from '../authority/oauth/grants.ts';
import { notFound, Refusal } from '../core/refusal.ts';
import type { Session } from '../core/session.ts';
import { sameSecret } from '../platform/secrets.ts';
import { ask } from '../shops/shop.ts';
import { findAttempt, paymentOf, wakeAttempt } from './attempts.ts';
import type { Context } from './context.ts';
import type { Call } from './perform.ts';

/** The session that a buyer's link leads to. It writes nothing, since mail scanners and chat previews open links. */
export async function sessionBehindLink(context: Context, id: string, linkSecret: string): Promise<Session> {
  const session = await context.journal.latest(id, true);
  if (!session || !sameSecret(linkSecret, session.linkSecret)) throw notFound('checkout');
  return session;
}

/**
 * The buyer acts within the session of the key that opened it, so revoking that key ends its links too. A person whose
 * client has only connected again keeps theirs.
 */
export async function buyersCall(context: Context, session: Session, operation: string): Promise<Call> {
  const opener = await context.callers.credential(session.keyId);
  const { secretHash } = (await successorOf(context, opener)) ?? opener;
  return { caller: await context.callers.read(secretHash), operation, actor: 'buyer' };
}

/** The buyer is back from the provider, which proves nothing. It only brings the next poll forward. */
export async function noteReturn(context: Context, { attempt }: Session): Promise<void> {
  if (attempt) await wakeAttempt(context, attempt.id);
}

/** The issuer's page for a token payment that waits for 3-D Secure. Undefined if it no longer does. */
export async function challengeUrl(context: Context, session: Session, returnUrl: string): Promise<string | undefined> {
  const attempt = session.attempt && (await findAttempt(context, session.shopId, session.attempt.id));
  const reference = attempt?.reference;
  if (attempt?.step !== 'awaiting_buyer' || attempt.by !== 'token' || !reference) return undefined;
  if (context.clock.nowMs() >= session.expiresAtMs) return undefined;
  const payment = { ...paymentOf(attempt), reference };
  const shop = await context.shops.read(session.shopId);
  const finding = await ask(shop, attempt.provider, async ({ cards }) => cards?.challenge(payment, returnUrl));
  if (finding?.status === 'awaiting_buyer' && finding.url) return finding.url;
  await wakeAttempt(context, attempt.id);
  if (finding?.status === 'succeeded' || finding?.status === 'rejected') return undefined;
  throw new Refusal('unavailable', 'provider_unavailable', "The card issuer's page could not be opened. Try again.");
}
