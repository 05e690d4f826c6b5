import type { FastifyError } from 'fastify';
import { PATHS } from '../../authority/oauth/protocol.ts';
import type { App } from '../door.ts';
import { describeFailure } from '../http/errors.ts';
import { enforceRateLimit, limitUnauthenticated, RATE_LIMITS } from '../http/rate-limits.ts';
import type { Library } from './library.ts';

const ERROR_CODES: Record<number, string> = {
  429: 'too_many_requests',
  500: 'server_error',
  503: 'temporarily_unavailable',
};

/** What a client calls itself, with no browser. */
export function endpointRoutes(app: App, library: Library): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _payload, leaveUnread) => leaveUnread(null));
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const { status, body } = describeFailure(error, request, reply);
    const code = ERROR_CODES[status] ?? 'invalid_request';
    return reply.code(status).send({ error: code, error_description: body.message });
  });
  app.addHook('onRequest', limitUnauthenticated);

  app.post(PATHS.token, (request, reply) => library.answer(request, reply));
  app.post(PATHS.revoke, (request, reply) => library.answer(request, reply));
  app.post(PATHS.register, async (request, reply) => {
    await enforceRateLimit(request, RATE_LIMITS.clientRegistration);
    return library.answer(request, reply);
  });
}
