import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import { VERSION } from '../platform/version.ts';
import type { App } from './door.ts';
import { declareIdempotencyHeader } from './http/idempotency-header.ts';
import { limitUnauthenticated } from './http/rate-limits.ts';

const bearer = (description: string) => ({ type: 'http', scheme: 'bearer', description }) as const;

const operator = {
  type: 'apiKey',
  in: 'cookie',
  name: 'tillgate_console',
  description: 'Set by POST /admin/v1/session. A write also needs the header Tillgate-Console: 1.',
} as const;

/** The OpenAPI document, made from the schemas of the routes registered after this, and a page to browse it. */
export async function registerApiDocs(app: App, basePath: string): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Tillgate', version: VERSION, description: 'Amounts are integers of minor units.' },
      ...(basePath && { servers: [{ url: basePath }] }),
      components: { securitySchemes: { key: bearer("A shop's key."), admin: bearer('TILLGATE_ADMIN_KEY.'), operator } },
    },
    transform: (route) => jsonSchemaTransform({ ...route, schema: declareIdempotencyHeader(route.schema) }),
    transformObject: jsonSchemaTransformObject,
  });
  await app.register(swaggerUi, {
    routePrefix: '/docs',
    indexPrefix: basePath,
    uiHooks: { onRequest: limitUnauthenticated },
    staticCSP: "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
  });
}
