import { setTimeout as sleep } from 'node:timers/promises';
import { readNote } from '../platform/data-dir.ts';
import { SetupError } from '../platform/setup-error.ts';
import { locateServer, unreachable } from './admin-client.ts';
import { printable } from './output.ts';

const MAX_TRIES = 10;

/** Calls the operations under /v1 with an agent's key, so it can do no more than that agent could. */
export class AgentClient {
  readonly #url: string;
  readonly #key: string;

  constructor(url?: string, env = process.env) {
    const server = locateServer(url, env);
    const demoKeys = server.dataDir && readNote(server.dataDir, 'demo-keys');
    this.#url = server.url;
    this.#key = env.TILLGATE_KEY?.trim() || (demoKeys && JSON.parse(demoKeys).corp) || '';
    if (!/^[!-~]+$/.test(this.#key)) {
      throw new SetupError("Set TILLGATE_KEY to a shop's key, or start `tillgate demo` in this folder.");
    }
  }

  /** Sends the same call again while the server says to, which its idempotency key makes safe. */
  async use<T>(name: string, input: object, triesLeft = MAX_TRIES): Promise<T> {
    const response = await fetch(`${this.#url}/v1/${name}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${this.#key}`, 'content-type': 'application/json' },
      body: JSON.stringify(input),
    }).catch((error) => {
      throw unreachable(this.#url, error.cause?.code ?? error.cause?.message);
    });
    const answer = await response.json().catch(() => undefined);
    if (response.ok && answer) return answer as T;
    const waitSeconds = Number(response.headers.get('retry-after'));
    if (waitSeconds > 0 && triesLeft > 1)
      return sleep(waitSeconds * 1000).then(() => this.use(name, input, triesLeft - 1));
    const { message = `${this.#url} answered ${response.status}, and not as Tillgate does.` } = (answer ?? {}) as Error;
    throw new SetupError(printable(message));
  }
}
