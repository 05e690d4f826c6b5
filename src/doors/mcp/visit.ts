import type { FastifyReply, FastifyRequest } from 'fastify';
import { authorise, type Caller } from '../../authority/callers.ts';
import { Refusal } from '../../core/refusal.ts';
import { onlySearches } from '../../shops/shop.ts';
import type { Services } from '../door.ts';
import { callerOf } from '../http/access.ts';
import type { Operation } from '../operations/operation.ts';
import { SEARCH_DESCRIPTIONS } from './search-only.ts';

/** One admitted request. Nothing outlives it, so any process can answer the next. */
export interface Visit {
  request: FastifyRequest;
  reply: FastifyReply;
  caller: Caller;
  /** What its endpoint serves, by name. */
  operations: ReadonlyMap<string, Operation>;
  /** The tool that it calls, if the endpoint and the shop have it. */
  called?: Operation;
  /** Set when the call's commit finds the credential revoked, which is a 401 and no tool's result. */
  revoked?: Refusal;
}

export const isOffered = async (
  services: Services,
  { shop }: Caller,
  { name, offeredBy }: Operation,
): Promise<boolean> => (!onlySearches(shop) || name in SEARCH_DESCRIPTIONS) && (offeredBy?.(shop, services) ?? true);

/** A batch would be many calls for one count against the rate limit. MCP dropped batches in 2025-06-18. */
function messageOf({ body }: FastifyRequest): { method?: unknown; params?: { name?: string } } {
  if (typeof body === 'object' && body !== null && !Array.isArray(body)) return body;
  throw new Refusal('invalid', 'invalid', 'The body must be one JSON-RPC message.');
}

/** Holds a request to its credential. A call may rest on what this process remembers, since its commit checks that. */
export async function visitOf(
  services: Services,
  request: FastifyRequest,
  reply: FastifyReply,
  operations: Visit['operations'],
): Promise<Visit> {
  const visit = { request, reply, operations, caller: callerOf(request) };
  const { key } = visit.caller;
  const { method, params } = messageOf(request);
  const named = method === 'tools/call' ? operations.get(params?.name ?? '') : undefined;
  if (named) authorise(key, named.name, () => request.ip);
  if (named && (await isOffered(services, visit.caller, named))) return { ...visit, called: named };

  const caller = { key, shop: (await services.callers.read(key.secretHash)).shop };
  return { ...visit, caller, called: named && (await isOffered(services, caller, named)) ? named : undefined };
}
