import { PROVIDERS } from '../world/providers.ts';
import { SCARCE } from '../world/shops.ts';
import { buy, NEWEST_ACP, open, race } from './goods.ts';
import { payByLink } from './pages.ts';
import { WalksAway } from './shopper.ts';

// What the shop's staff do to an order, through the admin API.

export async function refund(shopper, { id, orderId }, amount) {
  const notes = shopper.notesOn(id);
  notes.askedBackMinor += amount;
  const { code, body } = await shopper.admin('POST', `/orders/${orderId}/refunds`, { amount });
  if (code) throw new WalksAway();
  return notes.refunds.push(body);
}

async function cancelOrder(shopper, { id, orderId, total }) {
  const notes = shopper.notesOn(id);
  notes.askedBackMinor += total;
  if ((await shopper.admin('POST', `/orders/${orderId}/cancel`, {})).code) throw new WalksAway();
  notes.orderCanceled = true;
  return true;
}

const share = ({ total }, percent) => Math.floor((total * percent) / 100);

export const STAFF_ERRANDS = {
  'refund part of an order': {
    shop: 'goods',
    weight: 15,
    async run(shopper) {
      const bought = await buy(shopper);
      await refund(shopper, bought, share(bought, 10 + shopper.dice.below(30)));
    },
  },
  'race refunds for more than was paid': {
    shop: 'goods',
    weight: 8,
    async run(shopper) {
      const bought = await buy(shopper);
      await race(shopper, 3, (twin) => refund(twin, bought, share(bought, 40)));
    },
  },
  'refund a link payment': {
    shop: 'goods',
    weight: 10,
    doors: [NEWEST_ACP],
    async run(shopper) {
      const bought = await payByLink(shopper, await open(shopper), shopper.dice.pick(PROVIDERS));
      await refund(shopper, bought, share(bought, 30));
    },
  },
  'cancel an order twice at once, and restock': {
    shop: 'goods',
    weight: 8,
    async run(shopper) {
      const bought = await buy(shopper, { items: { [`rare${shopper.dice.below(SCARCE)}`]: 1 } });
      await race(shopper, 2, (twin) => cancelOrder(twin, bought));
    },
  },
  "cancel an order at a merchant's backend": {
    shop: 'backend',
    weight: 4,
    run: async (shopper) => cancelOrder(shopper, await buy(shopper)),
  },
};
