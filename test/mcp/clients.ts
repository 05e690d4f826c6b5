import { randomUUID } from 'node:crypto';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OlderStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OlderHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished } from 'vitest';
import { ADDRESS } from '../support/agent.ts';
import { CLI } from '../support/installation.ts';

const INFO = { name: 'test', version: '1.0.0' };

const SDKS = {
  '2.x': {
    newClient: () => new Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    Http: StreamableHTTPClientTransport,
    Stdio: StdioClientTransport,
  },
  '1.x': { newClient: () => new OlderClient(INFO), Http: OlderHttp, Stdio: OlderStdio },
};

/**
 * An official client with an agent's key. It lists the tools first, so that it holds each result to its schema. `over`
 * is http, stdio, or the `args` and `env` of another command that speaks on stdio.
 */
export async function connect({ server, key }, { sdk = '2.x', over = 'http', readOnly = false } = {}) {
  const { newClient, Http, Stdio } = SDKS[sdk];
  const client = newClient();
  await client.connect(
    over === 'http'
      ? new Http(new URL(`${server.url}/mcp${readOnly ? '/read-only' : ''}`), {
          requestInit: { headers: { authorization: `Bearer ${key}` } },
        })
      : new Stdio({
          command: process.execPath,
          args: [CLI, ...(over.args ?? ['mcp']), ...(readOnly ? ['--read-only'] : [])],
          env: over.env ?? { TILLGATE_URL: server.url, TILLGATE_KEY: key },
        }),
  );
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();

  async function attempt(name, input) {
    const result = await client.callTool({ name, arguments: input });
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    return result;
  }
  const outcome = (isError) => async (name, input) => {
    const result = await attempt(name, input);
    expect(result.isError ?? false, result.content[0].text).toBe(isError);
    return result.structuredContent;
  };
  return { client, tools, names: tools.map(({ name }) => name), attempt, use: outcome(false), fail: outcome(true) };
}

export const keyed = (fields = {}) => ({ idempotency_key: randomUUID(), ...fields });

export const opening = (id = 'mug', fields = {}) => ({
  meta: keyed(),
  payload: { line_items: [{ id }], fulfillment_details: { address: ADDRESS }, ...fields },
});

export const paying = (id, token = 'spt_ok') => ({
  meta: keyed(),
  id,
  payload: { payment_data: { instrument: { credential: { token } } } },
});

const bornYearsAgo = (years) => `${new Date().getUTCFullYear() - years - 1}-12-31`;

export const FAMILY = {
  passengers: [
    { type: 'adult', first_name: 'First', last_name: 'Traveller', date_of_birth: bornYearsAgo(40) },
    { type: 'adult', first_name: 'Second', last_name: 'Traveller', date_of_birth: bornYearsAgo(38) },
    { type: 'child', first_name: 'Third', last_name: 'Traveller', date_of_birth: bornYearsAgo(8) },
  ],
  contact: { email: 'traveller@example.com', phone: '+91 98765 43210' },
};
