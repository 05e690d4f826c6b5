import { setTimeout as sleep } from 'node:timers/promises';
import { postForm } from '../../../support/buyer.ts';
import { TOOL_DOORS } from '../shoppers/doors.ts';
import { buy, challenged, NEWEST_ACP, open, passChallenge, pay, payDeadLink, tryToPay } from '../shoppers/goods.ts';
import { comeBack, openLink, payByLink } from '../shoppers/pages.ts';
import { patiently, Shopper } from '../shoppers/shopper.ts';
import { refund } from '../shoppers/staff.ts';
import { addBag, book, cancelBooking, findFlight } from '../shoppers/travel.ts';
import { PROVIDERS } from '../world/providers.ts';
import { openShop, SUPPLIED } from '../world/shops.ts';
import { loseCommit } from './commits.ts';

// A kill is aimed from outside. One shopper has a new shop to themselves and talks to one server. A simulator, or the
// relay to Postgres, holds the call that marks the step, and the server is killed while it waits.

/** The request has left us, and will never be carried out. */
const ON_ITS_WAY = { status: 503, paused: true };

const PATIENCE_MS = 15_000;
const TRIES = 3;

const purchase = (shopper) =>
  ['goods', 'backend'].includes(shopper.shop.kind) ? buy(shopper) : book(shopper, findFlight);

const atStripe =
  (call, effect, errand = purchase) =>
  (shopper, killAt) => {
    killAt(shopper.shop.accounts.stripe.fault(call, effect));
    return errand(shopper);
  };

const atSupplier =
  (call, effect, errand = purchase) =>
  (shopper, killAt) => {
    killAt(shopper.shop.supplier.fault(call, effect));
    return errand(shopper);
  };

const atProvider = (call, effect, errand) => (shopper, killAt) => {
  const provider = shopper.dice.pick(PROVIDERS);
  return errand(shopper, provider, () => killAt(shopper.shop.accounts[provider].fault(call, effect)));
};

const atCommit = (status) => async (shopper, killAt) => {
  const checkout = await open(shopper);
  killAt(loseCommit(shopper.server, status, checkout.id));
  await pay(shopper, checkout);
};

const refunding = (effect) =>
  atProvider('refund', effect, async (shopper, provider, aim) => {
    const bought = provider === 'stripe' ? await buy(shopper) : await payByLink(shopper, await open(shopper), provider);
    aim();
    await refund(shopper, bought, 500);
  });

/** A step that either server may take, in the background, is met by killing `both`. */
export const STEPS = {
  'claim committed, and not yet acknowledged': { play: atCommit('in_progress') },
  'claimed, with the charge on its way': { play: atStripe('charge', ON_ITS_WAY) },
  'charge arrived, and not yet made': { play: atStripe('charge', 'pause_before') },
  'charged, and not yet finalised': { play: atStripe('charge', 'pause_after') },
  'finalised, and not yet answered': { play: atCommit('completed') },
  'declined, and not yet undone': {
    play: atStripe('charge', 'pause_after', async (shopper) =>
      tryToPay(shopper, await open(shopper, { items: { rare0: 1 } }), 'spt_declined'),
    ),
  },
  '3-D Secure result passed on': {
    play: atStripe('authenticate', 'pause_after', async (shopper) => passChallenge(shopper, await challenged(shopper))),
  },
  'link made, and not yet shown': {
    play: atProvider('createLink', 'pause_after', async (shopper, provider, aim) => {
      aim();
      await payByLink(shopper, await open(shopper), provider);
    }),
  },
  'link canceled to make way for a token': {
    play: atProvider('cancel', 'pause_after', async (shopper, provider, aim) => {
      const checkout = await open(shopper);
      await openLink(shopper, checkout, provider);
      aim();
      await pay(shopper, checkout);
    }),
  },
  'link paid, and being read': {
    both: true,
    play: atProvider('read', 'pause_after', async (shopper, provider, aim) => {
      const checkout = await open(shopper);
      await postForm(await openLink(shopper, checkout, provider), { action: 'pay' });
      aim();
      await comeBack(shopper, checkout);
    }),
  },
  'authorised, and not yet booked': { shops: SUPPLIED, play: atStripe('charge', 'pause_after') },
  'booking arrived, and not yet made': { shops: SUPPLIED, play: atSupplier('book', 'pause_before') },
  'booked, and not yet recorded': { shops: SUPPLIED, play: atSupplier('book', 'pause_after') },
  'booking recorded, with the capture on its way': { shops: SUPPLIED, play: atStripe('capture', ON_ITS_WAY) },
  'captured, and not yet finalised': { shops: SUPPLIED, play: atStripe('capture', 'pause_after') },
  'change paid for, and not yet made': {
    shops: ['airline'],
    async play(shopper, killAt) {
      const booked = await purchase(shopper);
      await atStripe('charge', 'pause_after', () => addBag(shopper, booked))(shopper, killAt);
    },
  },
  'canceled at the supplier, and not yet refunded': {
    shops: ['duffel'],
    play: atSupplier('cancel', 'pause_after', async (shopper) => cancelBooking(shopper, await purchase(shopper))),
  },
  'refund written, and on its way': { play: refunding(ON_ITS_WAY) },
  'refund made, and not yet recorded': { play: refunding('pause_after') },
  'late money refunded, and not yet recorded': {
    both: true,
    async play(shopper, killAt) {
      for (const account of Object.values(shopper.shop.accounts)) killAt(account.fault('refund', 'pause_after'));
      await payDeadLink(shopper);
      // Its webhook may be lost, and the next look is an hour away.
      await shopper.world.advance(3600);
    },
  },
};

/** Answers whether the step was reached. */
async function ambush(world, dice, { shops = ['goods'], both, play }, letCrowdIn) {
  const shop = await openShop(world, dice.pick(shops));
  const door = ['goods', 'backend'].includes(shop.kind) ? NEWEST_ACP : dice.pick(TOOL_DOORS);
  const shopper = Object.assign(new Shopper(world, dice, shop, door), { server: world.victim });
  await letCrowdIn();
  const traps = [];
  const sprung = new Promise((resolve) => {
    const killAt = (trap) => traps.push(trap) && trap.arrived.then(() => resolve(true));
    world.meanwhile(patiently(play(shopper, killAt)));
  });
  const reached = await Promise.race([sprung, sleep(PATIENCE_MS, false, { ref: false })]);
  if (reached) await world.kill(both ? world.servers : [shopper.server]);
  for (const trap of traps) trap.release();
  return reached;
}

export const killAt = (step) => async (world, dice, letCrowdIn) => {
  for (let tries = 0; tries < TRIES; tries++) {
    if (await ambush(world, dice.for(tries), STEPS[step], letCrowdIn)) return world.tally.count('kills', step);
  }
};
