import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { CLI } from '../support/installation.ts';

/** All that a page may run. Without npm and the like, a block that would install or deploy fails instead. */
const PROGRAMS = ['bash', 'base64', 'cat', 'curl', 'grep', 'openssl', 'sleep'];

const PRELUDE = `set -eo pipefail
trap 'echo "This failed: $BASH_COMMAND" >&2' ERR
tillgate() { node "$CLI" "$@"; }
npx() { [[ $1 == tillgate ]] && "$@"; }
curl() { command curl --no-progress-meter --fail-with-body "$@"; }
`;

const find = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** Runs the lines in bash, stopping at the first that fails, and answers all that they printed. */
export async function typeInto(cwd, lines, env) {
  const hosts = lines.match(/(?<=\w:\/\/)[^/:\s"']+/g) ?? [];
  expect(
    hosts.filter((host) => host !== '127.0.0.1'),
    'Give each host a stand-in',
  ).toEqual([]);
  expect(lines, 'Give each placeholder a stand-in').not.toContain('…');

  const PATH = join(cwd, 'bin');
  await mkdir(PATH);
  await symlink(process.execPath, join(PATH, 'node'));
  for (const name of PROGRAMS) await symlink(find(name), join(PATH, name));
  await writeFile(join(cwd, 'typed.sh'), PRELUDE + lines);

  const options = { cwd, env: { ...env, PATH, CLI }, detached: true, stdio: ['ignore', 'pipe', 'pipe'] };
  const bash = spawn('bash', ['-c', 'bash typed.sh; echo "Exit $?"; sleep 600'], options);
  // The outer shell outlives the page, so that its group is still there to end, with whatever the page left running.
  onTestFinished(() => void process.kill(-bash.pid, 'SIGKILL'));
  let printed = '';
  bash.stderr.on('data', (chunk) => (printed += chunk));
  bash.stdout.on('data', (chunk) => (printed += chunk));
  while (!/Exit \d+\n/.test(printed)) await once(bash.stdout, 'data');
  expect(/Exit (\d+)\n/.exec(printed)[1], printed).toBe('0');
  return printed;
}
