import Fastify, { type FastifyInstance, type FastifyReply } from 'fastify';
import { parseExactly } from '../platform/calling.ts';
import type { ApiRequest, Dialect } from './dialect.ts';
import type { Faults, Reply } from './faults.ts';
import type { Ledger } from './ledger.ts';

interface Tenant<Settings> {
  settings: Settings;
  ledger: Ledger;
  faults: Faults;
}

export function send(response: FastifyReply, reply: Reply | undefined): void {
  if (reply) response.code(reply.status).type('application/json').send(reply.body);
  else response.hijack().raw.destroy();
}

/** The HTTP manners around a dialect's routes: bodies, credentials, and any injected fault. */
export function gatewayServer<Settings>(
  { routes, errorReply }: Dialect<Settings>,
  tenants: () => Tenant<Settings>[],
): FastifyInstance {
  const app = Fastify({ forceCloseConnections: true });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, bytes, done) =>
    done(null, parseExactly(bytes as Buffer)),
  );
  app.addContentTypeParser('application/x-www-form-urlencoded', { parseAs: 'string' }, (_request, text, done) =>
    done(null, Object.fromEntries(new URLSearchParams(String(text)))),
  );
  app.setNotFoundHandler((_request, response) => send(response, errorReply(404)));
  app.setErrorHandler<{ statusCode?: number }>((error, _request, response) =>
    send(response, errorReply(error.statusCode ?? 500)),
  );

  for (const route of routes) {
    app.route({
      method: route.method,
      url: route.path,
      async handler({ headers, params, query, body }, response) {
        const request = { headers, params, query, body: body ?? {} } as ApiRequest;
        const tenant = tenants().find(({ settings }) => route.admits(request, settings));
        if (!tenant) return send(response, errorReply(401));
        const { settings, ledger, faults } = tenant;
        const operation = typeof route.operation === 'string' ? route.operation : route.operation(request);
        const fault = faults.take(route.method, operation);
        const apply = (leavePending: boolean) => route.serve({ ...request, ledger, settings, leavePending });
        send(response, await fault.inTransit(() => fault.atWork(apply, errorReply), errorReply));
      },
    });
  }
  return app;
}
