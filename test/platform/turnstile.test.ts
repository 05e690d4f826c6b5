import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Turnstile } from '../../src/platform/turnstile.ts';

/** Queues a crowd, and answers the list that each joins once it is through. */
function queueAt(turnstile, size) {
  const through = [];
  for (let place = 0; place < size; place++) void turnstile.pass().then(() => through.push(place));
  return through;
}

test('lets sixteen through in each turn, in order, and opens again after it has stood empty', async () => {
  const turnstile = new Turnstile();
  for (let crowds = 0; crowds < 2; crowds++) {
    const through = queueAt(turnstile, 40);
    for (const count of [16, 32, 40]) {
      await nextTurn();
      expect(through).toEqual([...Array(count).keys()]);
    }
  }
});

test('lets a sixteenth of a long queue through in one turn', async () => {
  const through = queueAt(new Turnstile(), 1600);
  await nextTurn();
  expect(through).toHaveLength(100);
});
