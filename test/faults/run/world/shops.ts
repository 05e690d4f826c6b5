import { openAirline } from '../../../support/airline.ts';
import { GOA, GST_SHOP, openHotels, ROOM } from '../../../support/hotels.ts';
import { TestShop } from '../../../support/shop.ts';
import { GATEWAYS, gatewayAccount, stripeAccount } from './providers.ts';
import { backendSupplier, duffelSupplier, pssSupplier } from './suppliers.ts';

// Every shop sells in rupees, which all four providers take, and has accounts of its own at the simulators.

/** There are this many scarce products and limited coupons, so that there is always a last one to race for. */
export const SCARCE = 12;
export const STOCK = 2;
export const COUPON_USES = 2;
export const ROOMS = ROOM.stock;
export const CABIN_PLACES = { economy: 12, business: 2 };
/** Enough for two mugs, and not for three. */
export const BUDGET = 4000;
/** Less than a mug. */
const CEILING = 1000;

const scarce = (make) => Array.from({ length: SCARCE }, (_, index) => make(index));

const GOODS = {
  products: ['id,title,price,stock,digital', 'mug,Mug,10.00,,', 'ebook,E-book,8.00,,yes', 'vase,Vase,30.00,,']
    .concat(scarce((index) => `rare${index},Rarity ${index},25.00,${STOCK},`))
    .join('\n'),
  discounts: scarce((index) => ({ code: `FEW${index}`, percent: '25', max_uses: COUPON_USES })),
};

const KEYS = {
  budgeted: { policy: { per_agent_session_max: BUDGET } },
  capped: { policy: { per_order_max: CEILING } },
  supervised: { policy: { approval_above: CEILING } },
  browsing: { tools: ['create_checkout_session', 'get_checkout_session'] },
  other: {},
};

const KINDS = {
  goods: { open: (host) => host.openShop(GOODS) },
  airline: { open: (host) => openAirline(host) },
  hotels: { open: (host) => openHotels(host, [{ ...GOA, rooms: [{ ...ROOM, rate: 4000_00 }] }], GST_SHOP) },
  backend: { supplier: backendSupplier },
  duffel: { supplier: duffelSupplier },
  pss: { supplier: pssSupplier, open: (host) => host.openShop({ country: 'IN', tax: {}, shipping: [] }) },
};

export const SUPPLIED = ['backend', 'duffel', 'pss'];

/** `timeoutMs` is how long the shop waits for a provider's or a supplier's reply. */
export async function openShop(world, kind, timeoutMs = 10_000) {
  const { simulators } = world;
  const { open = (host) => host.openShop({}), supplier: newSupplier } = KINDS[kind];
  const timed = (settings) => ({ ...settings, timeout_ms: timeoutMs });
  const gateways = GATEWAYS.map((name) => [name, simulators[name].newAccount()]);
  const supplier = newSupplier?.(simulators);
  const shop = await open({
    openShop: (fields) =>
      TestShop.open(world.bystander(), simulators.stripe, {
        ...fields,
        currency: 'inr',
        key: { max_holds: 100_000 },
        payments: Object.fromEntries(gateways.map(([name, { settings }]) => [name, timed(settings)])),
        suppliers: supplier && { [kind]: timed(supplier.settings) },
      }),
  });
  const { payments } = shop.document;
  await shop.change({ payments: { ...payments, stripe: timed(payments.stripe) } });
  const accounts = gateways.map(([name, account]) => [name, gatewayAccount(shop, name, account)]);
  Object.assign(shop, { kind, supplier, accounts: { stripe: stripeAccount(shop), ...Object.fromEntries(accounts) } });
  shop.parties = Object.values(shop.accounts).concat(supplier ?? []);
  world.shops.push(shop);
  return shop;
}

/** One shop of each kind, by kind. A run keeps moving to a new market, so no simulator ever has to forget a record. */
export async function openMarket(world, timeoutMs) {
  const shops = await Promise.all(Object.keys(KINDS).map((kind) => openShop(world, kind, timeoutMs)));
  const market = Object.fromEntries(shops.map((shop) => [shop.kind, shop]));
  market.goods.agents = {};
  for (const [name, settings] of Object.entries(KEYS))
    market.goods.agents[name] = await market.goods.newAgent(settings);
  return market;
}
