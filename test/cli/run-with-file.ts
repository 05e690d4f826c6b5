import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { inject } from 'vitest';
import { ADMIN_KEY, CLI, uniqueName } from '../support/installation.ts';

/** Runs the CLI against `server` with `args` and the path of a file that holds `text`. A failure is returned. */
export async function runWithFile(server, args, text) {
  const file = join(inject('scratch'), `${uniqueName('document')}.yaml`);
  await writeFile(file, text);
  const env = { TILLGATE_URL: server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY };
  return promisify(execFile)(process.execPath, [CLI, ...args, file], { env }).catch((error) => error);
}
