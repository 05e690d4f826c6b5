import { setTimeout as sleep } from 'node:timers/promises';
import { NEWEST } from '../../../support/acp-spec.ts';
import { ADDRESS, PASSED_3DS } from '../../../support/agent.ts';
import { times } from '../../../support/ledger.ts';
import { PROVIDERS } from '../world/providers.ts';
import { SCARCE } from '../world/shops.ts';
import { ACP_DOORS } from './doors.ts';
import { answerChallenge, awaitOrder, comeBack, openLink, payByLink } from './pages.ts';
import { patiently, WalksAway } from './shopper.ts';

export const NEWEST_ACP = ACP_DOORS.find(({ version }) => version === NEWEST);

export function open(shopper, fields) {
  const items = shopper.shop.kind === 'backend' ? { tea: 1 } : { mug: 1 };
  return shopper.use('create_checkout_session', {
    payload: shopper.speaker.wire({ items, address: ADDRESS, ...fields }),
  });
}

const update = (shopper, { id }, fields = {}) =>
  shopper.use('update_checkout_session', { id, payload: shopper.speaker.wire(fields) });

export function tryToPay(shopper, checkout, token = 'spt_ok', more = {}) {
  shopper.agreeTo(checkout);
  const payload = { payment_data: shopper.speaker.paymentData(token), ...more };
  return shopper.attempt('complete_checkout_session', { id: checkout.id, payload });
}

/** Answers the completed checkout. */
export async function pay(shopper, ...how) {
  const { checkout } = await tryToPay(shopper, ...how);
  if (checkout?.status !== 'completed') throw new WalksAway();
  return checkout;
}

export const buy = async (shopper, fields) => pay(shopper, await open(shopper, fields));

/** Several at once, spread over both servers. At least one must get to the end. */
export async function race(shopper, count, run) {
  const { servers } = shopper.world;
  const ends = await times(count, (index) =>
    patiently(run(shopper.twin(index, { server: servers[index % 2] }), index)),
  );
  if (!ends.some(Boolean)) throw new WalksAway();
}

/** Four open checkouts for something that fewer can have, and then all pay at once. */
async function stampede(shopper, fields) {
  const checkouts = await times(4, (index) => patiently(open(shopper.twin(`opens ${index}`), fields)));
  await race(shopper, 4, async (twin, index) => checkouts[index] && pay(twin, checkouts[index]));
}

async function vault(shopper, { id, total }) {
  const body = {
    payment_method: { type: 'card', number: '4242424242424242', exp_month: '11', exp_year: '2060', cvc: '739' },
    allowance: {
      reason: 'one_time',
      max_amount: total,
      currency: 'inr',
      merchant_id: shopper.shop.id,
      checkout_session_id: id,
      expires_at: new Date(shopper.world.nowMs() + 600_000).toISOString(),
    },
  };
  const { body: token } = await shopper.persist(async (server, key) => {
    const answer = await shopper.agent
      .through(server)
      .call('POST', '/agentic_commerce/delegate_payment', body, { key });
    return { ...answer, code: answer.body.code };
  });
  if (!token.id) throw new WalksAway();
  return token.id;
}

export async function challenged(shopper) {
  const { checkout } = await tryToPay(shopper, await open(shopper), 'spt_3ds');
  if (checkout?.status !== 'authentication_required') throw new WalksAway();
  return checkout;
}

export const passChallenge = (shopper, checkout) =>
  pay(shopper, checkout, 'spt_3ds', { authentication_result: PASSED_3DS });

async function linked(shopper) {
  const provider = shopper.dice.pick(PROVIDERS);
  const checkout = await open(shopper);
  const url = await openLink(shopper, checkout, provider);
  return { checkout, payLink: (how = {}) => shopper.shop.accounts[provider].pay(url, how) };
}

export async function payDeadLink(shopper) {
  const { checkout, payLink } = await linked(shopper);
  await shopper.use('cancel_checkout_session', { id: checkout.id });
  payLink({ evenIfDead: true });
}

const forGoods = (weight, run, doors) => ({ shop: 'goods', weight, run, doors });

/** Only the newest version names its quote and runs 3-D Secure. */
const atNewest = (weight, run) => forGoods(weight, run, [NEWEST_ACP]);

