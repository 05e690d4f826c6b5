import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import type { FastifyRequest } from 'fastify';
import type { Services } from '../door.ts';
import { header } from '../http/access.ts';
import { serverFor } from './server.ts';
import type { Visit } from './visit.ts';

const MCP_HEADERS = ['mcp-protocol-version', 'mcp-method', 'mcp-name'];

/** The body has been read and checked, and travels apart. Every answer is JSON, so what the client accepts is moot. */
function toWebRequest(request: FastifyRequest): Request {
  const headers: Record<string, string> = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  for (const name of MCP_HEADERS) {
    const value = header(request, name);
    if (value) headers[name] = value;
  }
  return new Request('http://localhost/mcp', { method: 'POST', headers });
}

/** Streamable HTTP at both revisions, with no session and no stream. */
export function openTransport(services: Services): (visit: Visit) => Promise<Response> {
  const visits = new WeakMap<object, Visit>();
  const modern = createMcpHandler(({ requestInfo }) => serverFor(services, visits.get(requestInfo ?? {}) as Visit), {
    legacy: 'reject',
    maxSubscriptions: 0,
  });

  /** The handler's own fallback would open an event stream for each answer. */
  async function legacy(visit: Visit, request: Request): Promise<Response> {
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await serverFor(services, visit).connect(transport);
    return transport.handleRequest(request, { parsedBody: visit.request.body }).finally(() => transport.close());
  }

  return async (visit) => {
    const request = toWebRequest(visit.request);
    const parsedBody = visit.request.body;
    if (await isLegacyRequest(request, parsedBody)) return legacy(visit, request);
    visits.set(request, visit);
    return modern.fetch(request, { parsedBody });
  };
}
