import type { Interaction, InteractionResults, Provider } from 'oidc-provider';
import { notFound } from '../../core/refusal.ts';
import { newId } from '../../platform/ids.ts';
import type { Shop } from '../../shops/shop.ts';
import { type Caps, createGrant, personalPolicy } from './grants.ts';
import type { Person } from './people.ts';
import { type Authority, parseResource, shopOf } from './resources.ts';
import { SCOPES, type Scope } from './scopes.ts';

const MAX_NAME_CHARS = 60;

/** A client, as a person is shown it. */
export interface Applicant {
  id: string;
  /** Its own claim, which nobody has checked. */
  name: string;
  /** The host of its metadata document, which is proof that it controls that host. */
  publisher?: string;
  redirectUri: URL;
}

/** The grant's id is chosen early, so that a form that is sent twice makes one grant. */
type Progress = { person: Person; grantId: string };

/** Invisible characters could turn the page's own words around. */
function readableName(claimed = ''): string {
  const letters = [...claimed.replace(/[\p{C}\s]+/gu, ' ').trim()];
  if (letters.length > MAX_NAME_CHARS) return `${letters.slice(0, MAX_NAME_CHARS).join('')}…`;
  return letters.join('') || 'An unnamed app';
}

/** One person's way from a client's request to their answer. */
export class SignIn {
  readonly #authority: Authority;
  readonly #provider: Provider;
  readonly #interaction: Interaction;
  readonly shop: Shop;
  readonly client: Applicant;

  private constructor(
    authority: Authority,
    provider: Provider,
    interaction: Interaction,
    shop: Shop,
    client: Applicant,
  ) {
    this.#authority = authority;
    this.#provider = provider;
    this.#interaction = interaction;
    this.shop = shop;
    this.client = client;
  }

  static async of(authority: Authority, provider: Provider, interaction: Interaction): Promise<SignIn> {
    const { client_id: id = '', redirect_uri = '', resource = '' } = interaction.params as Record<string, string>;
    const [client, endpoint] = [await provider.Client.find(id), parseResource(resource)];
    if (!client || !endpoint) throw notFound('sign-in');
    const name = readableName(client.clientName);
    const applicant = { id, name, publisher: URL.parse(id)?.host, redirectUri: new URL(redirect_uri) };
    return new SignIn(authority, provider, interaction, await shopOf(authority, endpoint), applicant);
  }

  get id(): string {
    return this.#interaction.uid;
  }

  get person(): Person | undefined {
    return this.#progress?.person;
  }

  get asked(): Scope[] {
    return SCOPES.filter((scope) => String(this.#interaction.params.scope).split(' ').includes(scope));
  }

  async recognise(person: Person): Promise<void> {
    await this.#keep({ progress: { person, grantId: newId('grant') } satisfies Progress });
  }

  /** Grants those of `wanted` that the client asked for. Answers where the browser goes next, as `deny` does. */
  async allow(wanted: readonly Scope[], caps: Caps): Promise<string> {
    const progress = this.#progress;
    if (!progress) throw notFound('sign-in');
    const { person, grantId } = progress;
    const { id: clientId, name: clientName } = this.client;
    const scopes = this.asked.filter((scope) => wanted.includes(scope));
    const policy = personalPolicy(this.shop, person.email, caps, this.#authority.clock.nowMs());
    const terms = { person, clientId, clientName, scopes, policy };
    await createGrant(this.#authority, { id: grantId, shopId: this.shop.id, ...terms });

    const grant = Object.assign(new this.#provider.Grant({ accountId: person.id, clientId }), { jti: grantId });
    const resource = String(this.#interaction.params.resource);
    const declined = this.asked.filter((scope) => !scopes.includes(scope));
    grant.addResourceScope(resource, scopes.join(' '));
    if (declined.length > 0) grant.rejectResourceScope(resource, declined.join(' '));
    await grant.save();
    return this.#keep({ progress, login: { accountId: person.id, remember: false }, consent: { grantId } });
  }

  deny(): Promise<string> {
    return this.#keep({ error: 'access_denied', error_description: 'The person did not allow access.' });
  }

  get #progress(): Progress | undefined {
    return this.#interaction.result?.progress as Progress | undefined;
  }

  async #keep(result: InteractionResults): Promise<string> {
    this.#interaction.result = result;
    await this.#interaction.persist();
    return this.#interaction.returnTo;
  }
}
