import { randomUUID } from 'node:crypto';
import type Stripe from 'stripe';

// The part of each Stripe object that the simulator keeps. They are replaced, never changed, so events can share them.

export interface ErrorBody {
  type: 'api_error' | 'card_error' | 'idempotency_error' | 'invalid_request_error';
  message: string;
  code?: string;
  decline_code?: string;
  param?: string;
  payment_intent?: PaymentIntent;
}

type Common = 'id' | 'object' | 'created';

export interface PaymentIntent
  extends Pick<
    Stripe.PaymentIntent,
    Common | 'amount' | 'amount_received' | 'currency' | 'livemode' | 'metadata' | 'next_action' | 'status'
  > {
  amount_capturable: number;
  capture_method: 'automatic' | 'manual';
  cancellation_reason: string | null;
  last_payment_error: ErrorBody | null;
  latest_charge: string | null;
  payment_method: string | null;
}

export interface PaymentMethod extends Pick<Stripe.PaymentMethod, Common | 'type'> {
  card: Pick<Stripe.PaymentMethod.Card, 'brand' | 'exp_month' | 'exp_year' | 'last4'>;
  customer: string | null;
}

export interface Refund extends Pick<Stripe.Refund, Common | 'amount' | 'currency' | 'failure_reason' | 'status'> {
  metadata: Stripe.Metadata;
  payment_intent: string;
}

export interface CheckoutSession
  extends Pick<Stripe.Checkout.Session, Common | 'cancel_url' | 'customer_email' | 'payment_status' | 'url'> {
  status: 'open' | 'complete' | 'expired';
  amount_total: number;
  currency: string;
  metadata: Stripe.Metadata;
  payment_intent: string | null;
  success_url: string;
}

export interface Dispute extends Pick<Stripe.Dispute, Common | 'amount' | 'currency' | 'reason' | 'status'> {
  payment_intent: string;
}

/** The objects whose changes are announced by events. */
export type Announced = PaymentIntent | CheckoutSession | Refund | Dispute;

export interface Taxed {
  amount: number;
  amount_tax: number;
  tax_breakdown: {
    amount: number;
    jurisdiction: { display_name: string; level: string };
    tax_rate_details: { display_name: string; percentage_decimal: string } | null;
  }[];
}

interface TaxLine extends Taxed, Pick<Stripe.Tax.CalculationLineItem, 'id' | 'quantity' | 'reference'> {
  tax_code: string;
}

export interface TaxCalculation
  extends Pick<
    Stripe.Tax.Calculation,
    'object' | 'amount_total' | 'currency' | 'tax_amount_exclusive' | 'tax_amount_inclusive'
  > {
  id: string;
  lines: TaxLine[];
  shipping_cost: Taxed | null;
}

export interface TaxTransaction extends Pick<Stripe.Tax.Transaction, Common | 'currency' | 'reference' | 'type'> {
  reversal: { original_transaction: string } | null;
  /** Where Stripe itemises, the simulator keeps totals. Both are negative in a reversal. */
  amount_total: number;
  amount_tax: number;
}

export interface GrantedToken {
  id: string;
  object: 'shared_payment.granted_token';
  created: number;
  deactivated_reason: 'consumed' | 'expired' | 'revoked' | null;
  usage_limits: { currency: string; max_amount: number; expires_at?: number };
}

export interface StripeEvent extends Pick<Stripe.Event, Common | 'livemode' | 'type'> {
  data: { object: Announced };
}

export const nowSeconds = (): number => Math.floor(Date.now() / 1000);

export const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`;
