import type { IncomingHttpHeaders } from 'node:http';
import type { Address } from '../core/address.ts';
import type { Tax } from '../core/tax.ts';
import type { Reading } from '../platform/calling.ts';
import type { NotSent, Unknown } from '../platform/outcomes.ts';
import { HOUR_MS } from '../platform/time.ts';

export type { NotSent, Unknown };

/** One payment, as we name it to a provider. Every provider key is derived from `attemptId`. */
export interface Payment {
  attemptId: string;
  sessionId: string;
  /** Whether the buyer pays on the provider's page, or the agent gave us a token. */
  by: 'link' | 'token';
  amountMinor: number;
  currency: string;
  /** Wall-clock time just before the first send. It bounds a look-up. */
  startedAtMs: number;
  /** A provider that has `authorisations` is only to set the money aside. */
  authoriseOnly?: boolean;
  /** The provider's id for the link or the intent, once a reply or a webhook has told us. */
  reference?: string;
}

/** What the provider's page needs. */
export interface LinkRequest {
  /** One line, such as "Acme Outfitters: 2 items". */
  description: string;
  /** Where the buyer comes back to, whether or not they paid. */
  returnUrl: string;
  /** We cancel the link after this long. The provider's own expiry is this, or the nearest that it allows. */
  lifetimeMs: number;
  customer: { name?: string; email?: string; phone?: string };
}

/**
 * What to charge: a token that the agent's platform granted us, a card that `saveCard` left with the provider, or one
 * that the provider keeps for a customer of the merchant's, who is not there when it is charged.
 */
export interface Instrument {
  kind: 'shared_token' | 'saved_card' | 'stored_card';
  token: string;
  /** Of a stored card. */
  customer?: string;
}

/** The result of a 3-D Secure check that the agent ran with the buyer. */
export interface AuthenticationProof {
  cryptogram: string;
  electronicCommerceIndicator: string;
  transactionId: string;
  version: string;
}

export interface Card {
  number: string;
  expMonth: number;
  expYear: number;
  cvc?: string;
  name?: string;
  billingAddress?: Address;
}

/** A look-up that searched everywhere the thing could be, and did not find it. */
export interface Absent {
  status: 'absent';
}

/** The amount and currency are what the provider says that it took, in ISO 4217 minor units. */
export interface Paid {
  status: 'succeeded';
  reference: string;
  /** The money's own id, which refunds cite. For a link it differs from the reference. */
  paymentId: string;
  amountMinor: number;
  currency: string;
  /** Present when the same link has taken more money: a try that seemed to fail can succeed days later. */
  others?: Money[];
}

/** Set aside on the buyer's card, and not yet taken. */
export interface Authorised extends Omit<Paid, 'status' | 'others'> {
  status: 'authorised';
}

export type Money = Pick<Paid, 'paymentId' | 'amountMinor' | 'currency'>;

/** By the wall clock. */
export interface Period {
  fromMs: number;
  beforeMs: number;
}

/** Money that an account has taken or set aside. Our ids are absent if the payment is not one of ours. */
export interface ListedPayment extends Money {
  status: (Paid | Authorised)['status'];
  attemptId?: string;
  sessionId?: string;
}

export interface PaymentPage {
  payments: ListedPayment[];
  /** Absent on the last page. */
  cursor?: string;
}

export type PaymentOutcome =
  | Paid
  | Authorised
  /** No money was taken, and the buyer cannot pay this any more. `reason` is for the buyer, `cause` for the operator. */
  | { status: 'rejected'; reference?: string; reason: string; cause?: string }
  /**
   * A link that can still be paid, even after a failed try, or a card whose issuer wants 3-D Secure. `url` is the page
   * to send the buyer to. `cardBrand` is in lower case: visa, mastercard, amex.
   */
  | { status: 'awaiting_buyer'; reference: string; url?: string; cardBrand?: string }
  /** The bank is deciding. */
  | { status: 'pending'; reference: string }
  | NotSent
  | Unknown;

export interface Refund {
  /** Ours. Every provider key is derived from it. */
  id: string;
  paymentId: string;
  amountMinor: number;
  currency: string;
  reference?: string;
}

export type RefundOutcome =
  | { status: 'succeeded'; reference: string }
  | { status: 'pending'; reference: string }
  | { status: 'rejected'; reference?: string; reason: string }
  | NotSent
  | Unknown;

export type CardOutcome =
  | { status: 'succeeded'; instrument: Instrument }
  | { status: 'rejected'; reason: string; field?: keyof Card }
  | NotSent
  | Unknown;

export type StoredCardFinding = { status: 'found'; description: string } | Absent | NotSent | Unknown;

/** All that has befallen a payment since it was made, whoever did it. */
export interface Aftermath {
  status: 'found';
  /** Absent if the payment is not one of ours. */
  attemptId?: string;
  /** `id` is ours, and absent for a refund made in the provider's dashboard. */
  refunds: { reference: string; id?: string; amountMinor: number; status: 'pending' | 'succeeded' | 'failed' }[];
  disputes: { reference: string; amountMinor: number; status: 'open' | 'won' | 'lost'; reason?: string }[];
}

/** A verified webhook. It says only what to look at again: its contents are never believed. */
export interface Notice {
  eventId: string;
  type: string;
  /** Present when the event is about paying one of our attempts. */
  payment?: { attemptId: string; reference?: string; paymentId?: string };
  /** The payment's id, when the event is about a refund or a dispute. */
  aftermathOf?: string;
}

