import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../report.ts';
import { Crowd } from '../shoppers/crowd.ts';
import { openMarket } from '../world/shops.ts';
import { killAt, STEPS } from './kills.ts';
import { befall, ONCE, OUTAGES } from './outages.ts';
import { requireTrouble, TIMEOUT_MS } from './replies.ts';

const CHECKOUTS_PER_MARKET = 1500;
const KILLS_PER_ROUND = 25;
/** A new process is dear until it is warm, so only enough go shopping around a kill to be caught by it. */
const CHECKOUTS_PER_KILL = 20;
/** Time for the crowd to be in the middle of things. */
const STIR_MS = 100;

/** Every step once, and then any that takes one kill, as often as it takes. */
function stepsFor(dice, kills) {
  const steps = Object.keys(STEPS);
  const single = steps.filter((step) => !STEPS[step].both);
  const planned = 2 * (steps.length + Object.keys(ONCE).length) - single.length;
  return steps.concat(Array.from({ length: Math.max(0, kills - planned) }, () => dice.pick(single)));
}

/** Rounds of kills, at each server in turn, and then every outage. Each piece has its share of the checkouts. */
function planOf(dice, { checkouts, kills }) {
  const killing = dice.shuffled([...stepsFor(dice, kills).map(killAt), ...Object.keys(ONCE).map(befall)]);
  const outages = Object.keys(OUTAGES).map(befall);
  const rounds = Math.ceil(killing.length / KILLS_PER_ROUND);
  const rest = checkouts - killing.length * CHECKOUTS_PER_KILL;
  const share = Math.max(CHECKOUTS_PER_KILL, Math.ceil(rest / rounds / outages.length));
  return Array.from({ length: rounds }, (_, round) =>
    [
      ...killing
        .filter((_, index) => index % rounds === round)
        .map((mischief) => ({ mischief, share: CHECKOUTS_PER_KILL })),
      ...dice.shuffled(outages).map((mischief) => ({ mischief, share })),
    ].map((piece) => ({ ...piece, victim: round % 2 })),
  ).flat();
}

/** One piece of mischief at a time, each with its share of the crowd. */
export async function shopUnderFaults(world, dice, size) {
  const { tally } = world;
  tally.require('kills', Object.keys(STEPS));
  tally.require('outages', Object.keys({ ...OUTAGES, ...ONCE }));
  requireTrouble(world);
  const crowd = new Crowd(world, dice.for('errand'));
  const plan = planOf(dice.for('plan'), size);
  let markets = 0;
  let goal = 0;
  let redisWasDown = false;

  for (const [index, { mischief, share, victim }] of plan.entries()) {
    if (tally.of('totals', 'checkouts') >= markets * CHECKOUTS_PER_MARKET) {
      world.market = await openMarket(world, TIMEOUT_MS);
      markets++;
      say(`${tally.of('totals', 'checkouts')} checkouts and ${tally.of('totals', 'kills')} kills so far`);
    }
    goal += share;
    world.victim = world.servers[victim];
    let shopping;
    await mischief(world, dice.for(`mischief ${index}`), () => {
      shopping ??= world.meanwhile(crowd.shopUntil(goal));
      return sleep(STIR_MS);
    });
    await world.revive();
    await shopping;
    // A Redis that has been stopped stays away for the next piece too.
    if (redisWasDown) await world.redis.start();
    redisWasDown = !world.redis.isUp();
  }
  await world.redis.start();
  await crowd.makeUp();
}
