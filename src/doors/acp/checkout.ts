import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Tool } from '../../authority/tools.ts';
import { completeSession } from '../../checkout/completing.ts';
import { cancelSession, openSession, readSession, updateSession } from '../../checkout/sessions.ts';
import type { Browser, Session } from '../../core/session.ts';
import type { Door } from '../door.ts';
import { header } from '../http/access.ts';
import { type Exchange, serve } from './endpoint.ts';
import {
  cancelRequest,
  completeRequest,
  createRequest,
  toCompletion,
  toOpening,
  toRevision,
  updateRequest,
} from './requests.ts';
import { renderSession } from './version.ts';

const parts = z.array(z.looseObject({}));

export const sessionBody = z
  .looseObject({
    id: z.string(),
    status: z.string(),
    currency: z.string(),
    line_items: parts,
    fulfillment_options: parts,
    totals: z.array(z.object({ type: z.string(), display_text: z.string(), amount: z.int() })),
    messages: parts,
    links: parts,
    order: z.object({ id: z.string(), checkout_session_id: z.string(), permalink_url: z.url() }).optional(),
  })
  .meta({
    id: 'CheckoutSession',
    description:
      "The fields that every version shares. The rest follow ACP's own schema for the API-Version asked for.",
  });

const browserOf = (request: FastifyRequest): Browser => ({
  accept: header(request, 'accept') ?? '*/*',
  ipAddress: request.ip,
  language: header(request, 'accept-language') ?? 'en',
  userAgent: header(request, 'user-agent') ?? '',
});

export const checkoutRoutes: Door = async (app, services) => {
  const onSession = {
    method: 'POST',
    response: [200, sessionBody] as [number, z.ZodType],
    render: (session: Session, { dialect }: Exchange<unknown>) => renderSession(dialect, session, services.publicUrl()),
  } as const;
  const named = (tool: Tool) => ({ ...onSession, tool, operationId: tool });

  serve(app, services, {
    ...named('create_checkout_session'),
    url: '/checkout_sessions',
    summary: 'Open a session',
    body: createRequest,
    response: [201, sessionBody],
    run: ({ call, body }) => openSession(services, call, toOpening(body)),
  });
  serve(app, services, {
    ...named('get_checkout_session'),
    method: 'GET',
    url: '/checkout_sessions/:id',
    summary: 'Read a session',
    run: ({ call, id }) => readSession(services, call, id),
  });
  serve(app, services, {
    ...named('update_checkout_session'),
    url: '/checkout_sessions/:id',
    summary: 'Change a session, and quote it afresh',
    body: updateRequest,
    run: ({ call, id, body }) => updateSession(services, call, id, toRevision(body)),
  });
  serve(app, services, {
    ...named('complete_checkout_session'),
    url: '/checkout_sessions/:id/complete',
    summary: "Pay the session's quote",
    body: completeRequest,
    run: ({ call, id, body, dialect: { canAuthenticate }, request }) =>
      completeSession(services, call, id, toCompletion(body, { canAuthenticate, browser: browserOf(request) })),
    status: (session, dialect) => (session.status === 'completed' ? dialect.completedStatus : 200),
  });
  serve(app, services, {
    ...named('cancel_checkout_session'),
    url: '/checkout_sessions/:id/cancel',
    summary: 'Cancel a session',
    body: cancelRequest,
    run: ({ call, id, body }) => cancelSession(services, call, id, body.intent_trace),
  });
};
