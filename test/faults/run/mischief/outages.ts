import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR_MS } from '../../../../src/platform/time.ts';
import { forgetAttempt, loseAcknowledgement, meetAtLock } from './commits.ts';

// What befalls Postgres, Redis and the clock. Each answers false if it found nothing to befall.

const restartPostgres = (mode) => async (world) => {
  await world.postgres.stop(mode);
  await sleep(300);
  await world.postgres.start();
};

/** Both servers die, and stay away until every idempotency key has lapsed, ours and Stripe's. */
async function loseADay(world) {
  await world.kill(world.servers);
  await world.postgres.query('UPDATE installation SET clock_offset_ms = clock_offset_ms + $1', [25 * HOUR_MS]);
  world.aheadMs += 25 * HOUR_MS;
  world.keysSinceMs = world.nowMs();
  world.simulators.stripe.forgetKeys();
}

export const ONCE = { 'both servers away for 25 hours': loseADay };

export const OUTAGES = {
  'Postgres restarted': restartPostgres('fast'),
  'Postgres crashed': restartPostgres('immediate'),
  "a commit's acknowledgement lost": loseAcknowledgement,
  'a session made to forget its attempt': forgetAttempt,
  'claims of the last units held at one lock': meetAtLock,
  'Redis flushed': (world) => world.redis.start().then(world.redis.flush),
  'Redis stopped': (world) => world.redis.stop(),
  'the clock moved past every lease': (world) => world.advance(70),
  'the clock moved past every session': (world) => world.advance(16 * 60),
};

export const befall = (name) => async (world, dice, letCrowdIn) => {
  await letCrowdIn();
  if ((await { ...ONCE, ...OUTAGES }[name](world, dice)) !== false) world.tally.count('outages', name);
};
