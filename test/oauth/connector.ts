import { hash, randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { openPage, postForm } from '../support/buyer.ts';
import { send } from '../support/http.ts';
import { uniqueName } from '../support/installation.ts';
import { admin } from '../support/shop.ts';
import { waitUntil } from '../support/tillgate.ts';

/** Never called: a test stops at the redirect. */
export const REDIRECT_URI = 'https://assistant.example/callback';

/** Limits go by address, and a test file is many people. Its server takes loopback for a proxy. */
export const BEHIND_A_PROXY = { TILLGATE_TRUSTED_PROXIES: '127.0.0.1' };
const fromSomewhere = () => ({ 'x-forwarded-for': `2001:db8:${randomBytes(2).toString('hex')}::1` });

export const newEmail = () => `${uniqueName('person')}@example.com`;

/** The code in the `count`th mail to this address. */
export const mailedCode = (server, email, count = 1) =>
  waitUntil(async () => {
    const mails = (await admin(server, 'GET', '/sandbox/inbox')).body.data.filter(({ to }) => to === email);
    expect(mails).toHaveLength(count);
    return /^\d{6}$/m.exec(mails[0].text)[0];
  });

/** Keeps cookies, and follows redirects for as long as they stay on loopback. */
export class Visitor {
  cookies = new Map();

  open(url) {
    return this.#follow(url, () => openPage(url, this.#headers));
  }

  submit(page, name, typed) {
    const { action, values } = page.forms.find((form) => form.action.endsWith(`/${name}`));
    return this.#follow(action, () => postForm(action, { ...values, ...typed }, this.#headers));
  }

  get #headers() {
    return { ...fromSomewhere(), cookie: [...this.cookies].map((pair) => pair.join('=')).join('; ') };
  }

  async #follow(url, request) {
    const page = await request();
    for (const [, name, value] of page.cookies.map((cookie) => /^(.+?)=([^;]*)/.exec(cookie))) {
      this.cookies.set(name, value);
    }
    if (!page.headers.location) return { ...page, url };
    const next = new URL(page.headers.location, url);
    return next.hostname === '127.0.0.1' ? this.open(next.href) : { answer: Object.fromEntries(next.searchParams) };
  }
}

export const register = (server, metadata) =>
  send('POST', `${server.url}/oauth/register`, {
    headers: fromSomewhere(),
    body: {
      client_name: 'Test Assistant',
      redirect_uris: [REDIRECT_URI],
      token_endpoint_auth_method: 'none',
      ...metadata,
    },
  });

export const mcp = (url, bearer, method = 'tools/list', params = undefined) =>
  send('POST', url, {
    body: { jsonrpc: '2.0', id: 1, method, params },
    headers: { authorization: bearer && `Bearer ${bearer}`, accept: 'application/json, text/event-stream' },
  });

export const resultOf = ({ body, text }) => (body ?? JSON.parse(/^data: (.*)/m.exec(text)[1])).result;

export const toolsAt = async (url, bearer) => resultOf(await mcp(url, bearer)).tools.map(({ name }) => name);

/** An OAuth client, spelt out, and the browser of the person who uses it. */
export class Connector {
  verifier = randomBytes(32).toString('base64url');
  visitor = new Visitor();

  constructor(shop, clientId, path = '/mcp') {
    Object.assign(this, { server: shop.server, clientId, resource: `${shop.server.url}/shops/${shop.id}${path}` });
  }

  static async at(shop, metadata, path) {
    return new Connector(shop, (await register(shop.server, metadata)).body.client_id, path);
  }

  /** A parameter set to undefined is left out. */
  begin(parameters) {
    const all = {
      client_id: this.clientId,
      response_type: 'code',
      redirect_uri: REDIRECT_URI,
      resource: this.resource,
      code_challenge: hash('sha256', this.verifier, 'base64url'),
      code_challenge_method: 'S256',
      ...parameters,
    };
    const query = new URLSearchParams(Object.entries(all).filter(([, value]) => value !== undefined));
    return this.visitor.open(`${this.server.url}/oauth/authorize?${query}`);
  }

  async askForCode(email, parameters) {
    return this.visitor.submit(await this.begin(parameters), 'email', { email });
  }

  /** Answers the consent page. `count` is which of the mails to this address it will be. */
  async signIn({ email = newEmail(), count = 1, ...parameters } = {}) {
    const page = await this.askForCode(email, parameters);
    return this.visitor.submit(page, 'code', { code: await mailedCode(this.server, email.toLowerCase(), count) });
  }

  async allow(consentPage, typed) {
    return (await this.visitor.submit(consentPage, 'allow', typed)).answer.code;
  }

  async connect({ access, ...options } = {}) {
    const { status, text, body } = await this.exchange(
      await this.allow(await this.signIn(options), access && { access }),
    );
    expect(status, text).toBe(200);
    return body;
  }

  post(endpoint, values, server = this.server) {
    return postForm(`${server.url}/oauth/${endpoint}`, { client_id: this.clientId, ...values }, fromSomewhere());
  }

  exchange(code, values) {
    const proof = { code, code_verifier: this.verifier, redirect_uri: REDIRECT_URI };
    return this.post('token', { grant_type: 'authorization_code', ...proof, ...values });
  }

  refresh({ refresh_token }, values, server) {
    return this.post('token', { grant_type: 'refresh_token', refresh_token, ...values }, server);
  }

  async statusWith({ access_token }) {
    return (await mcp(this.resource, access_token)).status;
  }
}
