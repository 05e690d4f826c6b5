import type { PaymentSettings } from '../payments/providers.ts';
import type { ShopDocument } from '../shops/document.ts';
import { SIMULATED_RECEIVER } from '../shops/feed-settings.ts';
import { type SupplierSettings, standAlone } from '../suppliers/suppliers.ts';
import { startBackendSimulator } from './backend/simulator.ts';
import type { Dialect } from './dialect.ts';
import { startDuffelSimulator } from './duffel/simulator.ts';
import { startFeedSimulator } from './feeds/simulator.ts';
import { startGatewaySimulator } from './gateway-simulator.ts';
import { juspay } from './juspay/dialect.ts';
import { payu } from './payu/dialect.ts';
import { startPssSimulator } from './pss/simulator.ts';
import { razorpay } from './razorpay/dialect.ts';
import { startStripeSimulator } from './stripe/simulator.ts';

interface Simulators {
  /** Points each of a shop's providers at its simulator, unless the shop names its own with `api_base`. */
  simulate(shopId: string, document: ShopDocument): ShopDocument;
  close(): Promise<void>;
}

type Name = keyof PaymentSettings;
type SettingsOf<N extends Name> = NonNullable<PaymentSettings[N]>;

interface BuiltIn<Settings> {
  url: string;
  /** Has the simulator honour these credentials, and send their webhooks there. */
  enrol(settings: Settings, webhookUrl: string, currency?: string): void;
  close(): Promise<void>;
}

async function startStripe(): Promise<BuiltIn<SettingsOf<'stripe'>>> {
  const { url, close, sendWebhooks } = await startStripeSimulator();
  return {
    url,
    close,
    enrol({ secret_key: secretKey, webhook_secret: secret }, webhookUrl) {
      if (secret) sendWebhooks(secretKey, { url: webhookUrl, secret });
    },
  };
}

async function startGateway<Settings>(dialect: Dialect<Settings>): Promise<BuiltIn<Settings>> {
  const { url, close, account } = await startGatewaySimulator(dialect);
  return { url, close, enrol: account };
}

const defaultPayments = (shopId: string): PaymentSettings => ({
  stripe: {
    secret_key: `sk_test_${shopId.replaceAll('.', '_')}`,
    webhook_secret: `whsec_${shopId}`,
    timeout_ms: 10_000,
  },
});

export async function startSimulators(serverUrl: () => string, nowMs: () => number): Promise<Simulators> {
  const simulators: { [N in Name]: BuiltIn<SettingsOf<N>> } = {
    stripe: await startStripe(),
    razorpay: await startGateway(razorpay),
    payu: await startGateway(payu),
    juspay: await startGateway(juspay),
  };

  const supplierSimulators: Record<string, BuiltIn<never>> = {
    backend: await startBackendSimulator(nowMs),
    duffel: await startDuffelSimulator(nowMs),
    pss: await startPssSimulator(nowMs),
  };

  const feedHost = await startFeedSimulator();

  function simulated<N extends Name>(shopId: string, name: N, settings: SettingsOf<N>): SettingsOf<N> {
    if (settings.api_base) return settings;
    simulators[name].enrol(settings, `${serverUrl()}/webhooks/${name}/${shopId}`);
    return { ...settings, api_base: simulators[name].url };
  }

  function supplied(shopId: string, id: string, settings: SupplierSettings[string], currency: string) {
    const simulator = supplierSimulators[settings.type];
    if (!simulator || settings.api_base) return settings;
    simulator.enrol(settings as never, `${serverUrl()}/webhooks/suppliers/${id}/${shopId}`, currency);
    return { ...settings, api_base: simulator.url };
  }

  return {
    simulate(shopId, document) {
      const asWritten = Object.keys(document.payments).length > 0 || standAlone(document.suppliers);
      const named = asWritten ? document.payments : defaultPayments(shopId);
      const payments = Object.entries(named).map(([name, settings]) => [
        name,
        simulated(shopId, name as Name, settings),
      ]);
      const acp = document.feeds.acp.map((to) => (to.url === SIMULATED_RECEIVER ? { ...to, url: feedHost.url } : to));
      return {
        three_d_secure: { acquirer_bin: '000000', acquirer_country: document.country, acquirer_merchant_id: 'sandbox' },
        ...document,
        payments: Object.fromEntries(payments),
        suppliers: Object.fromEntries(
          Object.entries(document.suppliers).map(([id, settings]) => [
            id,
            supplied(shopId, id, settings, document.currency),
          ]),
        ),
        feeds: { ...document.feeds, acp },
      };
    },
    async close() {
      await Promise.all(
        [...Object.values(simulators), ...Object.values(supplierSimulators), feedHost].map(({ close }) => close()),
      );
    },
  };
}
