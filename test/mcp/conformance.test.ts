import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { useSharedTillgate } from '../support/tillgate.ts';

// .ci/run installs the suite outside the project, and sets this to its executable.
const { MCP_CONFORMANCE_CLI } = process.env;

/** docs/mcp.md says why the others do not apply. */
const SCENARIOS = ['server-initialize', 'ping', 'tools-list', 'resources-list', 'dns-rebinding-protection'];

describe.skipIf(!MCP_CONFORMANCE_CLI)("MCP's conformance suite", () => {
  const tillgate = useSharedTillgate();

  // It cannot send a key, so it calls as anyone may.
  it.each(SCENARIOS)('passes %s', async (scenario) => {
    const { id, server } = await tillgate.openShop({ mcp: { anonymous_reads: true } });
    const command = [MCP_CONFORMANCE_CLI, 'server', '--url', `${server.url}/shops/${id}/mcp`, '--scenario', scenario];
    const { stdout } = await promisify(execFile)(process.execPath, command).catch((failed) => failed);
    expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
  });
});
