import type { IncomingMessage } from 'node:http';
import cors from '@fastify/cors';
import Fastify, { type FastifyBaseLogger, type FastifyError, LogController } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { Refusal } from '../core/refusal.ts';
import type { Config } from '../platform/config.ts';
import { MINUTE_MS } from '../platform/time.ts';
import { acpDoor } from './acp/door.ts';
import { ECHOED } from './acp/endpoint.ts';
import { adminDoor } from './admin/door.ts';
import { inboxDoor } from './admin/inbox.ts';
import { consoleDoor } from './console/door.ts';
import { registerApiDocs } from './docs.ts';
import type { App, Door, Services } from './door.ts';
import { watch } from './health.ts';
import { limitAdmission } from './http/admission.ts';
import { traceBarred } from './http/barring.ts';
import { refuseConnection, sendFailure } from './http/errors.ts';
import { registerSecurityHeaders } from './http/headers.ts';
import { acceptJson, MAX_BODY_BYTES } from './http/json.ts';
import { registerRateLimits } from './http/rate-limits.ts';
import { validatorCompiler } from './http/validation.ts';
import { basePath } from './links.ts';
import { mcpDoor } from './mcp/door.ts';
import { oauthDoor } from './oauth/door.ts';
import { pagesDoor } from './pages/door.ts';
import { restDoor } from './rest/door.ts';
import { webhooksDoor } from './webhooks/door.ts';

const DOORS: Door[] = [
  acpDoor,
  restDoor,
  mcpDoor,
  adminDoor,
  inboxDoor,
  webhooksDoor,
  pagesDoor,
  oauthDoor,
  consoleDoor,
];

/** The whole HTTP surface, apart from any listener. */
export async function buildApp(
  services: Services,
  config: Pick<Config, 'trustedProxies' | 'corsOrigins' | 'maxRequests' | 'slowClientMs'>,
): Promise<App> {
  const routerErrors = new WeakMap<IncomingMessage, FastifyError>();
  const app = Fastify({
    loggerInstance: services.log as FastifyBaseLogger,
    logController: new LogController({ disableRequestLogging: true }),
    requestIdHeader: 'request-id',
    // A child logger for each request costs more than the one line that it writes.
    childLoggerFactory: (logger) => logger,
    // X-Forwarded-For is believed only as far back as these proxies wrote it.
    trustProxy: config.trustedProxies.length > 0 && config.trustedProxies,
    bodyLimit: MAX_BODY_BYTES,
    // For uploads. limitAdmission gives every other body far less.
    requestTimeout: 30 * MINUTE_MS,
    routerOptions: { maxParamLength: 1024 },
    // Fastify runs no hooks for a URL that its router rejects. Routed again, the error gets the security headers.
    frameworkErrors(error, { raw }, reply): void {
      routerErrors.set(raw, error);
      raw.url = '/';
      app.routing(raw, reply.raw);
    },
    clientErrorHandler: refuseConnection,
    // Fastify's own 503 is no flat error. limitAdmission has each door word its own.
    return503OnClosing: false,
  }).withTypeProvider<ZodTypeProvider>();

  app.decorateRequest('caller', undefined);
  acceptJson(app);
  app.setValidatorCompiler(validatorCompiler);
  // Response schemas type the handlers and make the OpenAPI file. Checking them again at run time would only cost.
  app.setSerializerCompiler(() => (body) => JSON.stringify(body));
  app.setErrorHandler(sendFailure);
  app.setNotFoundHandler(({ method }) => {
    throw new Refusal('not_found', 'not_found', `There is no ${method} at this path. /docs lists what there is.`);
  });

  await registerSecurityHeaders(app);
  await registerRateLimits(app, services.rateCounter);
  app.addHook('onRequest', (request, _reply, done) => done(routerErrors.get(request.raw)));
  app.addHook('onError', (request, _reply, error) => traceBarred(services, request, error));
  app.addHook('preValidation', (request, _reply, done) => {
    done(request.url.includes('%00') ? new Refusal('invalid', 'invalid', 'A URL may not hold a NUL.') : undefined);
  });
  if (config.corsOrigins.length > 0) {
    await app.register(cors, {
      origin: config.corsOrigins,
      methods: ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'],
      exposedHeaders: [...ECHOED, 'etag', 'idempotent-replayed', 'retry-after', 'www-authenticate'],
      strictPreflight: false,
    });
  }
  limitAdmission(app, services, config);

  await registerApiDocs(app, basePath(services.publicUrl()));
  watch(app, services);
  for (const door of DOORS) await app.register(door, services);
  return app;
}
