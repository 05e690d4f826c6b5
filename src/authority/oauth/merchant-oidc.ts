import { LRUCache } from 'lru-cache';
import type { Configuration } from 'openid-client';
import { z } from 'zod';
import type { Targets } from '../../platform/targets.ts';
import { HOUR_MS } from '../../platform/time.ts';
import type { Shop } from '../../shops/shop.ts';
import type { OidcSettings } from '../../shops/sign-in-settings.ts';
import { type Person, personWith, SignInFailure } from './people.ts';
import type { Authority } from './resources.ts';

const library = () => import('openid-client');

/** Amazon Cognito writes `email_verified` as text. */
const verifiedClaims = z.object({ email: z.email().max(254), email_verified: z.literal([true, 'true']) });

/** One trip to the merchant's provider and back. */
export interface Trip {
  shop: Shop;
  oidc: OidcSettings;
  signInId: string;
  redirectUri: string;
}

/** Signs people in through a merchant's own OpenID Connect provider. */
export class MerchantOidc {
  /** A shop's settings are a new object whenever its document changes. */
  readonly #discovered = new LRUCache<OidcSettings, Configuration>({ max: 1000, ttl: HOUR_MS });
  readonly #authority: Authority;
  readonly #targets: Targets;

  constructor(authority: Authority, targets: Targets) {
    this.#authority = authority;
    this.#targets = targets;
  }

  authorizationUrl(trip: Trip): Promise<string> {
    return this.#talk(trip, async (configuration) => {
      const { buildAuthorizationUrl, calculatePKCECodeChallenge } = await library();
      const { expectedState, expectedNonce, pkceCodeVerifier } = this.#checksFor(trip);
      return buildAuthorizationUrl(configuration, {
        redirect_uri: trip.redirectUri,
        scope: 'openid email',
        state: expectedState,
        nonce: expectedNonce,
        code_challenge: await calculatePKCECodeChallenge(pkceCodeVerifier),
        code_challenge_method: 'S256',
      }).href;
    });
  }

  /** `search` is the query string that the provider sent the browser back with. */
  async personFrom(trip: Trip, search: string): Promise<Person> {
    const claims = await this.#talk(trip, async (configuration) => {
      const { authorizationCodeGrant, fetchUserInfo } = await library();
      const returned = new URL(trip.redirectUri + search);
      const tokens = await authorizationCodeGrant(configuration, returned, this.#checksFor(trip));
      const idToken = tokens.claims();
      if (!idToken || (idToken.email !== undefined && idToken.email_verified !== undefined)) return idToken;
      return fetchUserInfo(configuration, tokens.access_token, idToken.sub);
    });
    const { data } = verifiedClaims.safeParse(claims);
    if (!data) throw new SignInFailure(`Your ${trip.shop.name} account needs a verified email address.`);
    return personWith(this.#authority, trip.shop, data.email);
  }

  /** Derived, so that there is nothing to store and any process can take the answer. */
  #checksFor({ signInId }: Trip) {
    const deriveSecret = (purpose: string) => this.#authority.secrets.keyedHash(`oidc ${purpose} ${signInId}`);
    return {
      expectedState: signInId,
      expectedNonce: deriveSecret('nonce'),
      pkceCodeVerifier: deriveSecret('verifier'),
    };
  }

  async #talk<T>({ shop, oidc }: Trip, ask: (configuration: Configuration) => Promise<T>): Promise<T> {
    try {
      return await ask(this.#discovered.get(oidc) ?? (await this.#discover(oidc)));
    } catch (failure) {
      // The error as a whole may hold the provider's reply, tokens and all.
      const { message, error } = failure as Error & { error?: string };
      this.#authority.log.warn({ shop: shop.id, cause: message, error }, 'A sign-in through sign_in.oidc failed');
      throw new SignInFailure(`Signing in with ${shop.name} did not work. Try again.`);
    }
  }

  async #discover(oidc: OidcSettings): Promise<Configuration> {
    const { allowInsecureRequests, ClientSecretBasic, ClientSecretPost, customFetch, discovery } = await library();
    const configuration = await discovery(
      new URL(oidc.issuer),
      oidc.client_id,
      undefined,
      (server, ...rest) => {
        const basic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
        (basic ? ClientSecretBasic : ClientSecretPost)(oidc.client_secret)(server, ...rest);
      },
      {
        [customFetch]: (url: string, init: object) => this.#targets.fetch(url, init),
        execute: this.#authority.sandbox ? [allowInsecureRequests] : [],
      },
    );
    this.#discovered.set(oidc, configuration);
    return configuration;
  }
}
