import { hash } from 'node:crypto';
import { z } from 'zod';
import { type Answer, type Api, type ApiRequest, call } from '../../platform/calling.ts';
import { MINUTE_MS, SECOND_MS } from '../../platform/time.ts';
import { originOf } from '../settings.ts';
import type { PayuSettings } from './settings.ts';

const HOSTS = {
  live: { tokens: 'accounts.payu.in', links: 'oneapi.payu.in', commands: 'info.payu.in' },
  test: { tokens: 'uat-accounts.payu.in', links: 'uatoneapi.payu.in', commands: 'test.payu.in' },
};

const SCOPE = 'create_payment_links read_payment_links update_payment_links';

/** A command over the rate limit is refused with a sentence and no code. */
export const RATE_LIMITED = 'rate_limited';

/** Each host says no in its own way. Status 0 is success for a link, and failure for a command. */
const REFUSALS = {
  tokens: z.object({ error: z.string() }).transform(({ error }) => ({ code: error, message: error })),
  links: z
    .object({ status: z.literal('-1'), message: z.string().catch('') })
    .transform(({ message }) => ({ code: /not found/i.test(message) ? 'not_found' : 'refused', message })),
  commands: z
    .object({ status: z.literal('0'), msg: z.string().catch(''), error_code: z.string().catch('') })
    .transform(({ error_code: code, msg: message }) => ({
      code: /limit reached/i.test(message) ? RATE_LIMITED : code,
      message,
    })),
};

const tokenReply = z.object({ access_token: z.string(), expires_in: z.coerce.number() });

export const sha512 = (fields: string[]): string => hash('sha512', fields.join('|'));

/** PayU's two APIs: payment links under an OAuth token, and commands under the merchant's key and salt. */
export class PayuApi {
  readonly #settings: PayuSettings;
  #token?: { value: string; staleAtMs: number };

  constructor(settings: PayuSettings) {
    this.#settings = settings;
  }

  async links<T>(request: ApiRequest, result: z.ZodType<T>): Promise<Answer<T>> {
    if (!this.#token || this.#token.staleAtMs <= Date.now()) {
      const grant = await this.#requestToken();
      if (grant.status !== 'answered') return { status: 'not_sent', cause: `No access token. ${grant.cause}` };
      const { access_token: value, expires_in: seconds } = grant.reply;
      this.#token = { value, staleAtMs: Date.now() + seconds * SECOND_MS - MINUTE_MS };
    }
    // PayU's pages disagree on the name of the merchant's header.
    const merchantId = String(this.#settings.merchant_id);
    const headers = { authorization: `Bearer ${this.#token.value}`, merchantId, mid: merchantId };
    const envelope = z.object({ status: z.literal('0'), result }).transform((reply) => reply.result as T);
    const answer = await call(this.#host('links'), { ...request, headers }, envelope);
    // The token may have been revoked.
    if (answer.status === 'not_sent') this.#token = undefined;
    return answer;
  }

  command<T>(command: string, vars: { var1: string; var2?: string; var3?: string }, reply: z.ZodType<T>) {
    const { key, salt } = this.#settings;
    const form = { key, command, ...vars, hash: sha512([key, command, vars.var1, salt]) };
    return call(this.#host('commands'), { method: 'POST', path: '/merchant/postservice.php?form=2', form }, reply);
  }

  #requestToken() {
    const { client_id, client_secret } = this.#settings;
    const form = { client_id, client_secret, grant_type: 'client_credentials', scope: SCOPE };
    return call(this.#host('tokens'), { method: 'POST', path: '/oauth/token', form }, tokenReply);
  }

  #host(purpose: keyof typeof REFUSALS): Api {
    const { mode, timeout_ms: timeoutMs, client_secret: clientSecret, salt } = this.#settings;
    return {
      title: 'PayU',
      origin: originOf(this.#settings, HOSTS[mode][purpose]),
      headers: {},
      timeoutMs,
      secrets: [clientSecret, salt, ...(this.#token ? [this.#token.value] : [])],
      refusal: REFUSALS[purpose],
    };
  }
}
