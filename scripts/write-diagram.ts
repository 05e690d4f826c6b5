// Usage: npm run diagram. Draws the transition map in docs/architecture.md.
import { readFile, writeFile } from 'node:fs/promises';
import { ARCHITECTURE, withStateDiagram } from './state-diagram.ts';

await writeFile(ARCHITECTURE, withStateDiagram(await readFile(ARCHITECTURE, 'utf8')));
console.log('Wrote docs/architecture.md');
