import type { Paid, PaymentProvider } from 'tillgate';

const notOffered = async () => ({ status: 'rejected', reason: 'Pay with a store credit code.' }) as const;

/**
 * A payment provider whose tokens are the codes of credit balances. It keeps them in memory, and a real one must not:
 * after a crash, Tillgate asks it what became of each payment and refund.
 */
export function storeCredit(balances: Map<string, number>): PaymentProvider {
  const payments = new Map<string, { code: string; paid: Paid }>();
  const refunds = new Map<string, { paymentId: string; amountMinor: number }>();
  const add = (code: string, amountMinor: number) => balances.set(code, (balances.get(code) ?? 0) + amountMinor);

  return {
    name: 'store_credit',
    title: 'Store credit',
    methods: 'A store credit code',
    upi: false,
    needs: [],
    keyLifetimeMs: Number.POSITIVE_INFINITY,
    stepMinor: () => 1,

    cards: {
      // The attempt's id is the idempotency key: a repeat answers the first payment, and takes nothing.
      async charge({ attemptId: id, amountMinor, currency }, { token: code }) {
        const earlier = payments.get(id);
        if (earlier) return earlier.paid;
        if ((balances.get(code) ?? 0) < amountMinor)
          return { status: 'rejected', reason: 'There is too little credit.' };
        const paid: Paid = { status: 'succeeded', reference: id, paymentId: id, amountMinor, currency };
        add(code, -amountMinor);
        payments.set(id, { code, paid });
        return paid;
      },
      authenticate: notOffered,
      challenge: notOffered,
      saveCard: notOffered,
      describeStored: async () => ({ status: 'absent' }),
    },
    createLink: notOffered,
    cancel: async ({ attemptId }) => payments.get(attemptId)?.paid ?? notOffered(),
    find: async ({ attemptId }) => payments.get(attemptId)?.paid ?? { status: 'absent' },

    async refund({ id, paymentId, amountMinor }) {
      const payment = payments.get(paymentId);
      if (!payment) return { status: 'rejected', reason: 'There is no such payment.' };
      if (!refunds.has(id)) add(payment.code, amountMinor);
      refunds.set(id, { paymentId, amountMinor });
      return { status: 'succeeded', reference: id };
    },
    findRefund: async ({ id }) => (refunds.has(id) ? { status: 'succeeded', reference: id } : { status: 'absent' }),
    aftermath: async (paymentId) => ({
      status: 'found',
      attemptId: paymentId,
      refunds: [...refunds]
        .filter(([, refund]) => refund.paymentId === paymentId)
        .map(([id, { amountMinor }]) => ({ id, reference: id, amountMinor, status: 'succeeded' })),
      disputes: [],
    }),
    readWebhook: () => undefined,
  };
}