export const GOODS_ERRANDS = {
  // The cheapest errand makes up the numbers, and gives every kill and outage something to cut short.
  'buy goods at one server': forGoods(
    6000,
    (shopper) => buy(shopper.twin('loyal', { server: shopper.dice.pick(shopper.world.servers) })),
    ACP_DOORS,
  ),
  'buy goods at either server': forGoods(600, (shopper) =>
    buy(shopper, { items: { [shopper.dice.pick(['mug', 'ebook'])]: 1 + shopper.dice.below(9) } }),
  ),
  'update, then buy': forGoods(40, async (shopper) =>
    pay(shopper, await update(shopper, await open(shopper), { shipping: 'express' })),
  ),
  'be declined, then buy': forGoods(20, async (shopper) => {
    const checkout = await open(shopper);
    await tryToPay(shopper, checkout, 'spt_declined');
    await pay(shopper, checkout);
  }),
  'race completions under different keys': forGoods(100, async (shopper) => {
    const checkout = await open(shopper);
    await race(shopper, 3, (twin) => pay(twin, checkout));
  }),
  'race a completion with a cancel': forGoods(20, async (shopper) => {
    const checkout = await open(shopper);
    await race(shopper, 2, (twin, index) =>
      index ? pay(twin, checkout) : twin.use('cancel_checkout_session', { id: checkout.id }),
    );
  }),
  'buy while the price moves': forGoods(8, async (shopper) => {
    const checkout = await open(shopper, { items: { vase: 1 } });
    const price = 3000 + shopper.dice.below(2000);
    await race(shopper, 2, (twin, index) =>
      index ? tryToPay(twin, checkout) : twin.admin('PATCH', '/products/vase', { price }),
    );
    await pay(shopper, await update(shopper, checkout));
  }),
  'race for the last units': forGoods(12, (shopper) =>
    stampede(shopper, { items: { [`rare${shopper.dice.below(SCARCE)}`]: 1 } }),
  ),
  "race for a coupon's last uses": forGoods(8, (shopper) =>
    stampede(shopper, { coupons: [`FEW${shopper.dice.below(SCARCE)}`] }),
  ),
  'race for the last of a budget': forGoods(8, (shopper) =>
    stampede(shopper.twin('budgeted', { agent: shopper.shop.agents.budgeted, conversation: shopper.dice.name })),
  ),
  'pay with a vaulted card': forGoods(20, async (shopper) => {
    const checkout = await open(shopper);
    const token = await vault(shopper, checkout);
    await race(shopper, 2, (twin) => pay(twin, checkout, token));
  }),
  'pass 3-D Secure as an agent': atNewest(10, async (shopper) => passChallenge(shopper, await challenged(shopper))),
  'pass 3-D Secure on our page': atNewest(6, async (shopper) => {
    const checkout = await challenged(shopper);
    await answerChallenge(shopper, checkout, 'pass');
    await comeBack(shopper, checkout);
    await awaitOrder(shopper, checkout);
  }),
  'pay by link': atNewest(30, async (shopper) => payByLink(shopper, await open(shopper), shopper.dice.pick(PROVIDERS))),
  'race a link with a token': atNewest(10, async (shopper) => {
    const { checkout, payLink } = await linked(shopper);
    await race(shopper, 2, (twin, index) =>
      index ? pay(twin, checkout) : sleep(twin.dice.below(60), { evenIfDead: true }).then(payLink),
    );
  }),
  'pay a link that has ended': atNewest(5, payDeadLink),
  'pay a link twice': atNewest(4, async (shopper) => {
    const { payLink } = await linked(shopper);
    for (const evenIfDead of [false, true]) payLink({ evenIfDead });
  }),
  'pay a link too little': atNewest(4, async (shopper) => (await linked(shopper)).payLink({ amountMinor: 100 })),
  'pay a link through a slow bank': atNewest(4, async (shopper) => (await linked(shopper)).payLink({ pending: true })),
  'leave a link unpaid': atNewest(2, linked),
  "buy from a merchant's backend": { shop: 'backend', weight: 15, run: buy },
  "buy from a merchant's backend by link": {
    shop: 'backend',
    weight: 4,
    doors: [NEWEST_ACP],
    run: async (shopper) => payByLink(shopper, await open(shopper), shopper.dice.pick(PROVIDERS)),
  },
};
