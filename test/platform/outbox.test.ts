import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Clock } from '../../src/platform/clock.ts';
import { readConfig } from '../../src/platform/config.ts';
import { openDatabase } from '../../src/platform/database/database.ts';
import { createLogger } from '../../src/platform/logger.ts';
import { job, Outbox } from '../../src/platform/outbox.ts';
import { newInstallation } from '../support/installation.ts';
import { waitUntil } from '../support/tillgate.ts';

const log = createLogger('silent');
let installation;
let database;

beforeAll(async () => {
  installation = await newInstallation();
  database = await openDatabase(readConfig(installation.env), log);
});
afterAll(async () => {
  await database?.close();
  await installation?.remove();
});

const numbers = (count) => Array.from({ length: count }, (_, index) => index);

/** Two outboxes on one table, as two processes would have. Nothing sweeps but the test. */
function twoProcesses(handler) {
  const clock = Object.assign(new Clock(database.prisma, false), { time: Date.now(), nowMs: () => clock.time });
  const outboxes = numbers(2).map(() => new Outbox({ ...database, clock, log }));
  let release;
  const released = new Promise((resolve) => {
    release = () => resolve('done');
  });
  for (const outbox of outboxes) {
    outbox.handle('work', (_shop, payload, ageMs) => handler(payload, { ageMs, released }));
  }
  onTestFinished(async () => {
    const stopping = outboxes.map((outbox) => outbox.stop());
    release();
    await Promise.all(stopping);
    await database.prisma.job.deleteMany();
  });
  return {
    clock,
    first: outboxes[0],
    stage: (jobs) => outboxes[0].stageIn(database.prisma, 'shop', jobs),
    sweep: () => Promise.all(outboxes.map((outbox) => outbox.sweep())),
  };
}

const waitForEmptyOutbox = () => waitUntil(async () => expect(await database.prisma.job.count()).toBe(0));

test('jobs in a lane run one at a time and in order, whichever process has them', async () => {
  const lanes = numbers(5).map(() => []);
  const { stage, sweep } = twoProcesses(async ({ lane, step }) => {
    lanes[lane].push(`start ${step}`);
    await sweep();
    lanes[lane].push(`end ${step}`);
    return 'done';
  });
  const steps = numbers(20);
  await stage(steps.flatMap((step) => numbers(5).map((lane) => job('work', { lane, step }, { lane: `${lane}` }))));
  await sweep();
  await waitForEmptyOutbox();
  for (const seen of lanes) expect(seen).toEqual(steps.flatMap((step) => [`start ${step}`, `end ${step}`]));
});

test('a job that fails holds up its own lane alone, and knows its age in business time', async () => {
  const seen = [];
  const { clock, stage, sweep } = twoProcesses(async (name, { ageMs }) => {
    seen.push(`${name} at ${ageMs}`);
    if (name === 'first' && ageMs === 0) throw new Error('Not yet');
    return 'done';
  });
  await stage([job('work', 'first', { lane: 'a' }), job('work', 'second', { lane: 'a' }), job('work', 'other')]);
  await sweep();
  const waiting = { where: { dueAt: new Date(clock.time + 1000) } };
  await waitUntil(async () => expect(await database.prisma.job.count(waiting)).toBe(2));
  expect(seen.splice(0).sort()).toEqual(['first at 0', 'other at 0']);

  clock.time += 5000;
  await waitUntil(async () => {
    await sweep();
    expect(seen).toEqual(['first at 5000', 'second at 5000']);
  });
});

test('one sweep drains a backlog many times the size of the workers, and runs each job once', async () => {
  const seen = [];
  const { stage, sweep } = twoProcesses(async (number) => {
    seen.push(number);
    return 'done';
  });
  await stage(numbers(400).map((number) => job('work', number, { party: number % 2 ? 'odd' : undefined })));
  await sweep();
  await waitForEmptyOutbox();
  expect(seen.sort((a, b) => a - b)).toEqual(numbers(400));
});

test.each([
  ['a party that hangs with thousands of jobs due', 1, 32],
  ['a crowd of parties that hang', 100, 700],
])('%s leaves workers for everyone else', async (_, parties, mostWorkers) => {
  const started = { hangs: 0, works: 0 };
  const { clock, first, stage } = twoProcesses(async (kind, { released }) => {
    started[kind]++;
    return kind === 'hangs' ? released : 'done';
  });
  await stage(numbers(3000).map((n) => job('work', 'hangs', { party: `hanging ${n % parties}`, lane: `${n}` })));
  await first.sweep();

  // Even a lease that lapses gives no more workers to a job that is still running.
  clock.time += 120_000;
  await stage(numbers(40).map((n) => job('work', 'works', { party: n % 2 ? 'prompt' : undefined })));
  await first.sweep();
  await waitUntil(() => expect(started.works).toBe(40));
  expect(started.hangs).toBeGreaterThanOrEqual(parties);
  expect(started.hangs).toBeLessThanOrEqual(mostWorkers);
});
