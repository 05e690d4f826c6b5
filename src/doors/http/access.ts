import { createHmac } from 'node:crypto';
import type { FastifyError, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { authorise, type Caller } from '../../authority/callers.ts';
import type { Tool } from '../../authority/tools.ts';
import { Refusal } from '../../core/refusal.ts';
import { type Idempotency, idempotencyOf } from '../../platform/idempotency.ts';
import { sameSecret, shortHash } from '../../platform/secrets.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import type { Services } from '../door.ts';
import { limitCredential, limitUnauthenticated } from './rate-limits.ts';

const MAX_CLOCK_SKEW_MS = 5 * MINUTE_MS;
export const MAX_IDEMPOTENCY_KEY_CHARS = 255;

declare module 'fastify' {
  interface FastifyRequest {
    caller?: Caller;
  }
}

export const header = (request: FastifyRequest, name: string): string | undefined =>
  (request.headers[name] as string | undefined) || undefined;

export const bearerOf = (request: FastifyRequest): string | undefined =>
  /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];

/** Hashed, since it goes into the name of a counter. */
export function agentSessionOf(request: FastifyRequest, fromHost?: string): string | undefined {
  const given = header(request, 'agent-session-id') ?? fromHost;
  return given && shortHash(given);
}

const rfc3339 = z.iso.datetime({ offset: true });

/** The Timestamp header in epoch milliseconds, if it is one. */
export function timestampOf(request: FastifyRequest): number | undefined {
  const { data } = rfc3339.safeParse(header(request, 'timestamp')?.toUpperCase());
  return data === undefined ? undefined : Date.parse(data);
}

/** ChatGPT signs the body alone. A caller that can should sign `<Timestamp>.<body>`, which also stops replays. */
function checkSignature(request: FastifyRequest, secret: string): void {
  if (Math.abs(Date.now() - (timestampOf(request) ?? 0)) > MAX_CLOCK_SKEW_MS) {
    const message = 'This key needs a Timestamp header in RFC 3339, within five minutes of now.';
    throw new Refusal('unauthenticated', 'invalid_timestamp', message);
  }
  // Node reads both base64 alphabets, padded or not.
  const given = Buffer.from(header(request, 'signature') ?? '', 'base64').toString('base64');
  const signs = (prefix: string) =>
    sameSecret(
      given,
      createHmac('sha256', secret)
        .update(prefix)
        .update(request.rawBody ?? '')
        .digest('base64'),
    );
  if (!signs('') && !signs(`${header(request, 'timestamp')}.`)) {
    const message =
      'This key needs a Signature header: the base64 HMAC-SHA256 of the raw body under its signing secret.';
    throw new Refusal('unauthenticated', 'invalid_signature', message);
  }
}

async function identify(services: Services, request: FastifyRequest): Promise<Caller> {
  try {
    const bearer = bearerOf(request);
    if (!bearer) throw new Refusal('unauthenticated', 'unauthorized', 'Send your key as Authorization: Bearer <key>.');
    return await services.callers.identify(bearer);
  } catch (error) {
    if (error instanceof Refusal) await limitUnauthenticated(request);
    throw error;
  }
}

/** Finds the caller behind a bearer key and holds the request to that key's settings, before its body is read. */
export async function admit(services: Services, request: FastifyRequest, tool: Tool): Promise<void> {
  request.caller = await identify(services, request);
  const { key } = request.caller;
  authorise(key, tool, () => request.ip);
  await limitCredential(request, key);
}

/** The admitted caller, once the body has arrived and its signature can be checked. */
export function callerOf(request: FastifyRequest): Caller {
  const { caller } = request;
  if (!caller) throw new Error('This route admits no caller');
  if (caller.key.settings.signing_secret) checkSignature(request, caller.key.settings.signing_secret);
  return caller;
}

/** A request refused at the door reaches no commit, which is what notices a revoked key. So Postgres is asked here. */
export async function unlessRevoked(
  { callers }: Services,
  { caller }: FastifyRequest,
  error: FastifyError,
): Promise<FastifyError> {
  if (!caller) return error;
  return callers.read(caller.key.secretHash).then(
    () => error,
    (graver) => graver,
  );
}

/** The request's Idempotency-Key, if it has one, scoped to its caller and its path. */
export function idempotencyFrom(
  { secrets }: Services,
  request: FastifyRequest,
  actor: string,
  body: unknown,
): Idempotency | undefined {
  const key = header(request, 'idempotency-key');
  if (key === undefined) return undefined;
  if (key.length > MAX_IDEMPOTENCY_KEY_CHARS) {
    const message = `Idempotency-Key may have ${MAX_IDEMPOTENCY_KEY_CHARS} characters at most.`;
    throw new Refusal('invalid', 'invalid_idempotency_key', message);
  }
  const path = [request.routeOptions.url, ...Object.values(request.params as object)].join(' ');
  return idempotencyOf(secrets, actor, path, key, body);
}
