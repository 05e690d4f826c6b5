import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, inject, onTestFinished } from 'vitest';
import { freePort } from '../support/free-port.ts';
import { waitUntil } from '../support/tillgate.ts';

const SSHD = process.env.SSHD_PATH ?? '/usr/sbin/sshd';

/** Once SSHD_PATH is set, the tests fail without the server, and do not skip themselves. */
export const hasSshd = Boolean(process.env.SSHD_PATH) || existsSync(SSHD);

/** OpenSSH on loopback for one test, with keys of its own. It serves SFTP and nothing else. */
export async function startSshd(sftpOptions = '') {
  const home = mkdtempSync(join(inject('scratch'), 'sshd-'));
  const at = (name) => join(home, name);
  const keygen = (...args) => execFileSync('ssh-keygen', args, { encoding: 'utf8' });
  for (const [name, type] of Object.entries({ host: 'ed25519', second: 'ecdsa', client: 'ed25519' })) {
    keygen('-q', '-t', type, '-N', '', '-f', at(name));
  }
  const port = await freePort();
  const config = `ListenAddress 127.0.0.1:${port}
    HostKey ${at('host')}
    HostKey ${at('second')}
    AuthorizedKeysFile ${at('client.pub')}
    AuthenticationMethods publickey
    StrictModes no
    PidFile none
    DisableForwarding yes
    Subsystem sftp internal-sftp
    ForceCommand internal-sftp ${sftpOptions}`;
  writeFileSync(at('config'), config);
  mkdirSync(at('inbox'));
  // Debian makes this folder when it starts the service, and a server run by root needs it.
  if (userInfo().uid === 0) mkdirSync('/run/sshd', { recursive: true });
  const child = spawn(SSHD, ['-D', '-e', '-f', at('config')], { stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill());
  const sshd = {
    log: '',
    inbox: at('inbox'),
    publicKey: (name) => readFileSync(at(`${name}.pub`), 'utf8'),
    settings: {
      host: '127.0.0.1',
      port,
      host_key: keygen('-l', '-f', at('host.pub')).split(' ')[1],
      username: userInfo().username,
      private_key: readFileSync(at('client'), 'utf8'),
      folder: at('inbox'),
    },
  };
  child.stderr.on('data', (text) => {
    sshd.log += text;
  });
  await waitUntil(() => expect(sshd.log).toContain('Server listening'));
  return sshd;
}
