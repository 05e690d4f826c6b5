import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { type Precondition, unquoteEtag } from '../../core/precondition.ts';

export const preconditionHeaders = z.looseObject({
  'If-Match': z
    .string()
    .optional()
    .describe('The ETag header of the last read or write. If the resource has changed since, the response is 412.'),
  'If-None-Match': z.string().optional().describe('With `*`, the response is 412 if the resource exists.'),
});

const parseEtags = (header: string | undefined): string[] | undefined => header?.split(',').map(unquoteEtag);

/** Returns undefined for an unconditional request. */
export function readPrecondition({ headers }: FastifyRequest): Precondition | undefined {
  const [ifMatch, ifNoneMatch] = [headers['if-match'], headers['if-none-match']].map(parseEtags);
  return (ifMatch ?? ifNoneMatch) && { ifMatch, ifNoneMatch };
}

export function setEtag(reply: FastifyReply, etag: string | undefined): void {
  if (etag) reply.header('etag', `"${etag}"`);
}
