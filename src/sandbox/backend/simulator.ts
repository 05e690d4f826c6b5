import Fastify from 'fastify';
import { Webhook } from 'standardwebhooks';
import { type CallName, CONTRACT } from '../../suppliers/http/contract.ts';
import type { BackendSettings } from '../../suppliers/http/settings.ts';
import { BoundedMap } from '../bounded-map.ts';
import { Faults, type Reply } from '../faults.ts';
import { Store } from './store.ts';

const MAX_ACCOUNTS = 1_000;

interface Account {
  readonly store: Store;
  /** Their targets name a call, such as `commit`, as the path. `leave_pending` queues a commit. */
  readonly faults: Faults;
  /** Rewrites each reply, as a bug in the merchant's code would. */
  distort?(reply: object, call: CallName): object;
}

interface BackendSimulator {
  readonly url: string;
  /** Opens the account that this secret names, or brings it up to date. Nothing signed otherwise is let in. */
  enrol(settings: Pick<BackendSettings, 'secret' | 'calls'>): Account;
  close(): Promise<void>;
}

/** What a proxy in front of a shop would say. */
const errorReply = (status: number): Reply => ({ status, body: `<html><h1>${status}</h1></html>` });

function verified(secret: string, body: Buffer, headers: object): { type?: CallName } | undefined {
  try {
    return new Webhook(secret).verify(body, headers as Record<string, string>) as object;
  } catch {
    return undefined;
  }
}

function serve({ store, faults, distort = (reply) => reply }: Account, request: { type?: CallName }) {
  const { type } = request;
  if (!type || !store.calls.includes(type)) return errorReply(501);
  if (!CONTRACT[type].request.safeParse(request).success) return errorReply(400);
  const fault = faults.take('POST', type);
  const apply = (queue: boolean) => ({
    status: 200,
    body: JSON.stringify(distort(store[type](request as never, queue), type)),
  });
  return fault.inTransit(() => fault.atWork(apply, errorReply), errorReply);
}

/** A merchant's backend on loopback, in memory. */
export async function startBackendSimulator(nowMs: () => number = Date.now): Promise<BackendSimulator> {
  const accounts = new BoundedMap<string, Account>(MAX_ACCOUNTS);

  function route(body: Buffer, headers: object): Reply | Promise<Reply | undefined> {
    for (const [secret, account] of accounts) {
      const request = verified(secret, body, headers);
      if (request) return serve(account, request);
    }
    return errorReply(401);
  }

  const app = Fastify({ forceCloseConnections: true });
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes));
  app.post<{ Body: Buffer }>('/', async ({ body, headers }, response) => {
    const reply = await route(body, headers);
    return reply ? response.code(reply.status).send(reply.body) : response.hijack().raw.destroy();
  });

  return {
    url: await app.listen({ host: '127.0.0.1', port: 0 }),
    enrol({ secret, calls }) {
      const account = accounts.get(secret) ?? { store: new Store(calls, nowMs), faults: new Faults() };
      account.store.calls = calls;
      accounts.set(secret, account);
      return account;
    },
    close: () => app.close(),
  };
}
