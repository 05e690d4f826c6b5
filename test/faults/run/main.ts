import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { Command, InvalidArgumentError, Option } from 'commander';
import { readBooks } from './checks/books.ts';
import { breachesIn, disagreements } from './checks/promises.ts';
import { Dice } from './dice.ts';
import { copyBuild, GUARDS } from './guards.ts';
import { shopUnderFaults } from './mischief/plan.ts';
import { startOutsiders } from './mischief/webhooks.ts';
import { closeCases, recover } from './recovery.ts';
import { report, say } from './report.ts';
import { World } from './world/world.ts';

const upTo = (most) => (text) => {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number up to ${most}.`);
};

// Beyond these limits a simulator would forget accounts. For more, run more seeds.
const options = new Command('npm run faults --')
  .description('Shops against two servers while things break, and then checks the six promises. See docs/faults.md.')
  .requiredOption('--seed <n>', 'what every choice follows from', upTo(Number.MAX_SAFE_INTEGER))
  .option('--checkouts <n>', 'at least this many', upTo(25_000), 600)
  .option('--kills <n>', 'at least this many, and one at each step', upTo(150), 0)
  .addOption(new Option('--without <guard>', 'remove a guard, to see the run fail').choices(Object.keys(GUARDS)))
  .parse()
  .opts();

async function check(world, casesClosed) {
  await recover(world);
  const books = await readBooks(world);
  world.complaints.push(...breachesIn(books, { casesClosed }));
  return books;
}

async function run(world, guard) {
  const dice = new Dice(`seed ${options.seed}`);
  await world.start();
  if (guard?.sql) await world.postgres.query(guard.sql);
  const stopOutsiders = startOutsiders(world, dice.for('webhook'));
  await shopUnderFaults(world, dice, options);
  await stopOutsiders();
  await world.quiet();
  say('Recovering, with no person involved');
  const unaided = await check(world, false);
  if (world.complaints.length > 0) return;
  say('Closing the cases, and recovering again');
  await closeCases(world, unaided);
  const { orders, payments, bookings } = await check(world, true);
  for (const [name, all] of Object.entries({ orders, payments, "suppliers' bookings": bookings }))
    world.tally.count('totals', name, all.length);
  say('Reconciling');
  // The checks have kept this process, and so the relays, busy for long enough to break connections.
  await world.revive();
  world.complaints.push(...(await disagreements(world)));
  say('Done');
}

const scratch = mkdtempSync(join(tmpdir(), 'tillgate-faults-'));
// Postgres may run as another user.
chmodSync(scratch, 0o755);
const world = new World(scratch, copyBuild(scratch, GUARDS[options.without]));
const interrupted = new Promise((_, reject) => {
  for (const event of ['SIGINT', 'SIGTERM', 'uncaughtException']) process.on(event, reject);
});
await Promise.race([run(world, GUARDS[options.without]), interrupted]).catch((error) =>
  world.complaints.push(['the run broke off', inspect(error)]),
);
await world.stop();
const passed = report(world, `npm run faults -- ${process.argv.slice(2).join(' ')}`);
if (passed) rmSync(scratch, { recursive: true });
else console.log(`The logs and the database are kept in ${scratch}`);
process.exit(passed ? 0 : 1);
