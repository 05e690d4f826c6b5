import type { FastifyError } from 'fastify';
import { notFound, Refusal } from '../../core/refusal.ts';
import { html } from '../../platform/html.ts';
import type { App, Door, Services } from '../door.ts';
import { describeFailure } from '../http/errors.ts';
import { countFailedRequest } from '../http/rate-limits.ts';
import { approvalRoutes } from './approval-routes.ts';
import { checkoutRoutes } from './checkout-routes.ts';
import { acceptForms } from './form.ts';
import { orderRoutes } from './order-routes.ts';
import { outcome, type Page, sendPage } from './page.ts';
import { searchRoutes } from './search-routes.ts';

const SECTIONS: Record<string, Door> = {
  '/checkout': checkoutRoutes,
  '/orders': orderRoutes,
  '/search': searchRoutes,
  '/approvals': approvalRoutes,
};

function failureWords(status: number): [heading: string, text: string] {
  if (status === 404) return ['This link does not work', 'Check that you have the whole of it, or ask for a new one.'];
  if (status === 429) return ['Too many tries', 'Wait a minute, then try again.'];
  if (status < 500) return ['That could not be read', 'Go back, check what you typed, and try again.'];
  return ['Something went wrong on our side', 'Open your link again in a moment. You will not be charged twice.'];
}

function failurePage(status: number): Page {
  const [heading, text] = failureWords(status);
  return { title: heading, body: html`<div class="card">${outcome('alert', heading, text)}</div>` };
}

function answerFailuresWithPages(app: App, services: Services): void {
  app.setErrorHandler(async (error: FastifyError, request, reply) => {
    const guessing = error instanceof Refusal && error.kind === 'not_found';
    const { status } = describeFailure(guessing ? await countFailedRequest(request, error) : error, request, reply);
    return sendPage(services, reply.code(status), failurePage(status));
  });
}

/** The buyer's pages. A link's secret is their only credential. */
export const pagesDoor: Door = async (app, services) => {
  acceptForms(app);
  answerFailuresWithPages(app, services);
  app.addHook('onRoute', (route) => {
    route.schema = { hide: true };
  });
  app.addHook('onRequest', async (_request, reply) => {
    reply.header('x-robots-tag', 'noindex, nofollow');
  });
  for (const [prefix, routes] of Object.entries(SECTIONS)) {
    const section = async (scope: App) => {
      scope.setNotFoundHandler(() => Promise.reject(notFound('page')));
      await routes(scope, services);
    };
    await app.register(section, { prefix });
  }
};
