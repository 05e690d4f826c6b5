import { z } from 'zod';
import { invite } from '../../authority/operators/invitations.ts';
import { ROLES } from '../../authority/operators/roles.ts';
import { changeRole, listTeam, type Member, removeMember } from '../../authority/operators/team.ts';
import { transactOnce } from '../../platform/idempotency.ts';
import type { Door } from '../door.ts';
import { listOf } from '../http/paging.ts';
import { consoleUrl } from '../links.ts';
import { described, inShop, originOf, SHOP, staffOf, unwrap } from './route.ts';

const OPERATORS = `${SHOP}/operators`;

export const operatorEmail = z.string().trim().toLowerCase().max(254).pipe(z.email('must be an email address'));

const role = z.enum(ROLES, `must be one of ${ROLES.join(', ')}`);
const oneOperator = inShop.extend({ email: operatorEmail });
const member = z.strictObject({
  email: operatorEmail,
  role: role.optional().describe('Required for someone new. An existing member keeps their role.'),
});
const place = z.object({ email: z.string(), role });

const operatorBody = place
  .extend({
    status: z.enum(['active', 'invited']),
    expires_at: z.iso.datetime().nullable().describe('Of the invitation.'),
  })
  .meta({ id: 'Operator' });

const invitationBody = place.extend({
  url: z.string().describe('Shown this once, and works once.'),
  expires_at: z.iso.datetime(),
  mailed: z.boolean().describe('Whether it also goes by mail.'),
});

export type OperatorBody = z.output<typeof operatorBody>;
export type InvitationBody = z.output<typeof invitationBody>;

const renderMember = ({ email, role, invitedUntil }: Member): OperatorBody => ({
  email,
  role,
  status: invitedUntil ? 'invited' : 'active',
  expires_at: invitedUntil?.toISOString() ?? null,
});

export const operatorRoutes: Door = async (app, services) => {
  app.get(
    OPERATORS,
    described('List operators and open invitations', { params: inShop }, listOf(operatorBody)),
    async ({ params }) => ({
      data: (await listTeam(services.prisma, params.shop)).map(renderMember),
      next_cursor: null,
    }),
  );

  app.post(
    OPERATORS,
    described(
      'Invite an operator. Invite again to reset a password',
      { params: inShop, body: member },
      invitationBody,
      201,
    ),
    async (request, reply) => {
      const { params, body } = request;
      const answer = await transactOnce(services, params.shop, originOf(services, request, 'invite_operator'), (tx) =>
        invite(services, tx, staffOf(request), params.shop, body),
      );
      const { token, expiresAt, ...granted } = unwrap(reply.code(201), answer);
      const url = consoleUrl(services.publicUrl(), token);
      return { email: body.email, ...granted, url, expires_at: expiresAt, mailed: services.sendsMail };
    },
  );

  app.patch(
    `${OPERATORS}/:email`,
    described("Change an operator's role", { params: oneOperator, body: z.strictObject({ role }) }, place),
    async (request) => {
      const changed = { email: request.params.email, role: request.body.role };
      await changeRole(services, staffOf(request), request.params.shop, changed);
      return changed;
    },
  );

  const removed = z.object({ email: z.string(), removed: z.boolean() });
  app.delete(
    `${OPERATORS}/:email`,
    described('Remove an operator', { params: oneOperator }, removed),
    async (request) => {
      const { shop, email } = request.params;
      await removeMember(services, staffOf(request), shop, email);
      return { email, removed: true };
    },
  );
};
