import Stripe from 'stripe';
import type { PaymentProvider } from '../port.ts';
import { aftermath } from './aftermath.ts';
import { getMinChargeMinor, stepMinor } from './amounts.ts';
import { describeStored, saveCard } from './cards.ts';
import { authenticate, cancelIntent, captureIntent, challenge, charge, findIntent } from './intents.ts';
import { cancelLink, createLink, findLink } from './links.ts';
import { listPayments } from './listing.ts';
import { createRefund, findRefund } from './refunds.ts';
import type { StripeSettings } from './settings.ts';
import { calculateTax } from './tax-calculations.ts';
import { recordTax, reverseTax } from './tax-transactions.ts';
import { transport } from './transport.ts';
import { readWebhook } from './webhook.ts';

const KEY_LIFETIME_MS = 24 * 60 * 60 * 1000;

function addressOf(apiBase: string) {
  const { protocol, hostname: host, port } = new URL(apiBase);
  return protocol === 'http:'
    ? ({ protocol: 'http', host, port: port || 80 } as const)
    : ({ protocol: 'https', host, port: port || 443 } as const);
}

export function stripeProvider(settings: StripeSettings): PaymentProvider {
  const stripe = new Stripe(settings.secret_key, {
    ...(settings.api_base && addressOf(settings.api_base)),
    httpClient: transport,
    timeout: settings.timeout_ms,
    // Recovery decides when to send again, knowing what earlier sends may have done.
    maxNetworkRetries: 0,
    telemetry: false,
  });

  return {
    name: 'stripe',
    title: 'Stripe',
    methods: 'Card or wallet',
    upi: false,
    needs: [],
    keyLifetimeMs: KEY_LIFETIME_MS,
    stepMinor,
    getMinChargeMinor,
    cards: {
      charge: (payment, instrument, proof) => charge(stripe, payment, instrument, proof),
      authenticate: (payment, proof) => authenticate(stripe, payment, proof),
      challenge: ({ reference }, returnUrl) => challenge(stripe, reference, returnUrl),
      saveCard: (card, key) => saveCard(stripe, card, key),
      describeStored: (instrument) => describeStored(stripe, instrument),
    },
    authorisations: {
      capture: (paymentId) => captureIntent(stripe, paymentId),
      release: (paymentId) => cancelIntent(stripe, paymentId),
    },
    tax: {
      calculate: (request) => calculateTax(stripe, request),
      record: (calculationId, orderId) => recordTax(stripe, calculationId, orderId),
      reverse: (recordReference, refund) => reverseTax(stripe, recordReference, refund),
    },
    createLink: (payment, link) => createLink(stripe, payment, link),
    cancel: ({ by, reference }) => (by === 'link' ? cancelLink(stripe, reference) : cancelIntent(stripe, reference)),
    find: (payment) => (payment.by === 'link' ? findLink(stripe, payment) : findIntent(stripe, payment)),
    listPayments: (period, cursor) => listPayments(stripe, period, cursor),
    refund: (refund) => createRefund(stripe, refund),
    findRefund: (refund) => findRefund(stripe, refund),
    aftermath: (paymentId) => aftermath(stripe, paymentId),
    readWebhook: (body, headers) => readWebhook(body, headers, settings.webhook_secret),
  };
}
