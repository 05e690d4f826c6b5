import { randomInt } from 'node:crypto';
import { expect } from 'vitest';
import { send } from './http.ts';
import { uniqueName } from './installation.ts';

export const PASSWORD = 'a password for the tests';

export const tokenIn = (url) => new URL(url).hash.replace('#token=', '');

/** Calls the admin API as the console's pages do, and keeps the cookie. */
export class TestOperator {
  constructor(server, email = `${uniqueName('operator')}@shop.example`) {
    Object.assign(this, { server, email, address: `10.${[0, 0, 0].map(() => randomInt(256)).join('.')}` });
  }

  /** Invites someone new to a shop, and signs them in with the link. */
  static async of(shop, role) {
    const operator = new TestOperator(shop.server);
    const { status, text } = await operator.accept(await shop.admin('POST', '/operators', operator.as(role)));
    expect(status, text).toBe(200);
    return operator;
  }

  as(role) {
    return { email: this.email, role };
  }

  async call(method, path, body, headers) {
    const response = await send(method, `${this.server.url}/admin/v1${path}`, {
      body,
      headers: { cookie: this.cookie, 'tillgate-console': '1', 'x-forwarded-for': this.address, ...headers },
    });
    this.cookie = response.cookies[0]?.split(';')[0] ?? this.cookie;
    return response;
  }

  in(shop, method, path, body, headers) {
    return this.call(method, `/shops/${shop.id}${path}`, body, headers);
  }

  accept(invitation, password = PASSWORD) {
    return this.call('POST', '/session/link', { token: tokenIn(invitation.body.url), password });
  }

  signIn(password = PASSWORD) {
    return this.call('POST', '/session', { email: this.email, password });
  }
}
