import { setTimeout as sleep } from 'node:timers/promises';

/** When each fate delivers a webhook. Those that are late are overtaken by the ones that follow. */
const FATES = {
  prompt: { weight: 3, delaysMs: () => [0] },
  late: { weight: 2, delaysMs: (dice) => [500 + dice.below(2500)] },
  twice: { weight: 1, delaysMs: (dice) => [0, dice.pick([0, 1500])] },
  lost: { weight: 8, delaysMs: () => [] },
};

const DECK = Object.entries(FATES).flatMap(([name, { weight }]) => Array(weight).fill(name));

const ROUND_MS = 250;
const DECIDE_EVERY = 6;

/** Plays the outside parties: they send their webhooks, and in time decide what is pending. The result stops it. */
export function startOutsiders(world, dice) {
  const { tally } = world;
  tally.require('webhooks', [...Object.keys(FATES), 'out of order']);
  const newestDelivered = new Map();
  let sent = 0;
  let stopped = false;

  async function deliver(webhook, party, number, delayMs, preferred) {
    await sleep(delayMs);
    const server = world.liveServer(preferred);
    const status = server && (await webhook(server).catch(() => {}));
    if (status && status !== 200 && status !== 503)
      world.complaints.push(['no 500', `A webhook was answered ${status}`]);
    if (status !== 200) return false;
    if (number < newestDelivered.get(party)) tally.count('webhooks', 'out of order');
    else newestDelivered.set(party, number);
    return true;
  }

  async function post(webhook, party, number) {
    const own = dice.for(number);
    const fate = own.pick(DECK);
    const tries = FATES[fate]
      .delaysMs(own)
      .map((delayMs) => deliver(webhook, party, number, delayMs, own.pick(world.servers)));
    tally.count('webhooks', (await Promise.all(tries)).every(Boolean) ? fate : 'lost');
  }

  const rounds = (async () => {
    for (let round = 0; !stopped; round++) {
      await sleep(ROUND_MS);
      for (const shop of world.shops) {
        for (const party of shop.parties) {
          if (round % DECIDE_EVERY === 0) party.decide(() => (dice.percent(75) ? 'succeeded' : 'failed'));
          for (const webhook of party.takeWebhooks(shop)) world.meanwhile(post(webhook, party, sent++));
        }
      }
    }
  })();
  return () => {
    stopped = true;
    return rounds;
  };
}
