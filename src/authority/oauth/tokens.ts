import { Refusal } from '../../core/refusal.ts';
import type { Caller } from '../callers.ts';
import { inPlaceOfSecret } from '../keys.ts';
import { isWelcome } from './people.ts';
import { findRecord } from './records.ts';
import { type Authority, covers, parseResource, type Resource } from './resources.ts';
import { toolsIn } from './scopes.ts';

const refused = (message: string) => new Refusal('unauthenticated', 'unauthorized', message);

/** Tokens are never remembered, so expiry and revocation hold at the very next call. */
export async function callerWithToken(authority: Authority, bearer: string, resource: Resource): Promise<Caller> {
  const token = await findRecord(authority, 'AccessToken', bearer);
  if (!token?.grantId) throw refused('The key or access token is unknown, has expired or has been revoked.');
  const audience = parseResource(String(token.aud));
  if (!audience || !covers(audience, resource)) throw refused(`This access token is for ${token.aud}.`);
  const { key, shop } = await authority.callers.read(inPlaceOfSecret(token.grantId));
  if (!key.person || !isWelcome(shop, key.person.email)) throw refused('This address may no longer use the shop.');
  // A refresh may ask for less than was granted.
  const tools = toolsIn(token.scope?.split(' ') ?? []).filter((tool) => key.settings.tools?.includes(tool));
  return { key: { ...key, settings: { ...key.settings, tools } }, shop };
}
