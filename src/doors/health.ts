import { collectDefaultMetrics, Histogram, Registry } from 'prom-client';
import { z } from 'zod';
import { requireInstallation } from '../authority/operators/roles.ts';
import { scraperOf } from '../platform/metrics.ts';
import { SECOND_MS } from '../platform/time.ts';
import { backlogMetrics } from '../reports/backlog.ts';
import { OUTSIDE_ERRORS } from '../shops/outside-errors.ts';
import { identifyStaff } from './admin/identity.ts';
import type { App, Services } from './door.ts';
import { flatError } from './http/errors.ts';

const ok = { 200: z.object({ status: z.literal('ok') }), default: flatError };
const OK = { status: 'ok' } as const;

/** Liveness, readiness, and one log line and one measurement for each request. */
export function watch(app: App, services: Services): void {
  const registry = new Registry();
  const scrape = scraperOf(registry);
  collectDefaultMetrics({ register: registry });
  for (const counter of Object.values(OUTSIDE_ERRORS)) registry.registerMetric(counter);
  const durations = new Histogram({
    name: 'tillgate_request_seconds',
    help: 'How long requests took, by route and status.',
    labelNames: ['route', 'status'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10],
    registers: [registry],
  });

  app.addHook('onResponse', (request, reply, done) => {
    // The route's pattern and not its path, which may hold a link's secret.
    const route = `${request.method} ${request.routeOptions.url ?? 'unknown'}`;
    const { statusCode: status, elapsedTime } = reply;
    durations.observe({ route, status }, elapsedTime / SECOND_MS);
    services.log.info({
      reqId: request.id,
      route,
      id: (request.params as { id?: string } | null)?.id,
      status,
      ms: Math.round(elapsedTime),
    });
    done();
  });

  const tags = ['Operations'];
  app.get('/healthz', { schema: { tags, summary: 'The process is up', response: ok } }, async () => OK);
  app.get(
    '/readyz',
    { schema: { tags, summary: 'Postgres answers, and the server is not stopping', response: ok } },
    async () => {
      await services.prisma.installation.count();
      return OK;
    },
  );
  app.get(
    '/metrics',
    { schema: { tags, summary: 'Prometheus metrics', security: [{ admin: [] }] } },
    async (request, reply) => {
      requireInstallation(await identifyStaff(services, request), services.sandbox);
      const parts = await Promise.all([scrape(), backlogMetrics(services)]);
      return reply.type(registry.contentType).send(parts.join('\n'));
    },
  );
}
