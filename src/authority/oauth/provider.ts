import { createPrivateKey } from 'node:crypto';
import { type ClientMetadata, type Configuration, errors, type KoaContextWithOIDC, Provider } from 'oidc-provider';
import { Refusal } from '../../core/refusal.ts';
import type { Secrets } from '../../platform/secrets.ts';
import type { Targets } from '../../platform/targets.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../platform/time.ts';
import { adapterFor } from './adapter.ts';
import { GRANT_MS } from './grants.ts';
import { CLIENT_AUTH_METHODS, CLIENT_SIGNING_ALGORITHMS, PATHS } from './protocol.ts';
import { type Authority, ownResource, scopesAt, shopOf } from './resources.ts';

const LIFETIMES_MS = {
  AccessToken: 15 * MINUTE_MS,
  AuthorizationCode: MINUTE_MS,
  Grant: GRANT_MS,
  Interaction: 30 * MINUTE_MS,
  RefreshToken: 30 * DAY_MS,
  Session: MINUTE_MS,
};
const MAX_CLIENT_BYTES = 8 * 1024;
const ED25519_PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** The library insists on a key, though with opaque tokens and no ID tokens it signs nothing. */
function signingKey(secrets: Secrets) {
  const key = Buffer.concat([ED25519_PKCS8_PREFIX, Buffer.from(secrets.keyedHash('oauth signing key'), 'base64url')]);
  return createPrivateKey({ key, format: 'der', type: 'pkcs8' }).export({ format: 'jwk' });
}

/** Runs before the library's own checks, on a registration (which alone has a `ctx`) and on a metadata document. */
function tidyClient(ctx: KoaContextWithOIDC | undefined, client: ClientMetadata): void {
  if (ctx && Buffer.byteLength(JSON.stringify(client)) > MAX_CLIENT_BYTES) {
    throw new errors.InvalidClientMetadata(`client metadata may be ${MAX_CLIENT_BYTES} bytes at most`);
  }
  // The person decides the scope, and a sector is only another URL to fetch.
  delete client.scope;
  delete client.sector_identifier_uri;
  // Desktop clients seldom say that they are native. As such, they may use http only on loopback, and on any port.
  const uris: unknown[] = [client.redirect_uris].flat();
  if (uris.some((uri) => typeof uri === 'string' && !/^https:/i.test(uri))) client.application_type = 'native';
}

async function describeResource(authority: Authority, { oidc }: KoaContextWithOIDC, url: string) {
  const { params = {}, route } = oidc;
  if (Array.isArray(params.resource)) throw new errors.InvalidTarget('name one resource');
  const resource = await ownResource(authority, url);
  if (!resource) throw new errors.InvalidTarget(`resource must be an MCP URL such as ${authority.publicUrl()}/mcp`);
  await shopOf(authority, resource).catch((error) => {
    throw error instanceof Refusal ? new errors.InvalidTarget('resource names no shop') : error;
  });
  const offered = scopesAt(resource);
  if (route === 'authorization') {
    // Clients ask for no scope, or for ones that are not ours. Booking is no use without reading.
    const asked = oidc.requestParamScopes;
    params.scope = asked.has('read') && !asked.has('book') ? 'read' : offered.join(' ');
  }
  return { audience: url, scope: offered.join(' '), accessTokenFormat: 'opaque' as const };
}

function featuresFor(authority: Authority): Configuration['features'] {
  const off = { enabled: false };
  return {
    clientIdMetadataDocument: { enabled: true, ack: 'draft-03' },
    registration: { enabled: true, issueRegistrationAccessToken: false },
    resourceIndicators: {
      defaultResource: () => `${authority.publicUrl()}/mcp`,
      getResourceServerInfo: (ctx, url) => describeResource(authority, ctx, url),
    },
    revocation: { enabled: true, allowedPolicy: (_ctx, client, token) => token.clientId === client.clientId },
    devInteractions: off,
    dPoP: off,
    pushedAuthorizationRequests: off,
    rpInitiatedLogout: off,
    userinfo: off,
  };
}

/** OAuth 2.1 and no more. A default left in place would print a notice on stdout, so each one in use is stated. */
export function createProvider(
  authority: Authority,
  targets: Targets,
  renderError: Configuration['renderError'],
): Provider {
  const { secrets, log } = authority;
  const issuer = authority.publicUrl();
  const provider = new Provider(issuer, {
    adapter: (model) => adapterFor(authority, model),
    features: featuresFor(authority),
    routes: {
      authorization: PATHS.authorize,
      token: PATHS.token,
      registration: PATHS.register,
      revocation: PATHS.revoke,
    },
    interactions: { url: (_ctx, { uid }) => `${issuer}${PATHS.signIn}/${uid}` },
    renderError,
    ttl: Object.fromEntries(Object.entries(LIFETIMES_MS).map(([model, ms]) => [model, ms / SECOND_MS])),
    responseTypes: ['code'],
    pkce: { required: () => true },
    issueRefreshToken: (_ctx, client) => client.grantTypeAllowed('refresh_token'),
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    revokeGrantPolicy: () => true,
    findAccount: (_ctx, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    clientAuthMethods: CLIENT_AUTH_METHODS,
    clientDefaults: { grant_types: ['authorization_code', 'refresh_token'], id_token_signed_response_alg: 'EdDSA' },
    // The validator runs once for each property that is named here.
    extraClientMetadata: {
      properties: ['software_id'],
      validator: (ctx, _name, _value, client) => tidyClient(ctx, client),
    },
    // No endpoint that a script can call takes a cookie.
    clientBasedCORS: () => true,
    enabledJWA: { clientAuthSigningAlgValues: CLIENT_SIGNING_ALGORITHMS },
    cookies: {
      keys: [secrets.keyedHash('oauth cookies')],
      names: { session: 'tillgate_session', interaction: 'tillgate_sign_in', resume: 'tillgate_resume' },
    },
    jwks: { keys: [signingKey(secrets)] },
    // Strangers choose these URLs, so not even the sandbox calls one over http.
    fetch: async (url, init) => {
      if (new URL(String(url)).protocol !== 'https:') throw new Error('A client may name only https URLs');
      return targets.fetch(String(url), init);
    },
  });
  // The door writes the forwarding headers, from the public URL.
  provider.proxy = true;
  provider.on('server_error', (_ctx, err) => log.error({ err }, 'An OAuth request failed'));
  return provider;
}
