import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import {
  type AuditEntry,
  closeEntry,
  type Deed,
  listAudit,
  type Outcome,
  openEntry,
} from '../../authority/operators/audit.ts';
import { holds } from '../../authority/operators/roles.ts';
import type { App, Door, Services } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { isRead } from './identity.ts';
import { actorName, described, inShop, SHOP, staffOf } from './route.ts';

const auditBody = z
  .object({
    id: z.string(),
    actor: z.string().describe("An operator's email, or `admin` for the admin key."),
    summary: z.string(),
    route: z.string().describe("The method and the path's pattern."),
    subject_id: z.string().nullable().describe('What the path named, or else what was made.'),
    details: z.looseObject({}).describe('A few fields of the request, such as `amount` and `role`.'),
    outcome: z.enum(['done', 'replayed', 'refused', 'failed', 'unknown']).describe('`unknown`: not answered yet.'),
    status: z.int().nullable(),
    error_code: z.string().nullable(),
    created_at: z.iso.datetime(),
  })
  .meta({ id: 'AuditEntry' });

const listQuery = pageQuery.extend({
  actor: z.string().max(255).toLowerCase().optional(),
  subject_id: z.string().max(255).optional(),
});

function outcomeOf({ status, replayed }: AuditEntry): z.input<typeof auditBody>['outcome'] {
  if (status === null) return 'unknown';
  if (status >= 400) return status >= 500 ? 'failed' : 'refused';
  return replayed ? 'replayed' : 'done';
}

const renderAudit = (entry: AuditEntry): z.input<typeof auditBody> => ({
  id: entry.id,
  actor: entry.actor,
  summary: entry.summary,
  route: entry.route,
  subject_id: entry.subjectId,
  details: JSON.parse(entry.details ?? '{}'),
  outcome: outcomeOf(entry),
  status: entry.status,
  error_code: entry.errorCode,
  created_at: entry.createdAt.toISOString(),
});

function subjectOf(request: FastifyRequest): string | undefined {
  const { shop: _, ...named } = request.params as Record<string, string>;
  return Object.values(named)[0];
}

/** The entry of each write that has not been answered. */
const unanswered = new WeakMap<FastifyRequest, string>();

/** A route calls this itself only if it fails after it has begun to stream a 200. */
export async function auditOutcome(services: Services, request: FastifyRequest, outcome: Outcome): Promise<void> {
  const id = unanswered.get(request);
  if (!id) return;
  unanswered.delete(request);
  await closeEntry(services, id, { input: request.body, ...outcome }).catch((err) =>
    services.log.error({ err }, "An audit entry's outcome was not recorded"),
  );
}

/** A try at someone else's shop goes in the installation's audit, so that no outsider can write to that shop's. */
function deedOf(request: FastifyRequest): Deed {
  const { url, schema } = request.routeOptions;
  const { shop = '' } = request.params as { shop?: string };
  const inside = !shop || holds(staffOf(request), shop, 'read_only');
  return {
    actor: actorName(request),
    route: `${request.method} ${url}`,
    summary: schema?.summary?.split(/\. |, sent as/)[0] ?? '',
    ...(inside ? { shopId: shop, subjectId: subjectOf(request) } : { shopId: '', subjectId: shop }),
  };
}

/** Records every write of the routes registered after this, refused or not. One that cannot be recorded is not done. */
export function auditWrites(app: App, services: Services): void {
  app.addHook('onRequest', async (request) => {
    if (!isRead(request)) unanswered.set(request, await openEntry(services, deedOf(request)));
  });

  app.addHook('preSerialization', async (request, reply, answer: { id?: string; email?: string; code?: string }) => {
    const { statusCode: status } = reply;
    const made = subjectOf(request) ? undefined : (answer.id ?? answer.email);
    const outcome = status < 400 ? { subjectId: made } : { errorCode: answer.code };
    await auditOutcome(services, request, { status, replayed: reply.hasHeader('idempotent-replayed'), ...outcome });
    return answer;
  });

  // A stream is never serialised.
  app.addHook('onResponse', (request, reply) => auditOutcome(services, request, { status: reply.statusCode }));
}

export const auditRoutes: Door = async (app, services) => {
  const list = async (shopId: string, { actor, subject_id: subjectId, ...page }: z.output<typeof listQuery>) =>
    renderPage(await listAudit(services, { shopId, actor, subjectId }, page), renderAudit);

  app.get(
    `${SHOP}/audit`,
    described('List who changed what, newest first', { params: inShop, querystring: listQuery }, listOf(auditBody)),
    async ({ params, query }) => list((await services.shops.read(params.shop)).id, query),
  );

  app.get(
    '/admin/v1/audit',
    described('List sign-ins, and writes that concern no one shop', { querystring: listQuery }, listOf(auditBody)),
    ({ query }) => list('', query),
  );
};
