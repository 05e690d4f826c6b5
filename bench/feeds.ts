import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { FEED_FORMATS } from '../src/shops/feed-settings.ts';
import { writeCatalogue } from './catalogue-file.ts';
import { measure, median } from './load.ts';
import { Servers } from './servers.ts';

const { values } = parseArgs({ options: { variants: { type: 'string', default: '1000000' } } });

if (!process.env.DATABASE_URL) throw new Error('Set DATABASE_URL to a Postgres in which databases can be made.');
const servers = await Servers.on(process.env.DATABASE_URL);
const folder = await mkdtemp(join(tmpdir(), 'tillgate-bench-'));
try {
  const { url, key, adminKey } = await servers.tillgate(await servers.provider(), []);

  const tillgate = (...args: string[]) =>
    spawn(process.execPath, ['dist/cli/main.js', ...args], {
      env: { TILLGATE_URL: url, TILLGATE_ADMIN_KEY: adminKey },
      stdio: ['ignore', 'ignore', 'inherit'],
    });

  async function usage() {
    const metrics = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${adminKey}` } })).text();
    const read = (name: string) => Number(new RegExp(`^${name} (\\S+)`, 'm').exec(metrics)?.[1]);
    return { cpuSeconds: read('process_cpu_seconds_total'), memoryMb: read('process_resident_memory_bytes') / 2 ** 20 };
  }

  /** Through the command, while a buyer in the same shop checks out four times a second. */
  async function timeExport(format: string) {
    const out = join(folder, format);
    const [before, startedAtMs] = [await usage(), performance.now()];
    const command = tillgate('feed', '--format', format, '--out', out);
    const exited = once(command, 'exit').then(([code]) => ({
      code,
      seconds: (performance.now() - startedAtMs) / 1000,
    }));
    const checkoutsMs: number[] = [];
    let peakMb = 0;
    while (command.exitCode === null) {
      const target = { name: 'Tillgate', url, key, apiVersion: '2026-04-17' };
      checkoutsMs.push(1000 / (await measure(target, { clients: 1, seconds: 0.001, lines: 1 })));
      peakMb = Math.max(peakMb, (await usage()).memoryMb);
      await sleep(250);
    }
    const { code, seconds } = await exited;
    if (code !== 0) throw new Error('The export failed');
    const shardsMb = readdirSync(out).map((name) => (statSync(join(out, name)).size / 1e6).toFixed(0));
    console.log(
      `${format} (${shardsMb.join(' + ')} MB): ${seconds.toFixed(1)} s; CPU ${((await usage()).cpuSeconds - before.cpuSeconds).toFixed(1)} s; ` +
        `memory from ${before.memoryMb.toFixed(0)} to ${peakMb.toFixed(0)} MB; ${checkoutsMs.length} checkouts, median ` +
        `${median(checkoutsMs).toFixed(0)} ms, slowest ${Math.max(...checkoutsMs).toFixed(0)} ms`,
    );
    await rm(out, { recursive: true });
  }

  const path = join(folder, 'products.csv');
  await writeCatalogue(path, { variants: Number(values.variants), mostPerProduct: 8, edition: 0 });
  if ((await once(tillgate('import', path), 'exit'))[0] !== 0) throw new Error('The import failed');
  for (const format of FEED_FORMATS) await timeExport(format);
} finally {
  await servers.stop();
  await rm(folder, { recursive: true });
}
