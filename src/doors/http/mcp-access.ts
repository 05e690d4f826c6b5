import type { FastifyRequest } from 'fastify';
import { anonymousCaller } from '../../authority/anonymous.ts';
import { type Caller, checkAddress } from '../../authority/callers.ts';
import { isKeySecret } from '../../authority/keys.ts';
import { baseAt, type Resource, scopesAt, shopOf, urlOf } from '../../authority/oauth/resources.ts';
import { callerWithToken } from '../../authority/oauth/tokens.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Services } from '../door.ts';
import { bearerOf } from './access.ts';
import { Challenge } from './errors.ts';
import { enforceRateLimit, limitCredential, limitUnauthenticated } from './rate-limits.ts';

export const RESOURCE_METADATA_PATH = '/.well-known/oauth-protected-resource';

const bases = new WeakMap<FastifyRequest, string>();

const resourceAt = (base: string, request: FastifyRequest): Resource => ({
  base,
  shopId: (request.params as { shop?: string }).shop,
  readOnly: request.routeOptions.url?.endsWith('/read-only') ?? false,
});

/** The MCP endpoint that a request is for, or asks about. */
export async function resourceOf(services: Services, request: FastifyRequest): Promise<Resource> {
  const base = await baseAt(services, request.host);
  bases.set(request, base);
  return resourceAt(base, request);
}

/** The value of WWW-Authenticate that leads a client to sign in, for a request that `admitToMcp` has seen. */
export function challengeFor(services: Services, request: FastifyRequest): string {
  const resource = resourceAt(bases.get(request) ?? services.publicUrl(), request);
  const { origin, pathname } = new URL(urlOf(resource));
  const metadata = `${origin}${RESOURCE_METADATA_PATH}${pathname}`;
  return `Bearer resource_metadata="${metadata}", scope="${scopesAt(resource).join(' ')}"`;
}

async function withoutBearer(services: Services, request: FastifyRequest, resource: Resource): Promise<Caller> {
  const { id, mcp } = await shopOf(services, resource);
  if (!mcp?.anonymous_reads) {
    throw new Refusal('unauthenticated', 'unauthorized', 'Sign in, or send a key as Authorization: Bearer <key>.');
  }
  await enforceRateLimit(request, { name: 'anonymous', maxPerMinute: mcp.anonymous_per_minute, perNetwork: true }, id);
  return anonymousCaller(services, id);
}

/** A token is looked up each time, as only a real 401 makes a client sign in again. A key may come from memory. */
async function identify(services: Services, request: FastifyRequest): Promise<Caller> {
  const resource = await resourceOf(services, request);
  const bearer = bearerOf(request);
  if (!bearer) return withoutBearer(services, request, resource);
  const caller = await (isKeySecret(bearer)
    ? services.callers.identify(bearer)
    : callerWithToken(services, bearer, resource));
  if ((resource.shopId ?? caller.shop.id) === caller.shop.id) return caller;
  throw new Refusal('unauthenticated', 'unauthorized', 'This key belongs to another shop.');
}

/**
 * Finds who is calling an MCP route: a key, a person's grant, or anyone where the shop allows it. The door has still to
 * check each tool, and to take the caller from `callerOf` once the body has arrived, which checks a key's signature.
 */
export async function admitToMcp(services: Services, request: FastifyRequest): Promise<Caller> {
  const caller = await identify(services, request).catch(async (error) => {
    if (!(error instanceof Refusal) || error.passing) throw error;
    await limitUnauthenticated(request);
    if (error.kind !== 'unauthenticated') throw error;
    const fault = bearerOf(request) ? ', error="invalid_token"' : '';
    throw new Challenge(error, challengeFor(services, request) + fault);
  });
  request.caller = caller;
  checkAddress(caller.key, () => request.ip);
  await limitCredential(request, caller.key);
  return caller;
}
