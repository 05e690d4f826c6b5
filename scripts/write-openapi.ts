// Usage: npm run openapi. Writes what a throwaway sandbox serves at /docs/json, and the backend's contract.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readConfig } from '../src/platform/config.ts';
import { createLogger } from '../src/platform/logger.ts';
import { startServer } from '../src/server.ts';
import { backendOpenApi } from '../src/suppliers/http/openapi.ts';

const scratch = await mkdtemp(join(tmpdir(), 'tillgate-'));
const config = readConfig({ PORT: '0', TILLGATE_SANDBOX: '1', TILLGATE_DATA_DIR: scratch });
const server = await startServer(config, createLogger('error'));
const document = await (await fetch(`${server.url}/docs/json`)).json();
await server.stop();
await rm(scratch, { recursive: true });

for (const [name, contents] of Object.entries({ tillgate: document, backend: backendOpenApi() })) {
  await writeFile(new URL(`../openapi/${name}.json`, import.meta.url), `${JSON.stringify(contents, null, 2)}\n`);
  console.log(`Wrote openapi/${name}.json`);
}
