import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { isRead } from '../../authority/tools.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Door } from '../door.ts';
import { unlessRevoked } from '../http/access.ts';
import { admitToMcp } from '../http/mcp-access.ts';
import { OPERATIONS } from '../operations/catalogue.ts';
import type { Operation } from '../operations/operation.ts';
import { checkOrigin, sendRefusal } from './refusals.ts';
import { type Visit, visitOf } from './visit.ts';

const byName = (operations: Operation[]) => new Map(operations.map((operation) => [operation.name, operation]));

const ENDPOINTS: Record<string, Visit['operations']> = {
  '/mcp': byName(OPERATIONS),
  '/mcp/read-only': byName(OPERATIONS.filter(({ name }) => isRead(name))),
};

function refuseMethod(_request: FastifyRequest, reply: FastifyReply): never {
  reply.header('allow', 'POST');
  throw new Refusal('ended', 'method_not_allowed', 'This server keeps no session and no stream. POST each message.');
}

export const mcpDoor: Door = async (app, services) => {
  let transport: Promise<(visit: Visit) => Promise<Response>> | undefined;

  async function answer(request: FastifyRequest, reply: FastifyReply, operations: Visit['operations']) {
    const visit = await visitOf(services, request, reply, operations);
    // The SDK is slow to load, and a server may never be asked for it.
    transport ??= import('./transport.ts').then(({ openTransport }) => openTransport(services));
    const response = await (await transport)(visit);
    if (visit.revoked) throw visit.revoked;
    reply.code(response.status);
    return response.body ? reply.type('application/json').send(await response.text()) : reply.send();
  }

  app.setErrorHandler(async (error: FastifyError, request, reply) =>
    sendRefusal(services, await unlessRevoked(services, request, error), request, reply),
  );
  app.addHook('onRequest', async (request, reply) => {
    await checkOrigin(services, request, reply);
    await admitToMcp(services, request);
  });
  const schema = { hide: true };
  for (const [path, operations] of Object.entries(ENDPOINTS)) {
    for (const url of [path, `/shops/:shop${path}`]) {
      app.post(url, { schema }, (request, reply) => answer(request, reply, operations));
      app.route({ method: ['GET', 'DELETE'], url, schema, handler: refuseMethod });
    }
  }
};
