// One shop with Duffel and no payments, on an embedded database of its own. It is the server that `serve` runs.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { keptKey, keySettings } from '../../authority/keys.ts';
import { Refusal } from '../../core/refusal.ts';
import { readConfig } from '../../platform/config.ts';
import { readNote, writeNote } from '../../platform/data-dir.ts';
import { createLogger } from '../../platform/logger.ts';
import { FolderInUse, SetupError } from '../../platform/setup-error.ts';
import { startServer } from '../../server.ts';
import { type ShopDocument, shopDocument } from '../../shops/document.ts';
import { relay } from './mcp-relay.ts';
import { stopOnSignal } from './serve.ts';

const SHOP_ID = 'search';
/** Clients start one for each window, and each needs a folder to itself. */
const MAX_AT_ONCE = 16;

function documentFor(token = '', country = 'US'): ShopDocument {
  const suppliers = { duffel: { type: 'duffel', access_token: token.trim() } };
  // Nothing is sold, so the currency is never used.
  const { data, error } = shopDocument.safeParse({ name: 'Travel search', currency: 'usd', country, suppliers });
  if (data) return data;
  if (error.issues[0]?.path[0] === 'country') throw new SetupError('--country must be a country, such as GB.');
  throw new SetupError("Set DUFFEL_TOKEN to an access token from Duffel's dashboard: duffel_test_… or duffel_live_…");
}

/** It takes no other setting from the environment, so that it can never write to a real shop's database. */
async function start(document: ShopDocument, name: string, listening: NodeJS.ProcessEnv) {
  const { TILLGATE_SANDBOX, TILLGATE_DATA_DIR, XDG_CACHE_HOME, LOG_LEVEL } = process.env;
  const settings = readConfig({ ...listening, TILLGATE_SANDBOX, LOG_LEVEL: LOG_LEVEL || 'warn' });
  // A client starts it in any folder at all.
  const home = TILLGATE_DATA_DIR || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'tillgate');
  const dataDir = join(home, `search-${name}${settings.sandbox ? '-sandbox' : ''}`);
  let key = '';
  const server = await startServer(
    { ...settings, dataDir },
    createLogger(settings.logLevel, process.stderr),
    async (services) => {
      await services.shops.save(SHOP_ID, document).catch((error) => {
        throw error instanceof Refusal ? new SetupError(`DUFFEL_TOKEN: ${error.message}`) : error;
      });
      key = await keptKey(services, SHOP_ID, keySettings.parse({ name: 'Search' }), readNote(dataDir, 'search-key'));
      writeNote(dataDir, 'search-key', key);
    },
  );
  stopOnSignal(server);
  return { server, key };
}

const toPaste = (entry: object): string => JSON.stringify({ mcpServers: { tillgate: entry } }, null, 2);

async function overHttp(document: ShopDocument): Promise<void> {
  const { PORT, HOST, TILLGATE_PUBLIC_URL } = process.env;
  const { server, key } = await start(document, 'http', { PORT, HOST, TILLGATE_PUBLIC_URL });
  const url = `${server.services.publicUrl()}/mcp`;
  const entry = { type: 'http', url, headers: { Authorization: `Bearer ${key}` } };
  console.log(
    `Searching Duffel at ${url}. Nothing can be bought. Paste this into your client's settings:\n\n${toPaste(entry)}`,
  );
}

async function startInFreeFolder(document: ShopDocument, count = 1): ReturnType<typeof start> {
  return start(document, String(count), { PORT: '0' }).catch((error) => {
    if (error instanceof FolderInUse && count < MAX_AT_ONCE) return startInFreeFolder(document, count + 1);
    throw error;
  });
}

async function overStdio(document: ShopDocument): Promise<void> {
  if (process.stdin.isTTY) {
    const entry = { command: process.execPath, args: process.argv.slice(1), env: { DUFFEL_TOKEN: 'YOUR_TOKEN' } };
    console.error(
      `This speaks MCP on stdio. Paste this into your client's settings, or use --http:\n\n${toPaste(entry)}`,
    );
  }
  const { server, key } = await startInFreeFolder(document);
  await relay({}, { TILLGATE_URL: server.url, TILLGATE_KEY: key }).finally(server.stop);
}

export function search({ http, country }: { http?: boolean; country?: string }): Promise<void> {
  const document = documentFor(process.env.DUFFEL_TOKEN, country);
  return http ? overHttp(document) : overStdio(document);
}
