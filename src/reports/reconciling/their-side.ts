import { type Attempt, paymentOf } from '../../checkout/attempts.ts';
import type { ListedPayment, Period } from '../../payments/port.ts';
import { answered, type Reading, unknown } from '../../platform/calling.ts';
import { ask, type Shop } from '../../shops/shop.ts';
import { checkCount } from './our-side.ts';

/** Few, since the shop's sales share the provider's rate limit. */
const LOOK_UPS_AT_ONCE = 4;
const MAX_LOOK_UPS = 5000;

/** What a provider has shown us. */
export class Statement {
  readonly payments = new Map<string, ListedPayment>();
  /** Why it would not say, by attempt. */
  readonly silences = new Map<string, string>();
  readonly shop: Shop;
  readonly provider: string;

  constructor(shop: Shop, provider: string) {
    this.shop = shop;
    this.provider = provider;
  }

  get lists(): boolean {
    return this.shop.providers.get(this.provider)?.listPayments !== undefined;
  }

  /** Adds all that the provider lists. A list that breaks off proves nothing, so the answer says whether it did. */
  async list(period: Period): Promise<Reading<null>> {
    let cursor: string | undefined;
    do {
      const page = await ask(
        this.shop,
        this.provider,
        async (provider) => provider.listPayments?.(period, cursor) ?? unknown('it has no listing'),
      );
      if (page.status !== 'answered') return page;
      for (const payment of page.reply.payments) this.payments.set(payment.paymentId, payment);
      checkCount(this.payments.size);
      cursor = page.reply.cursor;
    } while (cursor);
    return answered(null);
  }

  async lookUp(attempts: Attempt[]): Promise<void> {
    checkCount(attempts.length, MAX_LOOK_UPS);
    const waiting = attempts.values();
    const work = async () => {
      for (const attempt of waiting) await this.#find(attempt);
    };
    await Promise.all(Array.from({ length: LOOK_UPS_AT_ONCE }, work));
  }

  async #find(attempt: Attempt): Promise<void> {
    const { id: attemptId, sessionId, paymentId } = attempt;
    const found = await ask(this.shop, this.provider, (provider) => provider.find(paymentOf(attempt), paymentId));
    if (found.status === 'unknown' || found.status === 'not_sent') this.silences.set(attemptId, found.cause);
    if (found.status !== 'succeeded' && found.status !== 'authorised') return;
    for (const money of [found, ...(('others' in found && found.others) || [])]) {
      this.payments.set(money.paymentId, { ...money, status: found.status, attemptId, sessionId });
    }
  }
}
