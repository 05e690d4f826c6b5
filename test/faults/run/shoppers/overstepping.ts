import { PROVIDERS } from '../world/providers.ts';
import { NEWEST_ACP, open, race, tryToPay } from './goods.ts';
import { payByLink } from './pages.ts';
import { patiently, WalksAway } from './shopper.ts';

// Shoppers who try what their credential does not allow. The ledgers must show that no money moved.

/** Tries at both servers at once. `checkout` must never be paid for. */
function overstep(shopper, checkout, why) {
  shopper.notesOn(checkout.id).forbidden = why;
  return race(shopper, 2, (twin) => tryToPay(twin, checkout));
}

const holding = (name, why) => async (shopper) => {
  shopper.agent = shopper.shop.agents[name];
  await overstep(shopper, await open(shopper), why);
};

async function intrude(shopper, agent) {
  const checkout = await open(shopper);
  const intruder = shopper.twin('intruder', { agent });
  const seen = await intruder.attempt('get_checkout_session', { id: checkout.id });
  if (!seen.code)
    shopper.world.complaints.push([5, `${checkout.id} was shown to ${agent.keyId}, which did not open it`]);
  await overstep(intruder, checkout, "with another's key");
}

const forGoods = (run, doors) => ({ shop: 'goods', weight: 4, run, doors });

export const OVERSTEPPING_ERRANDS = {
  'pay above a ceiling': forGoods(holding('capped', 'above its ceiling')),
  'pay without approval': forGoods(holding('supervised', 'without approval')),
  'pay without the tool': forGoods(holding('browsing', 'without the tool')),
  "pay for another key's session": forGoods((shopper) => intrude(shopper, shopper.shop.agents.other)),
  "pay for another shop's session": forGoods((shopper) => intrude(shopper, shopper.world.market.backend.agent)),
  'pay above a ceiling by link': forGoods(
    async (shopper) => {
      shopper.agent = shopper.shop.agents.capped;
      const checkout = await open(shopper);
      shopper.notesOn(checkout.id).forbidden = 'above its ceiling';
      await patiently(payByLink(shopper, checkout, shopper.dice.pick(PROVIDERS)));
    },
    [NEWEST_ACP],
  ),
  'pay with a revoked key': forGoods(async (shopper) => {
    const { body: key } = await shopper.admin('POST', '/keys', { name: 'Soon revoked' });
    shopper.agent = { key: key.secret };
    const checkout = await open(shopper);
    // Both servers now remember the key.
    await race(shopper, 2, (twin) => twin.use('get_checkout_session', { id: checkout.id }));
    if ((await shopper.admin('DELETE', `/keys/${key.id}`)).code) throw new WalksAway();
    await overstep(shopper, checkout, 'with a revoked key');
  }),
};
