// Create, update and complete, in the shapes that shops meet. docs/speed.md has the method.
import { Argument, Command } from 'commander';
import { Servers } from './servers.ts';
import { flashSale, oneClient, randomRouting, slowProvider } from './shapes/crowds.ts';
import { headline } from './shapes/headline.ts';
import { printing } from './shapes/printing.ts';
import type { Rig } from './shapes/rig.ts';
import { fullDatabase, longCarts, manyShops } from './shapes/sizes.ts';
import { soak } from './shapes/soak.ts';

const SHAPES: Record<string, (rig: Rig) => Promise<object[]>> = {
  headline,
  'one-client': oneClient,
  'slow-provider': slowProvider,
  'flash-sale': flashSale,
  'random-routing': randomRouting,
  'long-carts': longCarts,
  'many-shops': manyShops,
  'full-database': fullDatabase,
  printing,
  soak,
};

const command = new Command('npm run bench --')
  .addArgument(new Argument('[shapes...]', 'the default is all, which takes half an hour').choices(Object.keys(SHAPES)))
  .requiredOption('--postgres <url>', 'a server on which scratch databases may be made', process.env.TEST_DATABASE_URL)
  .option('--redis <url>', 'share rate limits and jobs through this Redis')
  .option('--rounds <count>', 'interleaved rounds', Number, 5)
  .option('--seconds <count>', 'of each round, for each server', Number, 3)
  .option('--clients <count>', 'concurrent clients', Number, 32)
  .option('--lines <count>', 'lines in each cart', Number, 2)
  .option('--workers <count>', 'also measure the headline with so many workers', Number, 2)
  .option('--soak-minutes <count>', 'how long the soak lasts', Number, 15)
  .option('--api-version <version>', 'for Tillgate and the peer', '2025-09-29')
  .option(
    '--peer <url>',
    'also measure this ACP server. It must sell sku_0 to sku_999, with a shipping option "express"',
  )
  .option('--peer-key <key>', "the peer's bearer key", '')
  .option('--profile', "write Tillgate's CPU profile to the working folder")
  .parse();
const { postgres, redis, clients, seconds, lines, peer, peerKey, profile, rounds, workers, soakMinutes, apiVersion } =
  command.opts();

for (const [name, shape] of Object.entries(SHAPES)) {
  if (command.args.length > 0 && !command.args.includes(name)) continue;
  const servers = await Servers.on(postgres);
  try {
    const rows = await shape({
      servers,
      load: { clients, seconds, lines },
      nodeFlags: profile ? ['--cpu-prof'] : [],
      peer: peer && { url: peer, key: peerKey },
      redisUrl: redis,
      rounds,
      workers,
      soakMinutes,
      apiVersion,
    });
    console.log(name);
    console.table(rows);
  } finally {
    await servers.stop();
  }
}
