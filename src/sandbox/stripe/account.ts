import { BoundedMap } from '../bounded-map.ts';
import { IdempotencyKeys } from './idempotency.ts';
import {
  type Announced,
  type CheckoutSession,
  type Dispute,
  type GrantedToken,
  newId,
  nowSeconds,
  type PaymentIntent,
  type PaymentMethod,
  type Refund,
  type StripeEvent,
  type TaxCalculation,
  type TaxTransaction,
} from './objects.ts';

const MAX_OBJECTS_OF_A_KIND = 50_000;

const table = <T>() => new BoundedMap<string, T>(MAX_OBJECTS_OF_A_KIND);

/** How a card's bank behaves. Decided when the card is first seen, so that its number need not be kept. */
export interface Issuer {
  decline?: { code: string; decline_code?: string };
  wantsAuthentication?: boolean;
  failsRefunds?: boolean;
}

export interface StoredCard {
  method: PaymentMethod;
  issuer: Issuer;
}

/** What a Checkout Session was told, and does not show. */
interface Sale {
  description: string;
  intent: Pick<PaymentIntent, 'metadata' | 'capture_method'>;
}

/** Everything that one secret key can see. */
export class Account {
  readonly intents = table<PaymentIntent>();
  readonly cards = table<StoredCard>();
  readonly tokens = table<{ token: GrantedToken; card: StoredCard }>();
  readonly refunds = table<Refund>();
  readonly sessions = table<CheckoutSession>();
  readonly sales = table<Sale>();
  readonly disputes = table<Dispute>();
  readonly taxCalculations = table<TaxCalculation>();
  readonly taxTransactions = table<TaxTransaction>();
  readonly events = table<StripeEvent>();
  readonly keys = new IdempotencyKeys(MAX_OBJECTS_OF_A_KIND);
  readonly #tables: Record<Announced['object'], Map<string, Announced>> = {
    payment_intent: this.intents,
    'checkout.session': this.sessions,
    refund: this.refunds,
    dispute: this.disputes,
  };
  onEvent?: (event: StripeEvent) => void;

  /** Saves an object's new state, and announces it. */
  record<T extends Announced>(type: StripeEvent['type'], object: T): T {
    this.#tables[object.object].set(object.id, object);
    const event: StripeEvent = {
      id: newId('evt'),
      object: 'event',
      created: nowSeconds(),
      livemode: false,
      type,
      data: { object },
    };
    this.events.set(event.id, event);
    this.onEvent?.(event);
    return object;
  }
}
