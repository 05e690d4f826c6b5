import { exponentOf } from '../../core/money.ts';
import { providerOver } from '../gateway.ts';
import type { PaymentProvider } from '../port.ts';
import { createRefund, readPayment, readRefunds } from './aftermath.ts';
import { BUSY, razorpayApi } from './api.ts';
import { closeLink, createLink, readLink } from './links.ts';
import { listPayments } from './listing.ts';
import type { RazorpaySettings } from './settings.ts';
import { readWebhook } from './webhook.ts';

export function razorpayProvider(settings: RazorpaySettings): PaymentProvider {
  const api = razorpayApi(settings);
  return providerOver({
    name: 'razorpay',
    title: 'Razorpay',
    methods: 'UPI, cards, net banking and wallets',
    needs: [],
    stepMinor: (currency) => (exponentOf(currency) === 3 ? 10 : 1),
    createLink: (payment, request) => createLink(api, payment, request),
    closeLink: (payment) => closeLink(api, payment.reference),
    readLink: (payment) => readLink(api, payment),
    listPayments: (period, cursor) => listPayments(api, period, cursor),
    refundKey: (refundId) => refundId,
    createRefund: (refund) => createRefund(api, refund),
    repeatCodes: [BUSY],
    readRefunds: (paymentId) => readRefunds(api, paymentId),
    readPayment: (paymentId) => readPayment(api, paymentId),
    readWebhook: (body, headers) => readWebhook(body, headers, settings.webhook_secret),
  });
}
