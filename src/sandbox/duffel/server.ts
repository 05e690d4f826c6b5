import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import { MINUTE_MS, SECOND_MS } from '../../platform/time.ts';
import type { Fault, Faults, Reply } from '../faults.ts';
import type { Account } from './account.ts';
import { carRoutes } from './cars.ts';
import { ApiError, errorReply } from './errors.ts';
import { offerRoutes } from './flights/offers.ts';
import { orderRoutes } from './flights/orders.ts';
import { servicingRoutes } from './flights/servicing.ts';
import { placeRoutes } from './places.ts';
import type { Context, Route } from './route.ts';
import { stayRoutes } from './stays.ts';

const ROUTES: Route[] = [
  ...offerRoutes,
  ...orderRoutes,
  ...servicingRoutes,
  ...stayRoutes,
  ...carRoutes,
  ...placeRoutes,
];

type Request = FastifyRequest<{ Params: { id?: string }; Querystring: Context['query']; Body?: { data?: unknown } }>;

function send(response: FastifyReply, reply: Reply | undefined): void {
  if (reply) response.code(reply.status).type('application/json').send(reply.body);
  else response.hijack().raw.destroy();
}

/** Counts a request, and answers whether it is within the limit. */
function admit(account: Account, route: Route, response: FastifyReply): boolean {
  const key = route.method + route.path;
  let window = account.windows.get(key);
  if (!window || window.endsAtMs <= Date.now()) {
    window = { endsAtMs: Math.floor(Date.now() / SECOND_MS) * SECOND_MS + MINUTE_MS, used: 0 };
    account.windows.set(key, window);
  }
  window.used += 1;
  response.headers({
    'ratelimit-limit': account.rateLimit,
    'ratelimit-remaining': Math.max(account.rateLimit - window.used, 0),
    'ratelimit-reset': new Date(window.endsAtMs).toUTCString(),
  });
  return window.used <= account.rateLimit;
}

async function serve(route: Route, { params, query, body }: Request, account: Account, fault: Fault): Promise<Reply> {
  let delay: Promise<unknown> | undefined;
  const reply = await fault.atWork((leavePending) => {
    try {
      const context = { account, id: params.id ?? '', query, leavePending };
      const { status = 200, after, data, meta } = route.serve(body?.data, context);
      delay = after;
      return { status, body: JSON.stringify({ data, meta }) };
    } catch (error) {
      if (error instanceof ApiError) return error.reply;
      throw error;
    }
  }, errorReply);
  await delay;
  return reply;
}

/** Duffel's HTTP manners around the routes: tokens, the version, `{data}`, rate limits, and any injected fault. */
export function duffelServer(accountOf: (token: string) => Account, faults: Faults): FastifyInstance {
  const app = Fastify({ forceCloseConnections: true, routerOptions: { ignoreTrailingSlash: true } });
  // The SDK names a content type even where it sends no body.
  app.removeAllContentTypeParsers();
  const parseJson = app.getDefaultJsonParser('error', 'error');
  app.addContentTypeParser('application/json', { parseAs: 'string' }, (request, text, done) =>
    text ? parseJson(request, String(text), done) : done(null),
  );
  app.setNotFoundHandler((_request, response) => send(response, errorReply(404)));
  app.setErrorHandler<{ statusCode?: number }>((error, _request, response) =>
    send(response, errorReply(error.statusCode ?? 500)),
  );

  for (const route of ROUTES) {
    const handler = async (request: Request, response: FastifyReply) => {
      const token = /^Bearer (duffel_test_\S+)$/.exec(request.headers.authorization ?? '')?.[1];
      if (!token) return send(response, errorReply(401));
      if (request.headers['duffel-version'] !== 'v2') {
        return send(response, new ApiError(400, 'invalid_request_error', 'unsupported_version', 'Use v2.').reply);
      }
      if (route.method === 'POST' && !request.headers['content-type']) {
        return send(
          response,
          new ApiError(400, 'invalid_request_error', 'missing_content_type_header', 'Say JSON.').reply,
        );
      }
      const account = accountOf(token);
      const fault = faults.take(route.method, request.url.replace(/\?.*/, ''), token);
      const work = async () =>
        admit(account, route, response) ? serve(route, request, account, fault) : errorReply(429);
      send(response, await fault.inTransit(work, errorReply));
    };
    app.route({ method: route.method, url: route.path, handler });
  }
  return app;
}
