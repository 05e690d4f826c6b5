// What Linux says of the processes under test.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const TICK_MICROSECONDS = 10_000;

function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const statOf = (pid: number): number[] => (read(pid, 'stat').split(') ')[1] ?? '').split(' ').map(Number);

const everyPid = (): number[] => readdirSync('/proc').map(Number).filter(Boolean);

export const withWorkers = (pid: number): number[] => [pid, ...everyPid().filter((each) => statOf(each)[1] === pid)];

export const postgresPids = (): number[] => everyPid().filter((pid) => read(pid, 'comm').startsWith('postgres'));

export const residentMegabytes = (pid: number): number =>
  Number(/VmRSS:\s+(\d+)/.exec(read(pid, 'status'))?.[1]) / 1024;

/** Starts a stopwatch of processor time. Reading it gives microseconds. */
export function stopwatch(pids: () => number[]): () => number {
  const ticks = () => new Map(pids().map((pid) => [pid, (statOf(pid)[11] ?? 0) + (statOf(pid)[12] ?? 0)]));
  const before = ticks();
  return () => [...ticks()].reduce((sum, [pid, now]) => sum + now - (before.get(pid) ?? 0), 0) * TICK_MICROSECONDS;
}

/** A server takes up to two seconds to notice that a rush is over. */
const LOOK_MS = 2200;
const MAX_LOOKS = 8;
const IDLE_MICROSECONDS = 200_000;

/** A server brings the console's lists up to date once it is idle. That must not fall in another's round. */
export async function untilIdle(): Promise<void> {
  const ours = () => [...withWorkers(process.pid).flatMap(withWorkers), ...postgresPids()];
  for (let looks = 0; looks < MAX_LOOKS; looks++) {
    const spent = stopwatch(ours);
    await sleep(LOOK_MS);
    if (spent() < IDLE_MICROSECONDS) return;
  }
}
