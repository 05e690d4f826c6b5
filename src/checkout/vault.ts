import { formatMoney } from '../core/money.ts';
import { Refusal } from '../core/refusal.ts';
import type { Session } from '../core/session.ts';
import type { Card, Cards, Instrument } from '../payments/port.ts';
import { at, defineChange } from '../platform/database/change.ts';
import type { Answer } from '../platform/idempotency.ts';
import { newId } from '../platform/ids.ts';
import { counted } from '../shops/outside-errors.ts';
import type { Shop } from '../shops/shop.ts';
import type { Context } from './context.ts';
import { type Call, perform } from './perform.ts';

export interface Delegation {
  card: Card;
  allowance: { sessionId: string; merchantId: string; currency: string; maxAmountMinor: number; expiresAtMs: number };
  /** The agent's own risk check said no. */
  blocked: boolean;
}

interface VaultToken {
  id: string;
  createdAtMs: number;
}

const insertToken = defineChange({
  name: 'tokens',
  columns: {
    id: 'text',
    shop_id: 'text',
    key_id: 'text',
    session_id: 'text',
    currency: 'text',
    max_amount_minor: 'bigint',
    expires_ms: 'bigint',
    sealed_instrument: 'text',
  },
  writes: {
    insert: `INSERT INTO vault_tokens (id, shop_id, key_id, session_id, currency, max_amount_minor, expires_at, sealed_instrument)
      SELECT id, shop_id, key_id, session_id, currency, max_amount_minor, ${at('expires_ms')}, sealed_instrument FROM tokens`,
  },
});

export const isVaultToken = (token: string): boolean => token.startsWith('vt_');

/** The provider that takes this shop's cards and tokens. */
export function cardProvider(shop: Shop): { name: string; cards: Cards } {
  for (const { name, cards } of shop.providers.values()) if (cards) return { name, cards };
  const message = "This shop takes no payment tokens. Send the buyer to the session's link to pay.";
  throw new Refusal('invalid', 'unsupported_payment', message, 'token');
}

const unusable = (field: string, message: string) => new Refusal('invalid', 'invalid_card', message, field);

function checkDelegation({ allowance, blocked }: Delegation, shop: Shop, nowMs: number): void {
  if (blocked) throw unusable('risk', 'A risk signal blocks this card.');
  if (allowance.merchantId !== shop.id)
    throw unusable('allowance.merchant_id', `This key belongs to the merchant "${shop.id}".`);
  if (allowance.expiresAtMs <= nowMs) throw unusable('allowance.expires_at', 'The allowance has already expired.');
}

/** Passes a card to the provider, and keeps only the provider's handle for it, within the allowance. */
export function delegatePayment(context: Context, call: Call, delegation: Delegation): Promise<Answer<VaultToken>> {
  // Also the provider's key. A card saved twice costs nothing, while a key shared with a retry would replay its 500.
  const id = newId('vt');
  return perform(context, call, async (turn) => {
    const { key, shop } = turn.caller;
    checkDelegation(delegation, shop, turn.nowMs);
    turn.insistOnFresh();
    const { name, cards } = cardProvider(shop);
    if (!shop.takesCardNumbers) {
      const message = 'This shop takes no card numbers, as accept_card_numbers is off. Send a shared payment token.';
      throw unusable('card', message);
    }
    const saved = counted('provider', shop.id, name, await cards.saveCard(delegation.card, id));
    if (saved.status === 'rejected') throw unusable(saved.field ? `card.${saved.field}` : 'card', saved.reason);
    if (saved.status !== 'succeeded') {
      context.log.error({ shop: shop.id, cause: saved.cause }, 'A card could not be saved');
      throw new Refusal('unavailable', 'provider_unavailable', 'The payment provider did not answer. Try again.');
    }
    const { allowance } = delegation;
    turn.changes.push(
      insertToken({
        id,
        shop_id: shop.id,
        key_id: key.id,
        session_id: allowance.sessionId,
        currency: allowance.currency,
        max_amount_minor: allowance.maxAmountMinor,
        expires_ms: allowance.expiresAtMs,
        sealed_instrument: context.secrets.seal(saved.instrument),
      }),
    );
    return { id, createdAtMs: turn.nowMs };
  });
}

/** The card behind a vault token, or the reason why it cannot pay for this session. */
export async function redeem(
  context: Context,
  session: Session,
  id: string,
  nowMs: number,
): Promise<Instrument | string> {
  const token = await context.prisma.vaultToken.findFirst({ where: { id, keyId: session.keyId } });
  const { currency, totalMinor } = session.quote;
  if (!token) return 'The payment token is unknown.';
  if (token.sessionId !== session.id) return 'The payment token was made for another session.';
  if (session.spentTokens.includes(id)) return 'The payment token has already been used.';
  if (nowMs >= token.expiresAt.getTime()) return 'The payment token has expired.';
  if (token.currency !== currency)
    return `The payment token is for ${token.currency}, and the session is in ${currency}.`;
  if (totalMinor > token.maxAmountMinor) {
    return `The total of ${formatMoney(totalMinor, currency)} is above the token's maximum of ${formatMoney(Number(token.maxAmountMinor), currency)}.`;
  }
  return context.secrets.unseal<Instrument>(token.sealedInstrument);
}
