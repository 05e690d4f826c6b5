import { setTimeout as sleep } from 'node:timers/promises';
import { connectClient } from '../../../support/postgres.ts';
import { NEWEST_ACP, open, race, tryToPay } from '../shoppers/goods.ts';
import { patiently, Shopper } from '../shoppers/shopper.ts';
import { openShop, STOCK } from '../world/shops.ts';

// What befalls one shopper's commits, in a shop of their own.

const PATIENCE_MS = 10_000;

/** Cuts the connection once Postgres has answered a commit that moves a session to this status. */
export function loseCommit({ relay }, status, sessionId) {
  relay.loseReplyTo = new RegExp(`"id":"${sessionId}"[^\\0]*"status":"${status}"`);
  return {
    arrived: new Promise((resolve) => {
      relay.onLoss = () => resolve(true);
    }),
    release: () => Object.assign(relay, { loseReplyTo: undefined, onLoss: undefined }),
  };
}

const arrival = ({ arrived }) => Promise.race([arrived.then(() => true), sleep(PATIENCE_MS, false, { ref: false })]);

const alone = async (world, dice) =>
  Object.assign(new Shopper(world, dice, await openShop(world, 'goods'), NEWEST_ACP), {
    server: world.victim,
  });

export async function loseAcknowledgement(world, dice) {
  const shopper = await alone(world, dice);
  const checkout = await open(shopper);
  const trap = loseCommit(shopper.server, dice.pick(['in_progress', 'completed']), checkout.id);
  world.meanwhile(patiently(tryToPay(shopper, checkout)));
  return arrival(trap).finally(trap.release);
}

const COPY_REVISION = `INSERT INTO journal (key, session_id, revision, shop_id, actor, operation, kind, state, created_at)
  SELECT key || ' copied', session_id, $3, shop_id, 'a stray write', 'copy', kind,
    jsonb_set(state::jsonb, '{revision}', to_jsonb($3::int))::text, created_at
  FROM journal WHERE session_id = $1 AND revision = $2 ON CONFLICT DO NOTHING`;

/**
 * A session forgets that it is being paid for, as after a bad repair by hand, and is completed again. Rivals otherwise
 * collide on the session's revision, so here alone does everything rest on the index of live attempts.
 */
export async function forgetAttempt(world, dice) {
  const shopper = await alone(world, dice);
  const checkout = await open(shopper);
  const charge = shopper.shop.accounts.stripe.fault('charge', 'pause_before');
  world.meanwhile(patiently(tryToPay(shopper, checkout)));
  const claimed = await arrival(charge);
  if (claimed) {
    await world.postgres.query(COPY_REVISION, [checkout.id, 0, 2]);
    await shopper.shop.agent.through(shopper.server).complete(checkout.id);
    await world.postgres.query(COPY_REVISION, [checkout.id, 1, 3]);
  }
  charge.release();
  return claimed;
}

const WAITING = 'SELECT FROM pg_locks WHERE NOT granted';

/** Each server's claim has seen the units on the shelf before either may take them. */
export async function meetAtLock(world, dice) {
  const shopper = await alone(world, dice);
  const items = { rare0: STOCK };
  const checkouts = [await open(shopper, { items }), await open(shopper, { items })];
  const client = await connectClient(world.postgres.url);
  await client.query('BEGIN');
  await client.query('SELECT FROM counters WHERE shop_id = $1 FOR UPDATE', [shopper.shop.id]);
  world.meanwhile(patiently(race(shopper, 2, (twin, index) => tryToPay(twin, checkouts[index]))));
  let met = false;
  for (const deadline = Date.now() + PATIENCE_MS; !met && Date.now() < deadline;) {
    await sleep(20);
    met = (await client.query(WAITING)).rowCount >= 2;
  }
  await client.end();
  return met;
}
