import { setTimeout as sleep } from 'node:timers/promises';

// What befalls calls to the providers and the suppliers.

/** How long the market's shops wait for a reply. */
export const TIMEOUT_MS = 2500;

/** How long a fault waits for a call to befall. */
const ARMED_MS = 1500;

const FAULTS = {
  'request lost': { effect: 'drop_request' },
  'reply lost': { effect: 'drop_reply' },
  'request delayed': { effect: 'pause_before', holdMs: 300 },
  'reply delayed': { effect: 'pause_after', holdMs: 300 },
  'request delayed past the timeout': { effect: 'pause_before', holdMs: TIMEOUT_MS + 500 },
  'reply delayed past the timeout': { effect: 'pause_after', holdMs: TIMEOUT_MS + 500 },
  'done, but answered 500': { effect: 'fail_after' },
  'not done, and answered 500': { effect: { status: 500 } },
  'answered 503': { effect: { status: 503 } },
  'answered 429': { effect: { status: 429 } },
  'left undecided': { effect: 'leave_pending', writesOnly: true },
};

const GROUPS = ["providers' faults", "suppliers' faults"];

export function requireTrouble({ tally }) {
  for (const group of GROUPS) tally.require(group, Object.keys(FAULTS));
}

export const missingTrouble = ({ tally }) => GROUPS.some((group) => tally.missing(group).length > 0);

async function befall(world, dice, group, party, usualCall, insisting) {
  const missing = world.tally.missing(group);
  const name = dice.pick(insisting && missing.length > 0 ? missing : Object.keys(FAULTS));
  const { effect, holdMs = 0, writesOnly } = FAULTS[name];
  const call = writesOnly || dice.percent(40) ? usualCall : dice.pick(party.calls);
  // An adapter may send again by itself, so some faults strike twice.
  const injection = party.fault(call, effect, 1 + dice.below(2));
  const arrived = await Promise.race([injection.arrived.then(() => true), sleep(ARMED_MS)]);
  if (arrived) world.tally.count(group, name);
  await sleep(arrived ? holdMs || 100 : 0);
  injection.release();
}

/** Perhaps lays a fault in wait as an errand begins. It befalls whichever of the shop's calls comes first. */
export function trouble(world, dice, { accounts, supplier }, insisting) {
  const lay = (...aim) => world.meanwhile(befall(world, dice, ...aim, insisting));
  if (supplier && (insisting || dice.percent(35))) lay(GROUPS[1], supplier, 'book');
  if (insisting || dice.percent(supplier ? 25 : 2))
    lay(GROUPS[0], accounts.stripe, dice.pick(['charge', 'charge', 'refund']));
  if (dice.percent(1)) lay(GROUPS[0], dice.pick(Object.values(accounts)), dice.pick(['createLink', 'refund']));
}
