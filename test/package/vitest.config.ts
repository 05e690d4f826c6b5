import { defineConfig } from 'vitest/config';

// Apart from `npm test`, since it needs the npm registry and builds the package twice.
export default defineConfig({
  test: { include: ['test/package/*.check.ts'], testTimeout: 120_000, hookTimeout: 600_000 },
});
