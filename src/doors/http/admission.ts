import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyRequest } from 'fastify';
import { Refusal } from '../../core/refusal.ts';
import type { Config } from '../../platform/config.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { App, Services } from '../door.ts';
import { MAX_BODY_BYTES } from './json.ts';
import { overloaded, type Place, Traffic } from './traffic.ts';

/** Eight full batches. With more waiting, Postgres is what is behind, and another request could only wait longer. */
export const MAX_QUEUED_COMMITS = 2048;

/** About what an empty object takes once parsed, where its text took three bytes. */
const BYTES_PER_VALUE = 64;

const DRAIN_POLL_MS = 20;

const ALWAYS_ANSWERED = new Set<string | undefined>(['/healthz', '/metrics']);

declare module 'fastify' {
  interface FastifyRequest {
    place?: Place;
  }
  interface FastifyContextConfig {
    /** The route sends its body to disk as it comes, and bounds it itself. */
    streamed?: boolean;
  }
}

const stopping = () =>
  new Refusal('unavailable', 'shutting_down', 'This server is stopping, and did nothing. Send the same request again.');

/** Reads nothing until it is read, so a route that takes the raw request still finds all of it. */
function counted(body: Readable, count: (bytes: number) => void): Readable {
  async function* chunks() {
    for await (const chunk of body.iterator({ destroyOnReturn: false })) {
      count(chunk.length);
      yield chunk;
    }
  }
  // Fastify stops listening for errors once a body has passed its limit.
  return Readable.from(chunks()).on('error', () => body.resume());
}

/**
 * Turns away what there is no room for, before its body or its key is read. Each door's error handler words the 503.
 * Closing the app turns everything away, and waits for the requests under way.
 */
export function limitAdmission(
  app: App,
  { store }: Services,
  config: Pick<Config, 'maxRequests' | 'slowClientMs'>,
): void {
  const traffic = new Traffic(config);
  const sweeper = setInterval(() => traffic.sweep(), SECOND_MS).unref();
  let draining = false;

  function refusalOf({ routeOptions: { url } }: FastifyRequest): Refusal | undefined {
    if (ALWAYS_ANSWERED.has(url)) return undefined;
    if (draining) return stopping();
    // A busy server that called itself unready would only hand its load to the others.
    return url === '/readyz' ? undefined : overloaded();
  }

  app.decorateRequest('place', undefined);
  app.addHook('onRequest', (request, reply, done) => {
    const { bodyLimit, config } = request.routeOptions;
    const declaredBytes = Number(request.headers['content-length'] ?? 0);
    // One that is too long will be refused unread, which is a better answer than "try again".
    const bodyBytes = config.streamed || declaredBytes > bodyLimit ? 0 : declaredBytes;
    const isUpload = config.streamed || bodyLimit > MAX_BODY_BYTES;
    if (!draining && store.queued < MAX_QUEUED_COMMITS) request.place = traffic.enter(reply.raw, bodyBytes, isUpload);
    done(request.place ? undefined : refusalOf(request));
  });

  app.addHook('preParsing', ({ headers, place }, _reply, body, done) => {
    done(null, headers['transfer-encoding'] ? counted(body, (bytes) => traffic.hold(place, bytes)) : body);
  });

  app.addHook('preValidation', ({ bodyValues, place }, _reply, done) => {
    if (bodyValues > 0) traffic.hold(place, bodyValues * BYTES_PER_VALUE);
    done();
  });

  app.addHook('preClose', async () => {
    draining = true;
    while (traffic.count > 0) await sleep(DRAIN_POLL_MS, undefined, { ref: false });
    clearInterval(sweeper);
  });
}
