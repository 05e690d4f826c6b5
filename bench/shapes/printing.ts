import { flight } from '../errands.ts';
import { type Load, measure, median } from '../load.ts';
import { openShop } from '../shop.ts';
import { type Rig, warmUp } from './rig.ts';

/** One client's checkouts, alone and while e-tickets are drawn back to back. */
export async function printing({ servers, load, apiVersion }: Rig) {
  const { start, keys, adminKey } = await servers.demo();
  const url = await start();
  const call = (path: string, key?: string, body?: object) =>
    fetch(url + path, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  const { skyway } = await keys();
  const orderId = await flight(async (_, tool, input) => (await call(`/v1/${tool}`, skyway, input)).json(), 0, false);
  const key = await openShop({ url, adminKey }, 'bench', await servers.provider());
  const target = { name: 'Tillgate', url, key, apiVersion };
  await warmUp(target, load);

  async function draw(): Promise<number> {
    const startedAtMs = performance.now();
    const response = await call(`/admin/v1/shops/skyway/orders/${orderId}/booking/pdf`, adminKey);
    if (!response.ok) throw new Error(await response.text());
    await response.arrayBuffer();
    return performance.now() - startedAtMs;
  }
  await draw();
  const rows = [];
  for (const drawing of [false, true]) {
    const [times, pdfs]: [number[], number[]] = [[], []];
    const watch: Load['watch'] = (_, ms) => times.push(ms);
    const untilMs = performance.now() + load.seconds * 1000;
    const buying = measure(target, { ...load, clients: 1, watch });
    while (drawing && performance.now() < untilMs) pdfs.push(await draw());
    await buying;
    const ms = [median(times), Math.max(...times), median(pdfs)].map((each) => Number(each.toFixed(1)));
    rows.push({ drawing, 'median request ms': ms[0], 'slowest ms': ms[1], 'a PDF, ms': ms[2] });
  }
  return rows;
}
