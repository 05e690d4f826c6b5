import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ARCHITECTURE, withStateDiagram } from '../../scripts/state-diagram.ts';

test('the state diagram in the docs is the transition map', () => {
  const page = readFileSync(ARCHITECTURE, 'utf8');
  expect(page, 'It is stale. Run: npm run diagram').toBe(withStateDiagram(page));
});
