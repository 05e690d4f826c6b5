import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { V8_FLAGS } from './test/support/v8-flags.ts';

/** These replace modules, timers or prototypes, which would affect the other files of a shared worker. */
const ISOLATED_FILES = [
  'test/checkout/write-path.test.ts',
  'test/orders/printer.test.ts',
  'test/payments/stripe/transport.test.ts',
  'test/upkeep/upgrading.test.ts',
  'test/verticals/retail/stock-model.test.ts',
];

/** What `npm run test:embedded` runs. The tests of data folders use one on Postgres too, and so are not here. */
const EMBEDDED_FILES = [
  'test/docs/*.test.ts',
  'test/platform/outbox.test.ts',
  'test/upkeep/upgrading.test.ts',
  // ACP, MCP, REST, and the pages.
  'test/conformance/purchase.test.ts',
  'test/mcp/buying.test.ts',
  'test/verticals/flights/booking.test.ts',
  'test/browser/approving.test.ts',
];

const FILES_BY_MODE = { embedded: EMBEDDED_FILES, fixture: ['test/upkeep/releases/make.ts'] };

export default defineConfig(({ mode }) => ({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    execArgv: V8_FLAGS,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Tests also wait for timers and other processes, so one more worker than cores keeps the cores busy.
    maxWorkers: availableParallelism() + 1,
    projects: [
      {
        test: {
          name: 'shared',
          include: FILES_BY_MODE[mode] ?? ['test/**/*.test.ts'],
          exclude: ISOLATED_FILES,
          isolate: false,
          experimental: { viteModuleRunner: false, nodeLoader: false },
        },
      },
      {
        test: {
          name: 'isolated',
          include: ISOLATED_FILES.filter((file) => FILES_BY_MODE[mode]?.includes(file) ?? true),
        },
      },
    ],
  },
}));
