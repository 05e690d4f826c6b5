import { BASE_PATH, newKey } from '../../api/client.ts';
import type { Exchange, Step } from './errands.ts';

const ACP_VERSION = '2026-04-17';

function requestFor(step: Step, earlier: Exchange[]): Pick<Exchange, 'path' | 'headers' | 'body'> {
  if (!step.request) return earlier.at(-1) as Exchange;
  const [path, body] = step.request(earlier.map(({ reply }) => reply));
  return {
    path,
    body,
    headers: { 'Content-Type': 'application/json', 'API-Version': ACP_VERSION, 'Idempotency-Key': newKey() },
  };
}

/** Takes one step as an agent would: with a shop's key, and without the operator's cookie. */
export async function take(step: Step, earlier: Exchange[], secret: string): Promise<Exchange> {
  const { path, headers, body } = requestFor(step, earlier);
  const startedMs = performance.now();
  const response = await fetch(BASE_PATH + path, {
    method: 'POST',
    credentials: 'omit',
    headers: { ...headers, Authorization: `Bearer ${secret}` },
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  const replayed = response.headers.has('idempotent-replayed');
  return { path, headers, body, reply, replayed, status: response.status, elapsedMs: performance.now() - startedMs };
}

export const requestText = ({ path, headers, body }: Exchange): string =>
  [
    `POST ${path}`,
    'Authorization: Bearer tg_…',
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    '',
    JSON.stringify(body, null, 2),
  ].join('\n');
