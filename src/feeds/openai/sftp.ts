import { hash } from 'node:crypto';
import { posix } from 'node:path';
import ssh2, { type ConnectConfig, type ServerHostKeyAlgorithm, type SFTPWrapper } from 'ssh2';
import type { Targets } from '../../platform/targets.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { SftpSettings } from '../../shops/feed-settings.ts';
import { causeOf, DeliveryError } from '../context.ts';

const KEEPALIVE_MS = 15 * SECOND_MS;

type Done<T> = (error?: Error | null, value?: T) => void;

const fingerprintOf = (key: Buffer): string => `SHA256:${hash('sha256', key, 'base64').replace(/=$/, '')}`;

/** A whole key also says which of the server's keys to ask for. */
function pinOf(hostKey: string): { fingerprint: string; algorithms?: ConnectConfig['algorithms'] } {
  const [type = '', key] = hostKey.split(' ');
  if (!key) return { fingerprint: type.replace(/=$/, '') };
  const serverHostKey = (type === 'ssh-rsa' ? ['rsa-sha2-512', 'rsa-sha2-256'] : [type]) as ServerHostKeyAlgorithm[];
  return { fingerprint: fingerprintOf(Buffer.from(key, 'base64')), algorithms: { serverHostKey } };
}

/** One folder on a server whose host key is the pinned one. Every failure is a `DeliveryError`. */
export class SftpFolder {
  readonly #client = new ssh2.Client();
  /** Rejects when the connection ends, so that no request waits for ever. */
  readonly #lost: Promise<never>;
  #sftp!: SFTPWrapper;
  #strangeKey?: string;
  readonly #settings: SftpSettings;
  readonly #signal: AbortSignal;

  constructor(settings: SftpSettings, signal: AbortSignal) {
    this.#settings = settings;
    this.#signal = signal;
    this.#lost = new Promise((_, reject) => {
      this.#client.on('error', reject).on('close', () => reject(new Error('the connection was closed')));
      signal.addEventListener('abort', () => reject(signal.reason));
    });
    this.#lost.catch(() => {});
  }

  async connect(targets: Targets): Promise<void> {
    const { host, port, username, password, private_key: privateKey, passphrase, host_key } = this.#settings;
    const { fingerprint, algorithms } = pinOf(host_key);
    const hostVerifier = (key: Buffer) => {
      if (fingerprintOf(key) !== fingerprint) this.#strangeKey = fingerprintOf(key);
      return this.#strangeKey === undefined;
    };
    const config = { username, password, privateKey, passphrase, algorithms, hostVerifier };
    await this.#ask('sign in', (done) => {
      const sock = targets.connect(host, port).on('error', done);
      this.#lost.catch(() => sock.destroy());
      this.#client.once('ready', done).connect({ ...config, sock, keepaliveInterval: KEEPALIVE_MS });
    });
    this.#sftp = await this.#ask<SFTPWrapper>('start SFTP', (done) => this.#client.sftp(done));
    // The request under way is told as well.
    this.#sftp.on('error', () => {});
  }

  async names(): Promise<string[]> {
    const { folder } = this.#settings;
    const files = await this.#ask<{ filename: string }[]>(`list ${folder}`, (done) => this.#sftp.readdir(folder, done));
    return files.map(({ filename }) => filename);
  }

  upload(localPath: string, name: string): Promise<void> {
    return this.#ask(`write ${name}`, (done) => this.#sftp.fastPut(localPath, this.#path(name), done));
  }

  /** In one step where the server can. Plain SFTP cannot rename over a file, so there the name is missing for a moment. */
  async replace(from: string, to: string): Promise<void> {
    const paths = [this.#path(from), this.#path(to)] as const;
    await this.#ask(`rename to ${to}`, (done) => {
      try {
        this.#sftp.ext_openssh_rename(...paths, done);
      } catch {
        this.#sftp.unlink(paths[1], () => this.#sftp.rename(...paths, done));
      }
    });
  }

  remove(name: string): Promise<void> {
    return this.#ask(`remove ${name}`, (done) => this.#sftp.unlink(this.#path(name), done));
  }

  close(): void {
    this.#client.end().emit('close');
  }

  #path(name: string): string {
    return posix.join(this.#settings.folder, name);
  }

  async #ask<T = void>(what: string, request: (done: Done<T>) => unknown): Promise<T> {
    this.#signal.throwIfAborted();
    const answer = new Promise<T>((resolve, reject) => {
      request((error, value) => (error ? reject(error) : resolve(value as T)));
    });
    return Promise.race([answer, this.#lost]).catch((error) => {
      const { host } = this.#settings;
      throw new DeliveryError(
        this.#strangeKey
          ? `${host} showed the host key ${this.#strangeKey}, which is not the pinned one, so nothing was sent. If its owner confirms that key, put it in feeds.openai.sftp.host_key.`
          : `Could not ${what} at ${host}: ${causeOf(error)}. Check feeds.openai.sftp.`,
      );
    });
  }
}
