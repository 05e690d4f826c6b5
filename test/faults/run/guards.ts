import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** How each guard is removed: from the run's database, or from its copy of the build. */
export const GUARDS = {
  'live-attempt-index': { sql: 'DROP INDEX attempts_one_live_per_session' },
  'stock-condition': { file: 'verticals/counters.js', guard: "refuse('stock')", without: 'c.used + m.units' },
  'provider-key': { file: 'payments/stripe/intents.js', guard: ':charge`', without: ':charge` + Math.random()' },
};

/** A copy of the build, which nobody can rebuild under the run. Answers its command's path. */
export function copyBuild(scratch, { file, guard, without } = {}) {
  cpSync('dist', join(scratch, 'dist'), { recursive: true, filter: (path) => !/\.(map|d\.ts)$/.test(path) });
  for (const name of ['assets', 'prisma', 'node_modules', 'package.json'])
    symlinkSync(resolve(name), join(scratch, name));
  if (file) {
    const path = join(scratch, 'dist', file);
    const parts = readFileSync(path, 'utf8').split(guard);
    if (parts.length !== 2) throw new Error(`${file} no longer has ${guard} exactly once`);
    writeFileSync(path, parts.join(without));
  }
  return join(scratch, 'dist/cli/main.js');
}
