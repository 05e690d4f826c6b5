// What is refused at the door, with an HTTP status, before the SDK sees it.
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { baseAt } from '../../authority/oauth/resources.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Services } from '../door.ts';
import { header } from '../http/access.ts';
import { describeFailure, type Failure } from '../http/errors.ts';
import { challengeFor } from '../http/mcp-access.ts';
import { errorResult } from './results.ts';

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
/** ACP's binding puts its flat error under this one code. */
const SERVER_ERROR = -32000;

/** A page elsewhere must not reach a server on its visitor's network. Clients that are no browser send no Origin. */
export async function checkOrigin(services: Services, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const origin = header(request, 'origin');
  if (!origin || reply.hasHeader('access-control-allow-origin')) return;
  const host = URL.parse(origin)?.host;
  if (host && new URL(await baseAt(services, host)).origin === origin) return;
  const message = 'Pages at this origin may not call the server. Its operator can add it to TILLGATE_CORS_ORIGINS.';
  throw new Refusal('forbidden', 'origin_not_allowed', message);
}

function idOf({ body }: FastifyRequest): string | number | null {
  const id = (body as { id?: unknown } | null | undefined)?.id;
  return typeof id === 'string' || typeof id === 'number' ? id : null;
}

function isFromChatGpt({ body }: FastifyRequest): boolean {
  const meta = (body as { params?: { _meta?: object } } | null | undefined)?.params?._meta;
  return Object.keys(meta ?? {}).some((name) => name.startsWith('openai/'));
}

/** The specification reads the status and the header. ChatGPT reads `_meta` in a tool's result, which comes with a 200. */
function sendStepUp(services: Services, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const message = request.caller?.key.anonymous
    ? 'The buyer must sign in to use this tool.'
    : 'This connection may only look. The buyer must sign in again, and allow booking.';
  const challenge = `${challengeFor(services, request)}, error="insufficient_scope", error_description="${message}"`;
  const result = {
    ...errorResult({ code: 'tool_not_allowed', message }),
    resultType: 'complete',
    _meta: { 'mcp/www_authenticate': [challenge] },
  };
  const status = request.caller?.key.anonymous ? 401 : 403;
  reply.code(isFromChatGpt(request) ? 200 : status).header('www-authenticate', challenge);
  return reply.send({ jsonrpc: '2.0', id: idOf(request), result });
}

function codeFor({ status, body }: Failure): number {
  if (body.code === 'invalid_json') return PARSE_ERROR;
  return status === 400 ? INVALID_REQUEST : SERVER_ERROR;
}

export function sendRefusal(services: Services, error: FastifyError, request: FastifyRequest, reply: FastifyReply) {
  const failure = describeFailure(error, request, reply);
  const { status, body, details } = failure;
  const key = request.caller?.key;
  if (body.code === 'tool_not_allowed' && (key?.anonymous || key?.person)) return sendStepUp(services, request, reply);
  const answer = { code: codeFor(failure), message: body.message, data: { ...body, ...details } };
  return reply.code(status).send({ jsonrpc: '2.0', id: idOf(request), error: answer });
}
