import { subscribe } from 'node:diagnostics_channel';
import { expect } from 'vitest';
import { dumpOf } from '../support/dump.ts';
import { uniqueName } from '../support/installation.ts';
import { waitUntil } from '../support/tillgate.ts';

/** Every route of the servers that start after this is imported, with its schema, by `METHOD url`. */
export const ROUTES = new Map();
subscribe('fastify.initialization', ({ fastify }) =>
  fastify.addHook('onRoute', ({ method, url, schema }) => {
    // The simulators are Fastify apps too.
    if (!fastify.hasRequestDecorator('caller')) return;
    for (const each of [method].flat()) if (each !== 'HEAD') ROUTES.set(`${each} ${url}`, schema);
  }),
);

/** The random part of an id, a secret or a name that a test made up. */
export const RANDOM = /[\da-f]{12,}/g;

/** The same names, of things that never were. */
const ghostOf = (named) =>
  JSON.parse(JSON.stringify(named).replace(RANDOM, (hex) => hex.slice(0, -1) + (hex.endsWith('0') ? '1' : '0')));

const told = ({ status, text }) => `${status} ${text.replace(RANDOM, '…')}`;

/** Worked out from the other tables, in the background. */
const DERIVED = /summar|^daily_/;
/** A refusal that is in no session's trace and no order's. */
const LOOSE_REFUSAL = /^\([^,]+,,,.*,refusal,.*,,"[^"]+"\)$/s;

async function rowsOf(shop) {
  const { prisma, clock } = shop.server.services;
  const dueIn = (seconds) => ({ lt: new Date(clock.nowMs() + seconds * 1000) });
  // Waits for each job's first try. While that is under way, the job is due when its minute's lease runs out.
  const soon = () => ({
    OR: [
      { tries: 0, dueAt: dueIn(5) },
      { tries: 1, dueAt: dueIn(61) },
    ],
  });
  await waitUntil(async () => expect(await prisma.job.findMany({ where: soon() })).toEqual([]));
  return Object.entries(await dumpOf(shop.server))
    .filter(([table]) => !DERIVED.test(table))
    .flatMap(([table, rows]) =>
      rows
        .filter((row) => (row.includes(shop.id) || ['carts', 'operators'].includes(table)) && !LOOSE_REFUSAL.test(row))
        .map((row) => `${table} ${row}`),
    );
}

export async function expectUntouched(shop, meddle) {
  const before = new Set(await rowsOf(shop));
  await meddle();
  const after = new Set(await rowsOf(shop));
  const lacking = (rows, others) => [...rows].filter((row) => !others.has(row));
  expect.soft({ gone: lacking(before, after), come: lacking(after, before) }).toEqual({ gone: [], come: [] });
}

/**
 * A step has a `name`, makes something of the owner's with `arrange(owner)`, which answers its ids, and asks for it with
 * `ask(caller, ids)`. Each stranger must be told just what they would be of a thing that never was, and change nothing.
 * The owner must then succeed under the same idempotency key, after which the strangers must still get nothing.
 *
 * `filters`: a stranger gets an empty list and no refusal. `excused`: the strangers who may do it too.
 */
export async function walk(shop, owner, strangers, steps) {
  const arranged = [];
  for (const step of steps) arranged.push({ ...step, ids: { key: uniqueName('key'), ...(await step.arrange(owner)) } });

  async function turnAway() {
    for (const { name, ask, ids, filters, excused } of arranged) {
      for (const [who, stranger] of Object.entries(strangers).filter(([, each]) => !excused?.(each))) {
        const label = `${name}, asked by ${who}`;
        const answer = await ask(stranger, ids);
        expect.soft(told(answer), label).toBe(told(await ask(stranger, ghostOf(ids))));
        expect.soft(filters ? [200] : [400, 404], `${label}: ${answer.text}`).toContain(answer.status);
      }
    }
  }

  await expectUntouched(shop, turnAway);
  for (const { name, ask, ids, filters, beforehand, succeeds = (status) => status < 400 } of arranged) {
    await beforehand?.();
    const answer = await ask(owner, ids);
    expect.soft(succeeds(answer.status), `${name}, asked by its owner: ${told(answer)}`).toBe(true);
    if (filters) expect.soft(answer.text, `${name}, asked by its owner`).toContain(ids.found);
  }
  await turnAway();
}
