import { once } from 'node:events';
import { createServer } from 'node:http';
import { Provider } from 'oidc-provider';
import { onTestFinished } from 'vitest';

/** Gives a shop an OpenID Connect provider of its own, on loopback, where whoever has `claims` is already signed in. */
export async function startMerchantProvider(shop, claims) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const client = { client_id: 'tillgate', client_secret: 'the-client-secret' };
  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [`${shop.server.url}/oauth/callback/${shop.id}`] }],
    claims: { email: ['email', 'email_verified'] },
    features: { devInteractions: { enabled: false } },
    findAccount: (_ctx, sub) => ({ accountId: sub, claims: () => ({ sub, ...claims }) }),
    pkce: { required: () => true },
    ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
  });
  server.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return provider.callback()(request, response);
    const grant = new provider.Grant({ accountId: 'test-person', clientId: client.client_id });
    grant.addOIDCScope('openid email');
    const result = { login: { accountId: 'test-person' }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  });
  const oidc = { issuer, ...client };
  await shop.change({ sign_in: { oidc } });
  return oidc;
}
