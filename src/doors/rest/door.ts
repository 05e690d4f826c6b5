import type { FastifyError, FastifyRequest } from 'fastify';
import type { App, Door, Services } from '../door.ts';
import { admit, agentSessionOf, callerOf, header, unlessRevoked } from '../http/access.ts';
import { flatError, markReplayed, sendFailure } from '../http/errors.ts';
import { OPERATIONS } from '../operations/catalogue.ts';
import { invoke, type Operation } from '../operations/operation.ts';
import { searchProducts } from '../operations/products.ts';

const acceptsIdempotencyKey = ({ input }: Operation): boolean => 'idempotency_key' in input.shape;

/** The Idempotency-Key header may stand in for the field. */
function extractBody(operation: Operation, request: FastifyRequest): unknown {
  const key = header(request, 'idempotency-key');
  const { body } = request;
  const takesKey = key && acceptsIdempotencyKey(operation) && typeof body === 'object' && !Array.isArray(body);
  if (!takesKey) return body;
  const fields = body as { idempotency_key?: unknown } | null;
  return { ...fields, idempotency_key: fields?.idempotency_key || key };
}

function serve(app: App, services: Services, operation: Operation, method: 'GET' | 'POST', url: string): void {
  const { name, title, description, input, output } = operation;
  app.route({
    method,
    url,
    schema: {
      tags: ['REST'],
      summary: title,
      description,
      security: [{ key: [] }],
      idempotent: acceptsIdempotencyKey(operation),
      ...(method === 'GET' ? { querystring: input } : { operationId: `v1_${name}`, body: input }),
      response: { 200: output, default: flatError.loose() },
    },
    // The schema above is for the OpenAPI file. The operation validates, as it does at every door.
    validatorCompiler: () => () => true,
    onRequest: (request) => admit(services, request, name),
    async handler(request, reply) {
      const given = method === 'GET' ? { ...(request.query as object) } : extractBody(operation, request);
      const { value, replayed } = await invoke(services, operation, callerOf(request), given, agentSessionOf(request));
      if (replayed) markReplayed(reply);
      const shortfall = operation.shortfall?.(value);
      if (!shortfall) return value;
      reply.code(shortfall.code === 'payment_declined' ? 402 : 409);
      return { type: 'invalid_request', ...shortfall, ...value };
    },
  });
}

export const restDoor: Door = async (app, services) => {
  app.setErrorHandler(async (error: FastifyError, request, reply) =>
    sendFailure(await unlessRevoked(services, request, error), request, reply),
  );
  for (const operation of OPERATIONS) serve(app, services, operation, 'POST', `/v1/${operation.name}`);
  serve(app, services, searchProducts, 'GET', '/v1/products');
};
