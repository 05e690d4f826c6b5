import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { CODE_DIGITS, latestCode, personWithCode, sendCode } from '../../authority/oauth/codes.ts';
import { MerchantOidc, type Trip } from '../../authority/oauth/merchant-oidc.ts';
import { SignInFailure } from '../../authority/oauth/people.ts';
import { PATHS } from '../../authority/oauth/protocol.ts';
import { SCOPES } from '../../authority/oauth/scopes.ts';
import { notFound } from '../../core/refusal.ts';
import { sameSecret } from '../../platform/secrets.ts';
import type { Targets } from '../../platform/targets.ts';
import type { App, Services } from '../door.ts';
import { describeFailure } from '../http/errors.ts';
import { enforceRateLimit, limitUnauthenticated, RATE_LIMITS } from '../http/rate-limits.ts';
import { acceptForms, type Filled, Mistakes, readForm, type Values } from '../pages/form.ts';
import { type Page, sendPage } from '../pages/page.ts';
import { readCaps } from './caps.ts';
import { consentPage } from './consent-page.ts';
import type { Library } from './library.ts';
import { codePage, failurePage, type Step, startPage } from './sign-in-pages.ts';

const EMAIL_ERROR = 'Enter an email address such as name@example.com.';
const CODE_ERROR = `Enter the ${CODE_DIGITS} digits from our mail.`;
const emailForm = z.object({ email: z.email(EMAIL_ERROR).max(254, EMAIL_ERROR) });
const codeForm = z.object({
  code: z
    .string(CODE_ERROR)
    .overwrite((typed) => typed.replace(/[\s-]/g, ''))
    .regex(new RegExp(`^\\d{${CODE_DIGITS}}$`), CODE_ERROR),
});
const consentForm = z.object({ access: z.enum(SCOPES, 'Choose what it may do.') });

/** A page to show, or a URL to go to. */
type Next = Page | string;
type Action = (step: Step, values: Values, request: FastifyRequest) => Promise<Next>;
type View = (step: Step, filled?: Filled) => Promise<Next>;

const searchOf = ({ url }: FastifyRequest): string => /\?.*/.exec(url)?.[0] ?? '';

/** Shows a form again, with what was wrong. A failed sign-in is put down to `field`. */
const orAgain =
  (view: View, field: string, action: Action): Action =>
  (step, values, request) =>
    action(step, values, request).catch((error) => {
      if (error instanceof Mistakes) return view(step, { values, errors: error.errors });
      if (error instanceof SignInFailure) return view(step, { values, errors: { [field]: error.message } });
      throw error;
    });

function actionsFor(services: Services, merchant: MerchantOidc): Record<`${'GET' | 'POST'} ${string}`, Action> {
  const current: View = async (step, filled) => (step.signIn.person ? consentPage : startPage)(step, filled);
  const askForCode: View = async (step, filled) => {
    const sent = !step.signIn.person && (await latestCode(services, step.signIn.id));
    return sent ? codePage(step, sent.email, filled) : step.url;
  };
  const tripOf = ({ signIn: { shop, id } }: Step): Trip => {
    if (!shop.signIn?.oidc) throw notFound('page');
    const redirectUri = `${services.publicUrl()}${PATHS.callback}/${shop.id}`;
    return { shop, oidc: shop.signIn.oidc, signInId: id, redirectUri };
  };
  return {
    'GET ': (step) => current(step),
    'POST /email': orAgain(current, 'email', async ({ signIn, url, way }, values, request) => {
      if (way !== 'mail') throw notFound('page');
      const { email } = readForm(emailForm, values);
      await enforceRateLimit(request, RATE_LIMITS.signInCode);
      await sendCode(services, signIn.shop, signIn.id, email);
      return `${url}/code`;
    }),
    'GET /code': (step) => askForCode(step),
    'POST /code': orAgain(askForCode, 'code', async ({ signIn, url, way }, values) => {
      if (way !== 'mail') throw notFound('page');
      await signIn.recognise(await personWithCode(services, signIn.shop, signIn.id, readForm(codeForm, values).code));
      return url;
    }),
    'POST /merchant': orAgain(current, 'merchant', async (step) => merchant.authorizationUrl(tripOf(step))),
    'GET /merchant/:shop': orAgain(current, 'merchant', async (step, _values, request) => {
      // An answer counts only from the provider that the person was sent to.
      if ((request.params as { shop: string }).shop !== step.signIn.shop.id) throw notFound('page');
      await step.signIn.recognise(await merchant.personFrom(tripOf(step), searchOf(request)));
      return step.url;
    }),
    'POST /allow': orAgain(current, 'access', async ({ signIn }, values) =>
      readForm(consentForm, values).access === 'book'
        ? signIn.allow(SCOPES, readCaps(values, signIn.shop.priceList.currency))
        : signIn.allow(['read'], {}),
    ),
    'POST /deny': ({ signIn }) => signIn.deny(),
  };
}

async function take(
  services: Services,
  library: Library,
  action: Action,
  request: FastifyRequest,
  reply: FastifyReply,
) {
  const signIn = await library.signInOf(request, reply);
  const step: Step = {
    signIn,
    url: `${services.publicUrl()}${PATHS.signIn}/${signIn.id}`,
    formToken: services.secrets.keyedHash(`sign-in form ${signIn.id}`),
    way: signIn.shop.signIn?.oidc ? 'merchant' : services.sendsMail ? 'mail' : 'none',
    sendsMail: services.sendsMail,
    inboxUrl: services.inbox && `${services.publicUrl()}/sandbox/inbox`,
  };
  const values = (request.body ?? {}) as Values;
  // The cookie is SameSite=Lax. This also stops a form on a neighbouring host of the same site.
  if (request.method === 'POST' && !sameSecret(values.form_token ?? '', step.formToken)) throw notFound('sign-in');
  const next = await action(step, values, request);
  if (typeof next === 'string') return reply.redirect(next, 303);
  return sendPage(services, reply.code(request.method === 'POST' ? 400 : 200), next);
}

/** What a person's browser meets. */
export function signInRoutes(app: App, services: Services, library: Library, targets: Targets): void {
  acceptForms(app);
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const { status, body } = describeFailure(error, request, reply);
    return sendPage(services, reply.code(status), failurePage(status, body.message));
  });
  app.addHook('onRequest', limitUnauthenticated);

  app.get(PATHS.authorize, (request, reply) => library.answer(request, reply));
  app.get(`${PATHS.authorize}/:signIn`, (request, reply) => library.answer(request, reply));

  for (const [route, action] of Object.entries(actionsFor(services, new MerchantOidc(services, targets)))) {
    const [method = '', path] = route.split(' ');
    const url = `${PATHS.signIn}/:signIn${path}`;
    app.route({ method, url, handler: (request, reply) => take(services, library, action, request, reply) });
  }

  // A provider needs one fixed address, and the browser sends its cookie only to the sign-in's own.
  const word = z.string().regex(/^[\w.-]{1,64}$/);
  const schema = { params: z.object({ shop: word }), querystring: z.looseObject({ state: word }) };
  app.get(`${PATHS.callback}/:shop`, { schema }, (request, reply) => {
    const path = `${PATHS.signIn}/${request.query.state}/merchant/${request.params.shop}`;
    return reply.redirect(services.publicUrl() + path + searchOf(request), 303);
  });
}
