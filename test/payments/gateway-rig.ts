import { assert } from 'vitest';
import type { Dialect } from '../../src/sandbox/dialect.ts';
import { startGatewaySimulator } from '../../src/sandbox/gateway-simulator.ts';
import { isPayable, refundedMinor } from '../../src/sandbox/ledger.ts';
import type { Rig, RigAccount } from './contract.ts';

/** The rig of a provider whose simulator is a dialect over the shared ledger. Its accounts show that ledger too. */
export async function startGatewayRig<Settings>(
  name: string,
  dialect: Dialect<Settings>,
  newSettings: (apiBase: string) => Settings,
  paymentIdOf = (payment) => payment.id,
) {
  const simulator = await startGatewaySimulator(dialect);

  function newAccount() {
    const settings = newSettings(simulator.url);
    const { ledger, faults, messages } = simulator.account(settings);
    const taken = () => [...ledger.payments.values()].filter(({ status }) => status === 'succeeded');
    const linkAt = (url: string) => {
      const link = [...ledger.links.values()].find((each) => each.url === url);
      assert(link, `No link at ${url}`);
      return link;
    };
    const account: RigAccount = {
      settings,
      pay(url, { evenIfDead, ...money } = {}) {
        assert(evenIfDead || isPayable(linkAt(url)), 'The link is dead');
        ledger.pay(linkAt(url), 'succeeded', money);
      },
      isPayable: (url) => isPayable(linkAt(url)),
      payments: () =>
        taken().map((payment) => ({
          paymentId: paymentIdOf(payment),
          amountMinor: payment.amountMinor,
          refundedMinor: refundedMinor(payment),
        })),
      async deliverWebhooks(url) {
        const statuses = [];
        for (const message of [...messages]) statuses.push(await simulator.deliver(message, url));
        return statuses;
      },
      refundInDashboard(paymentId, amountMinor) {
        const payment = taken().find((each) => paymentIdOf(each) === paymentId);
        assert(payment, `No payment ${paymentId}`);
        ledger.refund(payment, { amountMinor, status: 'succeeded' });
      },
      settleRefunds(verdict) {
        for (const refund of taken().flatMap(({ refunds }) => refunds)) ledger.settleRefund(refund, verdict);
      },
      fault: (call, effect, times) => faults.inject({ path: call, times }, effect),
    };
    return { ...account, ledger, faults, messages, linkAt, taken, paymentIdOf };
  }

  return { name, currency: 'inr', newAccount, close: simulator.close } satisfies Rig;
}
