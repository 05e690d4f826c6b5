import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { advance, isOverdue } from '../../src/core/session.ts';
import { canMove, TRANSITIONS } from '../../src/core/transitions.ts';

const STATUSES = Object.keys(TRANSITIONS);
const PAYING = ['in_progress', 'authentication_required', 'awaiting_payment'];

function reachable(from) {
  const found = new Set([from]);
  for (const status of found) for (const next of TRANSITIONS[status]) found.add(next);
  return [...found];
}

test('completed, canceled and expired are the only ends, and every other status can reach them all', () => {
  const open = STATUSES.filter((status) => !['completed', 'canceled', 'expired'].includes(status));
  expect(STATUSES.filter((status) => TRANSITIONS[status].length > 0)).toEqual(open);
  for (const status of open) expect(reachable(status).sort()).toEqual(STATUSES.toSorted());
});

test('only a payment completes a session', () => {
  expect(STATUSES.filter((status) => canMove(status, 'completed'))).toEqual(PAYING);
});

test.each(PAYING)('a session that is %s can be neither canceled nor expired', (status) => {
  expect(canMove(status, 'canceled')).toBe(false);
  expect(isOverdue({ status, expiresAtMs: 0 }, 1)).toBe(false);
});

test('a session moves only along the map, one revision at a time', async () => {
  const walk = fc.property(fc.array(fc.constantFrom(...STATUSES)), (wanted) => {
    let session = { status: 'ready_for_payment', revision: 0 };
    for (const status of wanted) {
      if (canMove(session.status, status)) {
        const next = advance(session, status, 0);
        expect(next).toMatchObject({ status, revision: session.revision + 1 });
        session = next;
      } else {
        expect(() => advance(session, status, 0)).toThrow('cannot go');
      }
    }
  });
  await fc.assert(walk, { seed: 1 });
});
