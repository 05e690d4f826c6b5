import type { FastifySchema } from 'fastify';
import { z } from 'zod';
import { MAX_IDEMPOTENCY_KEY_CHARS } from './access.ts';

declare module 'fastify' {
  interface FastifySchema {
    /** Whether the route honours the Idempotency-Key header. The OpenAPI document then declares it. */
    idempotent?: boolean;
  }
}

const idempotencyHeader = {
  'Idempotency-Key': z
    .string()
    .max(MAX_IDEMPOTENCY_KEY_CHARS)
    .optional()
    .describe('Makes the request safe to retry for 24 hours. The same key with another body is 422.'),
};

/** Adds the header to the schema of an `idempotent` route, for the OpenAPI document. The handler validates it. */
export function declareIdempotencyHeader(schema: FastifySchema): FastifySchema {
  if (!schema?.idempotent) return schema;
  const headers = schema.headers instanceof z.ZodObject ? schema.headers : z.object({});
  return { ...schema, headers: headers.extend(idempotencyHeader) };
}
