import { maxHeaderSize, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { ConnectionError, FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Refusal, type RefusalKind } from '../../core/refusal.ts';
import { isOutage } from '../../platform/database/outage.ts';
import { ReplayedRefusal } from '../../platform/idempotency.ts';

export const flatError = z
  .object({
    type: z.string(),
    code: z.string(),
    message: z.string(),
    param: z.string().optional().describe('A JSONPath to the field at fault.'),
  })
  .meta({ id: 'Error' });

type FlatError = z.output<typeof flatError>;

const STATUSES: Record<RefusalKind, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  ended: 405,
  conflict: 409,
  busy: 409,
  expired: 410,
  precondition_failed: 412,
  too_large: 413,
  key_reused: 422,
  rate_limited: 429,
  unavailable: 503,
};

/** A 401 that says where to sign in. */
export class Challenge extends Refusal {
  override readonly cause: Refusal;
  readonly header: string;

  constructor(cause: Refusal, header: string) {
    super('unauthenticated', cause.code, cause.message);
    this.cause = cause;
    this.header = header;
  }
}

function asRefusal(error: FastifyError, request: FastifyRequest): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error.statusCode === 413) {
    const message = `The body may be ${request.routeOptions.bodyLimit / 2 ** 20} MiB at most.`;
    return new Refusal('too_large', 'body_too_large', message);
  }
  if (error.statusCode === 415)
    return new Refusal('invalid', 'unsupported_media_type', 'Send the body with Content-Type: application/json.');
  if (error.statusCode && error.statusCode < 500) return new Refusal('invalid', 'invalid', error.message);
  if (!isOutage(error)) return undefined;
  return new Refusal(
    'unavailable',
    'database_unavailable',
    'The database did not answer. Retry with the same Idempotency-Key.',
  );
}

export interface Failure {
  status: number;
  body: FlatError;
  details?: Refusal['details'];
}

/** Sets the headers that go with an error, and answers its status and flat body for the door to adjust and send. */
export function describeFailure(error: FastifyError, request: FastifyRequest, reply: FastifyReply): Failure {
  const refusal = asRefusal(error, request);
  if (!refusal || (refusal.kind === 'unavailable' && refusal !== error))
    request.log.error({ err: error, reqId: request.id }, 'A request failed');
  if (!refusal) {
    const message = `Something went wrong on our side. The log has the cause, under request ${request.id}.`;
    return { status: 500, body: { type: 'processing_error', code: 'internal_error', message } };
  }
  if (refusal.passing) reply.header('retry-after', refusal.retryAfterSeconds);
  if (refusal.kind === 'unauthenticated')
    reply.header('www-authenticate', refusal instanceof Challenge ? refusal.header : 'Bearer');
  if (refusal instanceof ReplayedRefusal) markReplayed(reply);
  const { kind, code, message, field } = refusal;
  const type = kind === 'unavailable' ? 'service_unavailable' : 'invalid_request';
  return { status: STATUSES[kind], body: { type, code, message, param: field }, details: refusal.details };
}

export const markReplayed = (reply: FastifyReply): FastifyReply => reply.header('idempotent-replayed', 'true');

export function sendFailure(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const { status, body, details } = describeFailure(error, request, reply);
  return reply.code(status).send({ ...body, ...details });
}

const CONNECTION_FAULTS: Record<string, [status: number, message: string]> = {
  HPE_HEADER_OVERFLOW: [431, `The URL and the headers may be ${maxHeaderSize} bytes at most.`],
  ERR_HTTP_REQUEST_TIMEOUT: [408, 'The request did not arrive in time.'],
};

/** For what Node cannot read as HTTP at all, so that there is no request to reply to. */
export function refuseConnection({ code }: Pick<ConnectionError, 'code'>, socket: Socket): void {
  const [status, message] = CONNECTION_FAULTS[code] ?? [400, 'The request is not valid HTTP.'];
  const body = JSON.stringify({ type: 'invalid_request', code: 'invalid_http', message } satisfies FlatError);
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: application/json`;
  if (socket.writable) socket.write(`${head}\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
  socket.destroy();
}
