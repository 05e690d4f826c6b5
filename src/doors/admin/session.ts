import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { closeEntry, openEntry } from '../../authority/operators/audit.ts';
import { findLink, redeemLink } from '../../authority/operators/invitations.ts';
import { nameOf, ROLES, type Staff, shopsOf } from '../../authority/operators/roles.ts';
import { changePassword, operatorWith, signIn, signOut } from '../../authority/operators/sessions.ts';
import { shortHash } from '../../platform/secrets.ts';
import type { Door, Services } from '../door.ts';
import { enforceRateLimit, limitUnauthenticated, RATE_LIMITS } from '../http/rate-limits.ts';
import { identifyStaff, refuseCrossSite, setCookie, tokenOf } from './identity.ts';
import { operatorEmail } from './operators.ts';
import { described } from './route.ts';

const SESSION = '/admin/v1/session';
const MAX_SHOPS_SHOWN = 1000;

const password = z.string().max(256);
const newPassword = password.min(12, 'must have 12 characters or more');

const credentials = z.strictObject({ email: operatorEmail, password });

const link = z.strictObject({
  token: z.string().max(200).describe('From the fragment of the link: /console/#token=…'),
  password: newPassword
    .optional()
    .describe('Without it, an invitation answers 400 `password_required`, with `email` and `new_password`.'),
});

const passwords = z.strictObject({ current_password: password, new_password: newPassword });

const sessionBody = z
  .object({
    name: z.string().describe("The operator's email, or `admin` for the admin key."),
    shops: z.array(z.object({ id: z.string(), name: z.string(), currency: z.string(), role: z.enum(ROLES) })),
    sandbox: z.boolean(),
    sends_mail: z.boolean(),
    now: z.iso.datetime().describe('Business time, which the sandbox can move.'),
  })
  .meta({ id: 'OperatorSession' });

async function renderSession(services: Services, staff: Staff): Promise<z.input<typeof sessionBody>> {
  const roles = staff === 'admin' ? undefined : staff.roles;
  const { data } = await services.shops.list({ limit: MAX_SHOPS_SHOWN }, shopsOf(staff));
  return {
    name: nameOf(staff),
    shops: data.map(({ id, name, currency }) => ({ id, name, currency, role: roles?.get(id) ?? 'owner' })),
    sandbox: services.sandbox,
    sends_mail: services.sendsMail,
    now: services.clock.now().toISOString(),
  };
}

/** Counted alike whether or not the account exists. */
async function limitPasswordAttempts(request: FastifyRequest, email: string): Promise<void> {
  const account = shortHash(email);
  await enforceRateLimit(request, RATE_LIMITS.passwordByNetwork);
  await enforceRateLimit(request, RATE_LIMITS.passwordByNetworkAndAccount, account);
  await enforceRateLimit(request, RATE_LIMITS.passwordByAccount, account);
}

/** The only admin routes that a stranger may call. Like every write with the cookie, they need `Tillgate-Console: 1`. */
export const sessionRoutes: Door = async (app, services) => {
  app.addHook('onRequest', async (request) => refuseCrossSite(services, request));

  const route = <Parts extends object>(summary: string, parts: Parts) =>
    described(summary, { ...parts, security: [] }, sessionBody);

  async function enter(request: FastifyRequest, reply: FastifyReply, token: string, summary: string) {
    const staff = (await operatorWith(services, token)) ?? (await identifyStaff(services, request));
    const deed = { shopId: '', actor: nameOf(staff), route: `POST ${request.routeOptions.url}`, summary };
    await closeEntry(services, await openEntry(services, deed), { status: 200 });
    setCookie(services, reply, token);
    return renderSession(services, staff);
  }

  app.get(SESSION, described('Say who is calling, and their shops', {}, sessionBody), async (request) =>
    renderSession(services, await identifyStaff(services, request)),
  );

  app.post(SESSION, route('Sign in', { body: credentials }), async (request, reply) => {
    const { email, password } = request.body;
    await limitPasswordAttempts(request, email);
    return enter(request, reply, await signIn(services, email, password), 'Sign in');
  });

  app.post(`${SESSION}/link`, route("Sign in with a link's token", { body: link }), async (request, reply) => {
    const { token, password } = request.body;
    await limitUnauthenticated(request);
    if (password) await limitPasswordAttempts(request, (await findLink(services, token))?.email ?? token);
    return enter(request, reply, await redeemLink(services, token, password), 'Sign in with a link');
  });

  app.post(
    `${SESSION}/password`,
    described('Change your password, and end your other sessions', { body: passwords }, sessionBody),
    async (request, reply) => {
      const email = nameOf(await identifyStaff(services, request));
      await limitPasswordAttempts(request, email);
      const token = await changePassword(services, email, request.body.current_password, request.body.new_password);
      return enter(request, reply, token, 'Change password');
    },
  );

  const signedOut = z.object({ signed_out: z.boolean() });
  app.delete(SESSION, described('Sign out', { security: [] }, signedOut), async (request, reply) => {
    await limitUnauthenticated(request);
    await signOut(services, tokenOf(services, request) ?? '');
    setCookie(services, reply, '');
    return { signed_out: true };
  });
};
