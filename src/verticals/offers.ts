import { displayMoney } from '../core/display-money.ts';
import { type Good, priceQuote } from '../core/pricing.ts';
import type { Quote } from '../core/quote.ts';
import { Refusal } from '../core/refusal.ts';
import type { Item } from '../core/session.ts';
import { type Secrets, sameSecret } from '../platform/secrets.ts';
import { MINUTE_MS } from '../platform/time.ts';
import type { Shop } from '../shops/shop.ts';
import type { Inquiry } from './port.ts';

/** An offer lasts at least this long. Expiry moves in steps, so that a search repeated gives the same ids. */
const LIFETIME_MS = 20 * MINUTE_MS;
const STEP_MS = 10 * MINUTE_MS;
const SEAL_CHARS = 10;

export interface Offer {
  id: string;
  /** What is offered, in its vertical's own shorthand. */
  terms: string;
  totalMinor: number;
  expiresAtMs: number;
}

/** An offer is its id: it says what it is, for how much and until when, under our seal. So a search writes nothing. */
export class Offers {
  readonly #shape: RegExp;
  readonly #secrets: Secrets;
  readonly #prefix: string;

  constructor(secrets: Secrets, prefix: string) {
    this.#secrets = secrets;
    this.#prefix = prefix;
    this.#shape = new RegExp(`^(${prefix}_(.+)_([\\da-z]+)_([\\da-z]+))_([\\da-f]{${SEAL_CHARS}})$`);
  }

  recognises(id: string): boolean {
    return this.#shape.test(id);
  }

  make(shopId: string, terms: string, totalMinor: number, nowMs: number): Offer {
    const steps = Math.ceil((nowMs + LIFETIME_MS) / STEP_MS);
    const text = `${this.#prefix}_${terms}_${totalMinor.toString(36)}_${steps.toString(36)}`;
    return { id: `${text}_${this.#seal(shopId, text)}`, terms, totalMinor, expiresAtMs: steps * STEP_MS };
  }

  /** Refuses an id that this shop did not make. */
  read(shopId: string, id: string, field: string): Offer {
    const [, text = '', terms = '', total = '', steps = '', seal = ''] = this.#shape.exec(id) ?? [];
    if (!sameSecret(seal, this.#seal(shopId, text))) {
      const message = "This is not one of this shop's offers. Copy an offer_id from a search, exactly.";
      throw new Refusal('invalid', 'invalid_item_id', message, field);
    }
    return { id, terms, totalMinor: Number.parseInt(total, 36), expiresAtMs: Number.parseInt(steps, 36) * STEP_MS };
  }

  /** The one offer that a session is for. A client that sends a quote's lines back names it once for each. */
  chosen(items: readonly Item[], { shop, shown, nowMs }: Inquiry): Offer {
    const id = items[0]?.id ?? '';
    const odd = items.findIndex((item) => item.id !== id || item.quantity !== 1);
    if (odd >= 0) {
      const message = 'An offer is bought once, and on its own. It already covers the whole party.';
      throw new Refusal('invalid', 'invalid_quantity', message, `items[${odd}]`);
    }
    const offer = this.read(shop.id, id, 'items[0].id');
    return shown?.lines[0]?.itemId === id ? offer : unexpired(offer, nowMs, 'items[0].id');
  }

  #seal(shopId: string, text: string): string {
    const hash = this.#secrets.keyedHash(`offer ${shopId} ${text}`);
    return Buffer.from(hash, 'base64url').toString('hex').slice(0, SEAL_CHARS);
  }
}

export function unexpired(offer: Offer, nowMs: number, field: string): Offer {
  if (nowMs < offer.expiresAtMs) return offer;
  throw new Refusal('expired', 'offer_expired', 'This offer has expired. Search again for a new one.', field);
}

/** What a checkout would ask for an offer's goods, whose prices are before tax, from a buyer who adds nothing. */
export const priceOffer = ({ priceList }: Shop, goods: Good[], nowMs: number, taxIncluded = false): Quote =>
  priceQuote(priceList, { quoteId: '', nowMs, goods, taxIncluded, codes: [] });

/** Says so if the offer's own goods no longer come to its total. A hold has a price of its own. */
export function priceNotice(inquiry: Inquiry, offer: Offer, goods: Good[], taxIncluded = false): string | undefined {
  if (inquiry.keptOf(offer.id)) return undefined;
  const { totalMinor, currency } = priceOffer(inquiry.shop, goods, inquiry.nowMs, taxIncluded);
  if (totalMinor === offer.totalMinor) return undefined;
  const [was, now] = [offer.totalMinor, totalMinor].map((amountMinor) => displayMoney(amountMinor, currency));
  return `The price has changed since the search: the offer was ${was} and is now ${now}, before extras.`;
}
