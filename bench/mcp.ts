// Every tool of the demo's shops as MCP tools and over /v1, one caller at a time, in interleaved rounds.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'undici';
import { errands } from './errands.ts';
import { median } from './load.ts';
import { Servers } from './servers.ts';

const postgres = process.argv[2] ?? process.env.TEST_DATABASE_URL;
if (!postgres) throw new Error('Name a Postgres server: npm run bench:mcp -- postgres://…');

const WARM_UP_ROUNDS = 20;
const ROUNDS = 90;
/** Trips must fall within the demo's schedule. */
const DAYS = 149;
const START_ROUNDS = 5;
const NEWEST = '2026-07-28';

const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': NEWEST,
  'io.modelcontextprotocol/clientInfo': { name: 'bench', version: '1' },
  'io.modelcontextprotocol/clientCapabilities': {},
};

type Wire = (name: string, input: object) => { path: string; headers?: object; body: object };

const toolCall = (params: object) => ({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });

const DOORS: Record<string, Wire> = {
  '/v1': (name, input) => ({ path: `/v1/${name}`, body: input }),
  [NEWEST]: (name, input) => ({
    path: '/mcp',
    headers: { 'mcp-protocol-version': NEWEST, 'mcp-method': 'tools/call', 'mcp-name': name },
    body: toolCall({ name, arguments: input, _meta: ENVELOPE }),
  }),
  '2025-11-25': (name, input) => ({
    path: '/mcp',
    headers: { 'mcp-protocol-version': '2025-11-25' },
    body: toolCall({ name, arguments: input }),
  }),
};

let samples: Record<string, Record<string, number[]>> = {};

async function timed(url: string, key: string, door: string, name: string, input: object) {
  const { path, headers, body } = (DOORS[door] as Wire)(name, input);
  const startedAtMs = performance.now();
  const response = await request(url + path, {
    method: 'POST',
    headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });
  const text = await response.body.text();
  samples[name] ??= {};
  samples[name][door] = [...(samples[name][door] ?? []), performance.now() - startedAtMs];
  const answer = JSON.parse(text);
  if (response.statusCode !== 200 || answer.error || answer.result?.isError) throw new Error(text);
  return answer.result?.structuredContent ?? answer;
}

async function firstAnswerMs(args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const startedAtMs = performance.now();
  const child = spawn(process.execPath, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.end(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })}\n`);
  await once(child.stdout, 'data');
  return performance.now() - startedAtMs;
}

const servers = await Servers.on(postgres);
try {
  const demo = await servers.demo();
  const url = await demo.start();
  const keys = await demo.keys();
  const key = keys.acme;
  for (let round = -WARM_UP_ROUNDS, count = 0; round < ROUNDS; round++) {
    if (round === 0) samples = {};
    for (const door of round % 2 ? Object.keys(DOORS) : Object.keys(DOORS).reverse()) {
      await errands((shop, name, input) => timed(url, keys[shop] ?? '', door, name, input), count++ % DAYS);
    }
  }
  const rows = Object.entries(samples).map(([name, doors]) => {
    const [restMs = 0, ...toolMs] = Object.keys(DOORS).map((door) => median(doors[door] ?? []));
    const [newest, older] = toolMs.map((ms) => Number((ms - restMs).toFixed(1)));
    return [
      name,
      { '/v1, ms': Number(restMs.toFixed(1)), [`${NEWEST}, ms more`]: newest, '2025-11-25, ms more': older },
    ];
  });
  console.table(Object.fromEntries(rows));

  const starts = { 'tillgate mcp': ['dist/cli/main.js', 'mcp'], 'bare Node': ['-p', '0'] };
  for (const [name, args] of Object.entries(starts)) {
    const times: number[] = [];
    while (times.length < START_ROUNDS) times.push(await firstAnswerMs(args, { TILLGATE_URL: url, TILLGATE_KEY: key }));
    console.log(`${name}: first output after ${Math.round(median(times))} ms`);
  }
} finally {
  await servers.stop();
}
