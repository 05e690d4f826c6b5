// One caller at a time, over /v1.
import { request } from 'undici';
import { median } from './load.ts';
import { stopwatch } from './processes.ts';

export type Draw = () => [operation: string, body: object];

export const dayIn = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

export async function timed(method: string, url: string, key: string, body: string) {
  const startedAtMs = performance.now();
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  const response = await request(url, { method, headers, body });
  const text = await response.body.text();
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}: ${text}`);
  return { ms: performance.now() - startedAtMs, answer: JSON.parse(text) };
}

/** After a warm-up a quarter as long. Unlike a latency, the server's processor time is little moved by a busy machine. */
export async function timeCalls(
  { url, key, pid }: { url: string; key: string; pid: number },
  rounds: number,
  draw: Draw,
) {
  const call = () => {
    const [operation, body] = draw();
    return timed('POST', `${url}/v1/${operation}`, key, JSON.stringify(body));
  };
  for (let round = 0; round < rounds / 4; round++) await call();
  const spent = stopwatch(() => [pid]);
  const samples = [];
  while (samples.length < rounds) samples.push(await call());
  const times = samples.map(({ ms }) => Number(ms.toFixed(1))).sort((a, b) => a - b);
  return {
    'median ms': median(times),
    'p95 ms': times[Math.floor(rounds * 0.95)],
    found: samples.filter(({ answer }) => (answer.offers ?? answer.seats).length > 0).length,
    'server CPU ms': spent() / 1000 / rounds,
  };
}
