import { z } from 'zod';
import { createKey, type KeyRecord, keySettings, listKeys, revokeKey, rotateKey } from '../../authority/keys.ts';
import { SCOPES } from '../../core/policy.ts';
import { transactOnce } from '../../platform/idempotency.ts';
import { MINUTE_MS } from '../../platform/time.ts';
import { type Ceiling, spendingOf } from '../../reports/spending.ts';
import { withoutSecret } from '../../shops/receiver-settings.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { described, inShop, oneInShop, originOf, SHOP, unwrap } from './route.ts';

const MONTH_MINUTES = 30 * 24 * 60;

const ceilingBody = z.object({
  policy: z.string(),
  rule: z.string(),
  text: z.string(),
  effect: z.enum(['deny', 'approval', 'prefer']),
  scope: z.enum(SCOPES),
  currency: z.string(),
  amount: z.int(),
  spent: z.int().nullable().describe('Today or this month, net of refunds. Null for the other scopes.'),
});

const keyBody = z.looseObject({
  id: z.string(),
  kind: z.enum(['key', 'grant']).describe('A grant is what a person has let an OAuth client do.'),
  name: z.string(),
  person: z.object({ id: z.string(), email: z.string() }).optional(),
  client_id: z.string().optional(),
  scopes: z.array(z.string()).optional(),
  signed: z.boolean().describe('Whether it has a signing secret.'),
  created_at: z.iso.datetime(),
  revoked_at: z.iso.datetime().nullable(),
  old_secret_expires_at: z.iso.datetime().nullable().describe('Null if it was never rotated.'),
  ceilings: z.array(ceilingBody).describe('Those that bind it now.'),
});

const newKeyBody = z.object({ id: z.string(), secret: z.string().describe('Shown this once.') });

const listQuery = pageQuery.extend({ kind: keyBody.shape.kind.optional() });

const rotation = z.strictObject({
  overlap_minutes: z.int().min(0).max(MONTH_MINUTES).default(0).describe('How long the old secret goes on working.'),
});

const renderCeiling = ({ policy, rule, scope, amountMinor, spentMinor }: Ceiling): z.input<typeof ceilingBody> => ({
  policy: policy.id,
  rule: rule.id,
  text: rule.text,
  effect: rule.effect,
  scope,
  currency: policy.currency,
  amount: amountMinor,
  spent: spentMinor ?? null,
});

const renderKey = (
  { id, settings: { signing_secret, webhook, ...settings }, grant, createdAt, revokedAt, formerUntil }: KeyRecord,
  ceilings: Ceiling[] = [],
) => ({
  id,
  kind: grant ? ('grant' as const) : ('key' as const),
  ...(grant && { person: grant.person, client_id: grant.clientId, scopes: grant.scopes }),
  ...settings,
  webhook: webhook && withoutSecret(webhook),
  signed: signing_secret !== undefined,
  created_at: createdAt.toISOString(),
  revoked_at: revokedAt?.toISOString() ?? null,
  old_secret_expires_at: formerUntil?.toISOString() ?? null,
  ceilings: ceilings.map(renderCeiling),
});

export const keyRoutes: Door = async (app, services) => {
  app.post(
    `${SHOP}/keys`,
    described('Create a key', { params: inShop, body: keySettings }, newKeyBody, 201),
    async (request, reply) => {
      const { shop } = request.params;
      const origin = originOf(services, request, 'create_key');
      const answer = await transactOnce(services, shop, origin, (tx) => createKey(services, tx, shop, request.body));
      return unwrap(reply.code(201), answer);
    },
  );

  app.get(
    `${SHOP}/keys`,
    described('List keys and OAuth grants', { params: inShop, querystring: listQuery }, listOf(keyBody)),
    async ({ params, query }) => {
      const page = await listKeys(services, params.shop, query.kind, query);
      const inForce = page.data.flatMap(({ id, revokedAt }) => (revokedAt ? [] : id));
      const spending = await spendingOf(services, params.shop, inForce);
      return renderPage(page, (key) => renderKey(key, spending.get(key.id)));
    },
  );

  const rotated = newKeyBody.extend({ old_secret_expires_at: z.iso.datetime() });
  app.post(
    `${SHOP}/keys/:id/rotate`,
    described('Give a key a new secret', { params: oneInShop, body: rotation }, rotated),
    async (request, reply) => {
      const { shop, id } = request.params;
      const answer = await transactOnce(services, shop, originOf(services, request, 'rotate_key'), (tx) =>
        rotateKey(services, tx, shop, id, request.body.overlap_minutes * MINUTE_MS),
      );
      const { secret, formerUntil } = unwrap(reply, answer);
      return { id, secret, old_secret_expires_at: formerUntil };
    },
  );

  const revoked = z.object({ id: z.string(), revoked: z.boolean() });
  app.delete(
    `${SHOP}/keys/:id`,
    described('Revoke a key or a grant, for the very next call', { params: oneInShop }, revoked),
    async ({ params }) => {
      await revokeKey(services, params.shop, params.id);
      return { id: params.id, revoked: true };
    },
  );
};
