import type { Piscina } from 'piscina';
import { shipped } from '../../platform/shipped.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import type * as press from './press.ts';

type Press = typeof press;

const PRESS = shipped('dist/orders/papers/press.js');

let thread: Promise<Piscina> | undefined;
let printing: AbortController | undefined;
/** Piscina strands whatever it has queued when its only thread dies, so it is given one PDF at a time. */
let queue: Promise<unknown> = Promise.resolve();

async function openThread(): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  const pool = new Piscina({
    filename: PRESS.href,
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: MINUTE_MS,
    execArgv: [],
  });
  // A thread that fails to start, or fails while idle, would otherwise end the process.
  return pool.on('error', (error) => printing?.abort(error));
}

/** A PDF takes as long as a hundred checkouts, so it is drawn on a thread of its own, which ends when it is idle. */
export async function print<Name extends keyof Press>(
  name: Name,
  content: Parameters<Press[Name]>[0],
): Promise<Buffer> {
  const printed = queue.then(async () => {
    thread ??= openThread();
    printing = new AbortController();
    return (await thread).run(content, { name, signal: printing.signal });
  });
  queue = printed.catch(() => {});
  return Buffer.from(await printed);
}
