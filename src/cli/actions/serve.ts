import cluster from 'node:cluster';
import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import type { Prepare } from '../../assembly.ts';
import { demoToken } from '../../authority/operators/invitations.ts';
import { checkoutUrl, consoleUrl } from '../../doors/links.ts';
import { type Config, readConfig } from '../../platform/config.ts';
import { DEMO_DATA_DIR } from '../../platform/defaults.ts';
import { createLogger } from '../../platform/logger.ts';
import { type Server, startServer } from '../../server.ts';
import { samplePurchase } from '../sample-purchase.ts';
import { STOP_SIGNALS } from './workers.ts';

/** Only once: the same signal again ends the process the hard way. */
export function stopOnSignal(server: Server): void {
  // A worker hears a signal to its whole group twice, since the primary passes it on. It ends if the primary does.
  if (cluster.isWorker) for (const signal of STOP_SIGNALS) process.on(signal, () => {});
  void Promise.race(STOP_SIGNALS.map((signal) => once(process, signal)))
    .then(server.stop)
    .then((inTime) => process.exit(inTime ? undefined : 1));
}

function start(config: Config, prepare?: Prepare): Promise<Server> {
  // On a large machine V8 would let the heap grow fourfold between collections, and steady traffic fills it.
  setFlagsFromString('--heap-growing-percent=30');
  // Little outlives a request. Waking other threads to collect it, or making it old at birth, costs more than it saves.
  setFlagsFromString('--no-parallel-scavenge --no-allocation-site-pretenuring');
  // It would also spend seconds optimising the WebAssembly of Postgres and Prisma, most of which runs only at the start.
  setFlagsFromString('--wasm-tiering-budget=200000000');
  return startServer(config, createLogger(config.logLevel), prepare);
}

export async function serve(): Promise<void> {
  stopOnSignal(await start(readConfig(process.env)));
}

export async function demo(): Promise<void> {
  const { env } = process;
  const config = readConfig({
    ...env,
    TILLGATE_SANDBOX: '1',
    TILLGATE_DATA_DIR: env.TILLGATE_DATA_DIR || DEMO_DATA_DIR,
  });
  const demoCode = () => import('../../sandbox/demo.ts');
  let keys: Record<string, string> = {};
  const server = await start(config, async (context) => {
    keys = await (await demoCode()).openDemoShops(context, config.dataDir);
  });
  const { url, services } = server;
  const links: string[] = [];
  for (const [shop, key] of Object.entries(keys)) {
    const session = await (await demoCode()).openSampleSession(services, key);
    if (session) links.push(`  ${shop.padEnd(7)} ${checkoutUrl(services.publicUrl(), session)}`);
  }
  stopOnSignal(server);
  console.log(`
Tillgate's sandbox is at ${url} (API reference: ${url}/docs). No real money moves.

  Admin key       ${services.adminKey}
${Object.entries(keys)
  .map(([shop, key]) => `  ${`Key for ${shop}`.padEnd(15)} ${key}`)
  .join('\n')}

Open the console, signed in as the shops' owner:

  ${consoleUrl(services.publicUrl(), await demoToken(services, Object.keys(keys)))}

Open a checkout to pay as a buyer would. These links last 15 minutes:

${links.join('\n')}

Paste this into another terminal to buy a mug as an agent would:

${samplePurchase(url, keys.acme ?? '', 'mug')}

Then see the order with: npx tillgate orders

Or plan and buy a business trip under corp's travel policy: npx tillgate trip --from SFO --to SEA
`);
}
