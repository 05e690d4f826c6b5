import { measure, median, ratioOf, type Target } from '../load.ts';
import { postgresPids, stopwatch, untilIdle, withWorkers } from '../processes.ts';
import { type Rig, warmTillgate, warmUp } from './rig.ts';

/** One round, with the processor time that each party spent on a checkout. */
async function round({ servers, load }: Rig, target: Target, providerUrl: string) {
  await untilIdle();
  const watches = {
    server: stopwatch(() => (servers.pidOf(target.url) ? withWorkers(servers.pidOf(target.url)) : [])),
    postgres: stopwatch(postgresPids),
    clients: stopwatch(() => [process.pid, servers.pidOf(providerUrl)]),
  };
  const rate = await measure(target, load);
  const each = (read: () => number) => read() / (rate * load.seconds);
  return { rate, server: each(watches.server), postgres: each(watches.postgres), clients: each(watches.clients) };
}

export async function headline(rig: Rig) {
  const { servers, peer, workers = 1, apiVersion } = rig;
  const single = await warmTillgate(rig);
  const floor = { name: 'The floor', url: await servers.floor(single.providerUrl), key: '', apiVersion: '2025-09-29' };
  const others: Target[] = [floor, ...(peer ? [{ name: 'The peer', ...peer, apiVersion }] : [])];
  for (const target of others) await warmUp(target, rig.load);
  const several = workers > 1 ? [{ ...(await warmTillgate(rig, { workers })), name: `${workers} workers` }] : [];
  const targets: (Target & { providerUrl?: string })[] = [...others, single, ...several];

  const results = targets.map((): Awaited<ReturnType<typeof round>>[] => []);
  for (let count = 0; count < rig.rounds; count++) {
    for (const [index, target] of targets.entries()) {
      results[index]?.push(await round(rig, target, target.providerUrl ?? single.providerUrl));
    }
  }
  const column = (index: number, field: keyof (typeof results)[0][0]) =>
    results[index]?.map((each) => each[field]) ?? [];
  return targets.map(({ name }, index) => ({
    name,
    'a second': Math.round(median(column(index, 'rate'))),
    'of the floor': ratioOf(column(index, 'rate'), column(0, 'rate')),
    ...(peer && { 'of the peer': ratioOf(column(index, 'rate'), column(1, 'rate')) }),
    'server µs': Math.round(median(column(index, 'server'))),
    'Postgres µs': Math.round(median(column(index, 'postgres'))),
    'clients and provider µs': Math.round(median(column(index, 'clients'))),
  }));
}