/** Payments that an agent makes for the buyer, with a token or a card. */
export interface Cards {
  /** Takes the money at once. Safe to repeat with the same arguments while the key lives. */
  charge(payment: Payment, instrument: Instrument, proof?: AuthenticationProof): Promise<PaymentOutcome>;
  /** Carries on with a payment that is awaiting the buyer. Safe to repeat, like `charge`. */
  authenticate(payment: Payment & { reference: string }, proof: AuthenticationProof): Promise<PaymentOutcome>;
  /** Asks for the issuer's page, where the buyer can pass 3-D Secure themselves. Safe to repeat. */
  challenge(payment: Payment & { reference: string }, returnUrl: string): Promise<PaymentOutcome>;
  /** Hands a card to the provider. Repeats under one `key` give one instrument. */
  saveCard(card: Card, key: string): Promise<CardOutcome>;
  /** A stored card as people know it: "Visa ending 4242". Absent unless it is that customer's. */
  describeStored(instrument: Instrument): Promise<StoredCardFinding>;
}

/** Each is safe to repeat, and answers what the payment then is. */
export interface Authorisations {
  capture(paymentId: string): Promise<PaymentOutcome>;
  release(paymentId: string): Promise<PaymentOutcome>;
}

export interface TaxRequest {
  currency: string;
  pricesIncludeTax: boolean;
  /** Its country is a code, and so is its state where we know it. */
  address: Address;
  /** After discounts. `taxClass` is the product's: `exempt`, the provider's own tax code, or one that it cannot use. */
  lines: { amountMinor: number; quantity: number; taxClass?: string }[];
  shippingMinor?: number;
}

export type TaxOutcome =
  /** The taxes on each line, in the order asked, and on shipping. */
  | { status: 'succeeded'; calculationId: string; lines: Tax[][]; shipping: Tax[] }
  /** The address cannot be placed, or there are too many lines. The reason is for the buyer. */
  | { status: 'rejected'; about: 'address' | 'lines'; reason: string }
  | NotSent
  | Unknown;

export type TaxRecord = { status: 'succeeded'; reference: string } | NotSent | Unknown;

/** A provider that works out tax, and keeps the records to file it from. Its writes are safe to repeat. */
export interface TaxService {
  calculate(request: TaxRequest): Promise<TaxOutcome>;
  record(calculationId: string, orderId: string): Promise<TaxRecord>;
  /** Takes a refund, tax included, off a recorded sale. */
  reverse(recordReference: string, refund: Pick<Refund, 'id' | 'amountMinor' | 'currency'>): Promise<TaxRecord>;
}

/** One shop's account with a payment provider. No method throws for anything that the network or the provider does. */
export interface PaymentProvider {
  readonly name: string;
  /** For the pay button: the provider as buyers know it, and what they can pay with there. */
  readonly title: string;
  readonly methods: string;
  /** Whether its page suits a phone's UPI app, so that a buyer at a desktop should be offered a QR code. */
  readonly upi: boolean;
  /** What it will not make a link without. */
  readonly needs: readonly ('email' | 'phone')[];
  /** How long the provider promises to recognise a repeated request. */
  readonly keyLifetimeMs: number;
  /** The provider takes only multiples of this many minor units. */
  stepMinor(currency: string): number;
  /** The lowest amount that it charges, in minor units. Absent: it has no minimum. */
  getMinChargeMinor?(currency: string): number;

  readonly cards?: Cards;
  readonly authorisations?: Authorisations;
  readonly tax?: TaxService;

  /** Makes a page where the payment can be made once. Safe to repeat: a repeat answers what the first link now is. */
  createLink(payment: Payment, link: LinkRequest): Promise<PaymentOutcome>;
  /** Makes an unpaid payment unpayable, and answers what it then is: `rejected`, or `succeeded` if it was too late. */
  cancel(payment: Payment & { reference: string }): Promise<PaymentOutcome>;
  /**
   * Reads a payment, by its reference or else by our attempt id. Money is reported even on a link that is dead. Given
   * the `paymentId` from a webhook, it reports that money if it is real and belongs to this attempt.
   */
  find(payment: Payment, paymentId?: string): Promise<PaymentOutcome | Absent>;

  /** The account's payments of a period, for reconciling. Without it, each of our attempts is looked up. */
  listPayments?(period: Period, cursor?: string): Promise<Reading<PaymentPage>>;

  /** Safe to repeat with the same arguments while the key lives. */
  refund(refund: Refund): Promise<RefundOutcome>;
  /** Reads a refund, by its reference or else by our id. */
  findRefund(refund: Refund): Promise<RefundOutcome | Absent>;
  /** `refundIds` are those of our refunds of this payment, since some providers have no room to keep them whole. */
  aftermath(paymentId: string, refundIds: readonly string[]): Promise<Aftermath | NotSent | Unknown>;

  /** Answers undefined unless the provider's proof over the raw bytes is good. */
  readWebhook(body: Buffer, headers: IncomingHttpHeaders): Notice | undefined;
}

/** We stop sending under a key an hour before the provider may forget it, and take a repeat for a new request. */
export const keyStillLives = (provider: PaymentProvider, ageMs: number): boolean =>
  ageMs < provider.keyLifetimeMs - HOUR_MS;
