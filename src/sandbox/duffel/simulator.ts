import { createHmac } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { SECOND_MS } from '../../platform/time.ts';
import type { DuffelSettings } from '../../suppliers/duffel/settings.ts';
import { type Effect, Faults, type Injection, type Target } from '../faults.ts';
import { type Webhook, WebhookSender } from '../webhook-sender.ts';
import { Account, type DuffelEvent } from './account.ts';
import { duffelServer } from './server.ts';

const MAX_ACCOUNTS = 200;

interface DuffelSimulator {
  readonly url: string;
  close(): Promise<void>;
  /** Sends the account's events there from now on, if it has a secret, and bills it in that currency. */
  enrol(settings: Pick<DuffelSettings, 'access_token' | 'webhook_secret'>, webhookUrl: string, currency?: string): void;
  /** Signs and sends one event, once. Answers the receiver's status. */
  deliver(event: DuffelEvent, url: string, secret: string): Promise<number>;
  /** Its ledger and its settings. */
  account(token: string): Account;
  /** The target's `account` is a token. */
  inject(target: Target, effect: Effect): Injection;
}

function signed(event: DuffelEvent, url: string, secret: string): Webhook {
  const body = JSON.stringify(event);
  return {
    url,
    body,
    headers() {
      const timestamp = Math.floor(Date.now() / SECOND_MS);
      const signature = createHmac('sha256', secret).update(`${timestamp}.${body}`).digest('hex');
      return { 'content-type': 'application/json', 'x-duffel-signature': `t=${timestamp},v1=${signature}` };
    },
  };
}

/** A stand-in for Duffel's API on loopback, in memory. Each `duffel_test_…` token is an account of its own. */
export async function startDuffelSimulator(nowMs: () => number = Date.now): Promise<DuffelSimulator> {
  const accounts = new LRUCache<string, Account>({ max: MAX_ACCOUNTS, memoMethod: () => new Account(nowMs) });
  const account = (token: string) => accounts.memo(token);
  const faults = new Faults();
  const webhooks = new WebhookSender();
  const server = duffelServer(account, faults);

  return {
    url: await server.listen({ host: '127.0.0.1', port: 0 }),
    async close() {
      await Promise.all([server.close(), webhooks.close()]);
    },
    enrol({ access_token: token, webhook_secret: secret }, url, currency) {
      if (currency) account(token).currency = currency.toUpperCase();
      if (secret) account(token).onEvent = (event) => webhooks.enqueue(signed(event, url, secret));
    },
    deliver: (event, url, secret) => webhooks.deliver(signed(event, url, secret)),
    account,
    inject: (target, effect) => faults.inject(target, effect),
  };
}
