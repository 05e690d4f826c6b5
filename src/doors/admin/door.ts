import type { FastifyError } from 'fastify';
import type { z } from 'zod';
import type { Door } from '../door.ts';
import { sendFailure } from '../http/errors.ts';
import { approvalRoutes } from './approvals.ts';
import { auditRoutes, auditWrites } from './audit.ts';
import { caseRoutes } from './cases.ts';
import { rejectDecimalAmounts } from './decimal-amounts.ts';
import { erasureRoutes } from './erasures.ts';
import { eventRoutes } from './events.ts';
import { feedRoutes } from './feeds.ts';
import { flightRoutes } from './flights.ts';
import { identifyStaff } from './identity.ts';
import { inboxRoutes } from './inbox.ts';
import { invoiceRoutes } from './invoices.ts';
import { keyRoutes } from './keys.ts';
import { operatorRoutes } from './operators.ts';
import { orderRoutes } from './orders.ts';
import { overviewRoutes } from './overview.ts';
import { paymentMethodRoutes } from './payment-methods.ts';
import { permit, withheldFrom } from './permission.ts';
import { policyRoutes } from './policies.ts';
import { productRoutes } from './products.ts';
import { reconciliationRoutes } from './reconciliation.ts';
import { takeKey } from './route.ts';
import { sandboxRoutes } from './sandbox.ts';
import { searchRoutes } from './searching.ts';
import { servicingRoutes } from './servicing.ts';
import { sessionRoutes } from './session.ts';
import { shopRoutes } from './shops.ts';
import { stayRoutes } from './stays.ts';
import { timelineRoutes } from './timelines.ts';
import { traceRoutes } from './traces.ts';
import { travellerRoutes } from './travellers.ts';

const shopContents: Door = async (app, services) => {
  // A mistyped shop is a 404, and never an empty list.
  app.addHook('preHandler', async (request) => {
    await services.shops.read((request.params as { shop: string }).shop);
  });
  for (const routes of [
    keyRoutes,
    operatorRoutes,
    productRoutes,
    flightRoutes,
    stayRoutes,
    overviewRoutes,
    searchRoutes,
    orderRoutes,
    timelineRoutes,
    servicingRoutes,
    invoiceRoutes,
    reconciliationRoutes,
    eventRoutes,
    caseRoutes,
    approvalRoutes,
    policyRoutes,
    travellerRoutes,
    paymentMethodRoutes,
    traceRoutes,
    erasureRoutes,
    feedRoutes,
  ])
    await routes(app, services);
};

const guarded: Door = async (app, services) => {
  app.decorateRequest('staff', undefined);
  // Every POST honours Idempotency-Key. A route of another method that does sets `idempotent` itself.
  app.addHook('onRoute', (route) => {
    if (route.method === 'POST') route.schema = { ...route.schema, idempotent: true };
  });
  app.addHook('onRequest', async (request) => {
    request.staff = await identifyStaff(services, request);
  });
  auditWrites(app, services);
  app.addHook('onRequest', (request) => permit(services, request));
  app.addHook('preHandler', async (request) => {
    rejectDecimalAmounts(request, request.routeOptions.schema?.body as z.ZodType | undefined);
  });
  app.addHook('onSend', async (request, _reply, payload) => withheldFrom(request, payload));
  app.setErrorHandler(async (error: FastifyError, request, reply) => {
    // As in ACP, a bad body is refused under its idempotency key.
    if (request.method === 'POST' && error.validationContext === 'body')
      await takeKey(services, request, reply, 'check_body');
    return sendFailure(error, request, reply);
  });
  await shopRoutes(app, services);
  await sandboxRoutes(app, services);
  await inboxRoutes(app, services);
  await auditRoutes(app, services);
  await app.register(shopContents, services);
};

export const adminDoor: Door = async (app, services) => {
  await app.register(sessionRoutes, services);
  await app.register(guarded, services);
};
