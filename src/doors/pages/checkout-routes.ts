import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { buyersCall, challengeUrl, noteReturn } from '../../checkout/buyer.ts';
import { completeSession } from '../../checkout/completing.ts';
import { updateSession } from '../../checkout/sessions.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Session } from '../../core/session.ts';
import type { App, Door, Services } from '../door.ts';
import { header } from '../http/access.ts';
import { traceBarred } from '../http/barring.ts';
import { describeFailure } from '../http/errors.ts';
import { checkRateLimit, RATE_LIMITS } from '../http/rate-limits.ts';
import { orderUrl } from '../links.ts';
import { denialNotice } from './approval-notices.ts';
import { type Feedback, newTotal } from './checkout-page.ts';
import { EDITS, errorsFrom, readContact } from './edits.ts';
import { Mistakes, type Values } from './form.ts';
import { currentPage, returnPage, scanPage } from './outcome-pages.ts';
import { sendPage } from './page.ts';
import { type Link, loadVisit, type Visit } from './visit.ts';

type Route = { Params: Link; Querystring: { checks?: string }; Body?: Values };
type Request = FastifyRequest<Route>;

/** Does what a form asks, and answers where the buyer goes next. */
type Action = (visit: Visit, values: Values, request: Request) => Promise<string>;

const MAX_RETURN_BYTES = 64 * 1024;

const checksOf = ({ query }: Request): number => Math.max(0, Math.trunc(Number(query.checks)) || 0);

function atDesktop(request: Request): boolean {
  const agent = header(request, 'user-agent') ?? '';
  const handheld = header(request, 'sec-ch-ua-mobile') === '?1' || /Mobi|Android/.test(agent);
  const android = header(request, 'sec-ch-ua-platform') === '"Android"';
  return !handheld && !android && /^Mozilla\/5\.0 \((Windows NT|Macintosh|X11)/.test(agent);
}

/** A refusal's own message is for an agent. */
function feedbackFor(refusal: Refusal, session: Session, values: Values): Feedback {
  const errors = refusal instanceof Mistakes ? refusal.errors : errorsFrom([refusal], session);
  if (Object.keys(errors).length > 0) return { values, errors };
  const notices: Values = {
    quote_changed: `This order has changed since you last saw it. ${newTotal(session)}`,
    provider_unavailable: 'The payment provider is not answering. Please try again in a moment.',
    tax_unavailable: 'Tax cannot be worked out just now. Please try again in a moment.',
    unsupported_payment: 'That way to pay is not offered. Choose another.',
    invalid_fulfillment_option: 'That way of delivery is not offered. Choose another.',
    invalid_item_id: 'An item in this order is no longer sold. Start again where you got this link.',
    invalid_quantity: refusal.message,
    policy_denied: denialNotice(refusal),
    change_in_progress: 'Another change to this booking is being paid for. Let it finish first.',
  };
  if (refusal.code === 'not_paid') return { values };
  // What a booking's rules say is written for the buyer: that a seat has gone, or a deadline has passed.
  const ruling = session.quote.booking && ['invalid', 'conflict'].includes(refusal.kind) ? refusal.message : undefined;
  return {
    values,
    notice: notices[refusal.code] ?? ruling ?? 'That did not go through. Check the order and try again.',
  };
}

const pay =
  (services: Services): Action =>
  async ({ session, shop, url }, values, request) => {
    const link = { provider: values.provider, returnUrl: `${url}/return` };
    const completion = { quoteId: values.quote_id ?? '', link, buyer: readContact(values) };
    const call = await buyersCall(services, session, 'pay');
    const { value: after } = await completeSession(services, call, session.id, completion);
    if (after.status === 'completed') return orderUrl(services.publicUrl(), after);
    if (after.status === 'pending_approval') return url;
    if (!after.attempt) throw new Refusal('conflict', 'not_paid', 'The session says why.');
    if (!after.attempt.url) return link.returnUrl;
    return shop.providers.get(after.attempt.provider)?.upi && atDesktop(request) ? `${url}/scan` : after.attempt.url;
  };

function actionsOf(services: Services): [name: string, Action][] {
  const edits = Object.entries(EDITS).map(([name, read]): [string, Action] => [
    name,
    async ({ session, url }, values) => {
      await updateSession(services, await buyersCall(services, session, 'update'), session.id, read(values, session));
      return name === 'shipping' ? `${url}#delivery` : url;
    },
  ]);
  const authenticate: Action = async ({ session, stage, url }) =>
    (stage === 'authentication_required' && (await challengeUrl(services, session, `${url}/return`))) ||
    `${url}/return`;
  return [...edits, ['pay', pay(services)], ['authenticate', authenticate]];
}

async function act(services: Services, action: Action, request: Request, reply: FastifyReply): Promise<FastifyReply> {
  const values = request.body ?? {};
  const before = await loadVisit(services, request);
  try {
    return reply.redirect(await action(before, values, request), 303);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await traceBarred(services, request, error);
    const after = await loadVisit(services, request);
    const { status } = describeFailure(error as Refusal & FastifyError, request, reply);
    // The buyer has no key to mend, so a revoked one is an ending like any other.
    reply.removeHeader('www-authenticate').code(status === 401 || status === 405 ? 410 : status);
    return sendPage(services, reply, currentPage(after, feedbackFor(error, after.session, values)));
  }
}

/** Providers send the buyer back by GET or by POST. Whatever they send along is left unread. */
async function returnRoute(app: App, services: Services): Promise<void> {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer', bodyLimit: MAX_RETURN_BYTES }, (_request, _bytes, done) =>
    done(null),
  );
  app.route<Route>({
    method: ['GET', 'POST'],
    url: '/:id/:secret/return',
    async handler(request, reply) {
      const found = await loadVisit(services, request);
      const { session } = found;
      if (!(await checkRateLimit(request, RATE_LIMITS.paymentPoll, session.id))) await noteReturn(services, session);
      return sendPage(services, reply, returnPage(found, checksOf(request)));
    },
  });
}

export const checkoutRoutes: Door = async (app, services) => {
  app.get<Route>('/:id/:secret', async (request, reply) =>
    sendPage(services, reply, currentPage(await loadVisit(services, request), {}, checksOf(request))),
  );
  app.get<Route>('/:id/:secret/scan', async (request, reply) =>
    sendPage(services, reply, await scanPage(await loadVisit(services, request), checksOf(request))),
  );
  for (const [name, action] of actionsOf(services)) {
    app.post<Route>(`/:id/:secret/${name}`, (request, reply) => act(services, action, request, reply));
    // A form that was refused leaves its address in the browser, to be opened again later.
    app.get<Route>(`/:id/:secret/${name}`, async (request, reply) =>
      reply.redirect((await loadVisit(services, request)).url, 303),
    );
  }
  await app.register((scope: App) => returnRoute(scope, services));
};
