import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Tool } from '../../authority/tools.ts';
import { type Call, perform } from '../../checkout/perform.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Answer } from '../../platform/idempotency.ts';
import type { App, Services } from '../door.ts';
import { admit, agentSessionOf, callerOf, idempotencyFrom, unlessRevoked } from '../http/access.ts';
import { describeFailure, type Failure, flatError, markReplayed } from '../http/errors.ts';
import { check } from '../http/validation.ts';
import { type Dialect, dialectFor, NEWEST, VERSION_IDS } from './dialect.ts';
import { addHandlerAdvice } from './payment-handler.ts';
import { paramFor } from './version.ts';

export const ECHOED = ['api-version', 'idempotency-key', 'request-id', 'timestamp'];

const headers = z.object({
  'API-Version': z.enum(VERSION_IDS),
  'Idempotency-Key': z.string().max(255).optional().describe('Required on every POST in 2026-04-17.'),
  'Request-Id': z.string().optional(),
  Timestamp: z.string().optional().describe('RFC 3339.'),
  Signature: z.string().optional().describe('Required of a key that has a signing secret.'),
});

declare module 'fastify' {
  interface FastifyRequest {
    /** Set once the request has passed the door. */
    dialect?: Dialect;
  }
}

export interface Exchange<Body> {
  call: Call;
  /** The session id in the path, where there is one. */
  id: string;
  body: Body;
  dialect: Dialect;
  request: FastifyRequest;
}

interface Endpoint<Body extends z.ZodType, Value> {
  method: 'GET' | 'POST' | 'PUT';
  url: string;
  operationId: string;
  summary: string;
  tool: Tool;
  body?: Body;
  /** The documented answer. */
  response: [status: number, schema: z.ZodType];
  run(exchange: Exchange<z.output<Body>>): Promise<Answer<Value>>;
  render(value: Value, exchange: Exchange<z.output<Body>>): object;
  status?(value: Value, dialect: Dialect): number;
  /** For an endpoint whose errors have a vocabulary of their own. */
  reword?(failure: Failure): Failure;
}

function failureIn(dialect: Dialect | undefined, { status, body, details }: Failure): Failure {
  return {
    status: body.code === 'idempotency_conflict' ? (dialect?.keyReusedStatus ?? status) : status,
    body: {
      ...body,
      // ACP's error has no field for a policy's reasons.
      message: details ? JSON.stringify(details) : body.message,
      param: paramFor(dialect ?? NEWEST, body.param),
      ...(body.code.endsWith('_api_version') && { supported_versions: VERSION_IDS }),
    },
  };
}

/** What all of ACP's endpoints share: the key, the version, idempotency, echoed headers and flat errors. */
export function serve<Body extends z.ZodType, Value>(
  app: App,
  services: Services,
  endpoint: Endpoint<Body, Value>,
): void {
  const { method, url, operationId, summary, tool, body: bodySchema, response } = endpoint;

  async function handler(request: FastifyRequest, reply: FastifyReply) {
    const caller = callerOf(request);
    const dialect = dialectFor(request, caller.key.settings);
    const idempotency = method !== 'GET' ? idempotencyFrom(services, request, caller.key.id, request.body) : undefined;
    request.dialect = dialect;
    const body = bodySchema && check(bodySchema, request.body === undefined ? {} : request.body);
    // A card is no part of any trace.
    const input = body instanceof Refusal || operationId !== tool ? undefined : body;
    const call = { caller, operation: operationId, idempotency, input, agentSession: agentSessionOf(request) };
    const exchange = {
      call,
      id: (request.params as { id: string }).id,
      body: body as z.output<Body>,
      dialect,
      request,
    };

    // A bad body is refused like anything else, under its key: that is how a reused key is noticed.
    const { value, replayed } = await (body instanceof Refusal
      ? perform<Value>(services, call, (turn) => Promise.reject(addHandlerAdvice(body, turn.caller.shop)))
      : endpoint.run(exchange));
    if (replayed) markReplayed(reply);
    reply.code(endpoint.status?.(value, dialect) ?? response[0]).type('application/json');
    return JSON.stringify(endpoint.render(value, exchange));
  }

  app.route({
    method,
    url,
    handler,
    schema: {
      tags: ['ACP'],
      operationId,
      summary,
      security: [{ key: [] }],
      headers,
      ...(url.includes(':id') && { params: z.object({ id: z.string() }) }),
      ...(bodySchema && { body: bodySchema }),
      response: { [response[0]]: response[1], default: flatError.loose() },
    },
    // The schema above is for the OpenAPI file. The handler validates, under the request's idempotency key.
    validatorCompiler: () => () => true,
    onRequest(request, reply) {
      for (const name of ECHOED) if (request.headers[name]) reply.header(name, request.headers[name]);
      return admit(services, request, tool);
    },
    async errorHandler(thrown: FastifyError, request, reply) {
      const error = request.dialect ? thrown : await unlessRevoked(services, request, thrown);
      const failure = failureIn(request.dialect, describeFailure(error, request, reply));
      const { status, body } = endpoint.reword?.(failure) ?? failure;
      return reply.code(status).send(body);
    },
  });
}
