// Few callers, many, and all wanting one thing.
import { interleave, type Load, measure, median, ratioOf, type Target } from '../load.ts';
import { untilIdle } from '../processes.ts';
import { admin, importProducts } from '../shop.ts';
import { type Rig, warmTillgate, warmUp } from './rig.ts';

const SLOW_PROVIDER_MS = 500;
const CROWD = 1000;
const RAMP_SECONDS = 4;

export async function oneClient(rig: Rig) {
  const times = { create: [] as number[], update: [] as number[], complete: [] as number[] };
  await measure(await warmTillgate(rig), { ...rig.load, clients: 1, watch: (step, ms) => times[step].push(ms) });
  return Object.entries(times).map(([step, ms]) => ({ step, 'median ms': Number(median(ms).toFixed(1)) }));
}

/** Checkouts a second once all are under way. A crowd connects and starts as one, and for a second finishes nothing. */
async function steadyRate(target: Target, load: Load): Promise<number> {
  await untilIdle();
  const fromMs = performance.now() + RAMP_SECONDS * 1000;
  const untilMs = fromMs + load.seconds * 1000;
  let finished = 0;
  const watch: Load['watch'] = (step) => {
    const nowMs = performance.now();
    if (step === 'complete' && nowMs >= fromMs && nowMs < untilMs) finished++;
  };
  await measure(target, { ...load, seconds: RAMP_SECONDS + load.seconds, watch });
  return finished / load.seconds;
}

export async function slowProvider(rig: Rig) {
  const quick = await warmTillgate(rig);
  const slow = await warmTillgate(rig, {}, SLOW_PROVIDER_MS);
  const load = { ...rig.load, seconds: 3 * rig.load.seconds };
  const crowd = { ...load, clients: CROWD };
  await warmUp(slow, crowd);
  const [allowed, rates]: [number[], number[]] = [[], []];
  while (rates.length < rig.rounds) {
    allowed.push(Math.min(await steadyRate(quick, load), (CROWD * 1000) / SLOW_PROVIDER_MS));
    rates.push(await steadyRate(slow, crowd));
  }
  const [each, most] = [rates, allowed].map((rounds) => Math.round(median(rounds)));
  return [{ 'a second': each, allowed: most, 'of what is allowed': ratioOf(rates, allowed) }];
}

export async function flashSale(rig: Rig) {
  const target = await warmTillgate(rig);
  const rows = [];
  for (let round = 0; round < rig.rounds; round++) {
    const headline = await measure(target, rig.load);
    const stock = Math.round((headline * rig.load.seconds) / 2);
    const rushFor = `rush_${round}`;
    await importProducts(target, 'bench', [`${rushFor},Sought after,10.00,${stock}`]);
    const startedAtMs = performance.now();
    let [sold, refused, lastSaleMs] = [0, 0, startedAtMs];
    const watch: Load['watch'] = (step, _, status) => {
      if (status === 'completed') [sold, lastSaleMs] = [sold + 1, performance.now()];
      else if (step === 'complete') refused++;
    };
    await measure(target, { ...rig.load, seconds: 2 * rig.load.seconds, lines: 1, rushFor, watch });
    const [before, after] = [sold / (lastSaleMs - startedAtMs), refused / (performance.now() - lastSaleMs)];
    const left = (await admin<{ stock: number }>(target, 'GET', `bench/products/${rushFor}`)).stock;
    if (sold !== stock || left !== 0) throw new Error(`Of ${stock} units, ${sold} were sold and ${left} are left`);
    rows.push({ headline, before: before * 1000, after: after * 1000 });
  }
  const headline = rows.map((row) => row.headline);
  return (['before', 'after'] as const).map((when) => ({
    'selling out': when,
    'of the headline rate': ratioOf(
      rows.map((row) => row[when]),
      headline,
    ),
  }));
}

export async function randomRouting(rig: Rig) {
  // Each has processes of its own, since a process learns which kind of traffic it gets.
  const fleetOf = async (roams: boolean) => {
    const first = await warmTillgate(rig);
    const target = { ...first, fleet: { urls: [first.url, await first.serve()], roams } };
    await warmUp(target, rig.load);
    return target;
  };
  const [sticky, random] = await interleave(
    [
      [await fleetOf(false), rig.load],
      [await fleetOf(true), rig.load],
    ],
    rig.rounds,
  );
  return [{ 'a second': Math.round(median(random ?? [])), 'of sticky routing': ratioOf(random, sticky) }];
}
