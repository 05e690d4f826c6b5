import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { nameOf, type Staff } from '../../authority/operators/roles.ts';
import { type Answer, type Origin, transactOnce } from '../../platform/idempotency.ts';
import { slug } from '../../shops/fields.ts';
import type { Services } from '../door.ts';
import { idempotencyFrom } from '../http/access.ts';
import { flatError, markReplayed } from '../http/errors.ts';

export const SHOPS = '/admin/v1/shops';
export const SHOP = `${SHOPS}/:shop`;

export const inShop = z.object({ shop: slug });
export const oneInShop = inShop.extend({ id: z.string() });

declare module 'fastify' {
  interface FastifyRequest {
    staff?: Staff;
  }
}

export function staffOf({ staff }: FastifyRequest): Staff {
  if (!staff) throw new Error('This route is outside the admin door');
  return staff;
}

/** Whom to record an action under: the operator's email, or `admin` for the admin key. */
export const actorName = (request: FastifyRequest): string => nameOf(staffOf(request));

/** A route's options, with what every admin route shares filled in. */
export const described = <Parts extends object, Body extends z.ZodType>(
  summary: string,
  parts: Parts,
  answer: Body,
  status = 200,
) => ({
  schema: {
    tags: ['Admin'],
    summary,
    security: [{ admin: [] }, { operator: [] }] as Record<string, string[]>[],
    ...parts,
    response: { [status]: answer, default: flatError } as unknown as { 200: Body; 201: Body },
  },
});

export const originOf = (
  services: Services,
  request: FastifyRequest,
  operation: string,
  body = request.body,
): Origin => ({
  actor: actorName(request),
  operation,
  idempotency: idempotencyFrom(services, request, actorName(request), body),
});

export function unwrap<T>(reply: FastifyReply, { value, replayed }: Answer<T>): T {
  if (replayed) markReplayed(reply);
  return value;
}

/** For a POST that answers the same each time by its nature: its idempotency key has only to notice another body. */
export async function takeKey(
  services: Services,
  request: FastifyRequest,
  reply: FastifyReply,
  operation: string,
): Promise<void> {
  const origin = originOf(services, request, operation);
  const { shop = '' } = request.params as { shop?: string };
  if (origin.idempotency) unwrap(reply, await transactOnce(services, shop, origin, async () => null));
}
