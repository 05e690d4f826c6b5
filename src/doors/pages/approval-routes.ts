import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { payersOf } from '../../authority/directory.ts';
import { approvalBehindLink } from '../../checkout/policy/approval-records.ts';
import { decideApproval } from '../../checkout/policy/approvals.ts';
import type { Booking } from '../../core/booking.ts';
import { bookingOf } from '../../core/order.ts';
import { Refusal } from '../../core/refusal.ts';
import { paperOf } from '../../orders/bookings.ts';
import { getOrder } from '../../orders/orders.ts';
import type { Door, Services } from '../door.ts';
import { enforceRateLimit, RATE_LIMITS } from '../http/rate-limits.ts';
import { approvalUrl } from '../links.ts';
import { type ApprovalView, approvalPage } from './approval-page.ts';
import { Mistakes, readForm, type Values } from './form.ts';
import { sendPage } from './page.ts';
import type { Link } from './visit.ts';

type Route = { Params: Link; Body?: Values };

const decisionForm = z.object({
  decision: z.enum(['approve', 'reject'], 'Choose Approve or Reject.'),
  note: z.string().max(500, 'Keep the note to 500 characters.').optional(),
});

async function loadApprovalView(services: Services, request: FastifyRequest<{ Params: Link }>) {
  const { id, secret } = request.params;
  const approval = await approvalBehindLink(services, id, secret);
  await enforceRateLimit(request, RATE_LIMITS.link, id);
  const { shopId, intent, quote } = approval.session;
  const amended = intent.amends && (await getOrder(services, shopId, intent.amends.orderId));
  const booking = amended && quote.exchange?.ends ? bookingOf(amended) : quote.booking;
  return {
    approval,
    amended,
    shop: await services.shops.read(shopId),
    url: approvalUrl(services.publicUrl(), id, secret),
    people: await payersOf(services, shopId, booking, approval.askedBy.email),
    paper: booking && paperOf(services, withNamesOnly(booking)),
  } satisfies ApprovalView;
}

/** An approver has no need of anyone's date of birth or passport. */
const withNamesOnly = (booking: Booking): Booking => ({
  ...booking,
  travellers: booking.travellers.map(({ id, type, canceled, firstName, lastName }) => ({
    id,
    type,
    canceled,
    firstName,
    lastName,
  })),
});

export const approvalRoutes: Door = async (app, services) => {
  app.get<Route>('/:id/:secret', async (request, reply) =>
    sendPage(services, reply, approvalPage(await loadApprovalView(services, request))),
  );

  app.post<Route>('/:id/:secret/decision', async (request, reply) => {
    const { params, body: values = {} } = request;
    const view = await loadApprovalView(services, request);
    try {
      const { decision, note } = readForm(decisionForm, values);
      const answer = { approved: decision === 'approve', by: view.approval.approver, note: note || undefined };
      await decideApproval(services, view.shop.id, params.id, answer);
      return reply.redirect(view.url, 303);
    } catch (error) {
      if (error instanceof Mistakes)
        return sendPage(services, reply.code(400), approvalPage(view, { values, errors: error.errors }));
      if (!(error instanceof Refusal)) throw error;
      const filled = { values, errors: { decision: error.message } };
      return sendPage(services, reply.code(409), approvalPage(await loadApprovalView(services, request), filled));
    }
  });

  // A form that was refused leaves its address in the browser, to be opened again later.
  app.get<Route>('/:id/:secret/decision', async (request, reply) =>
    reply.redirect((await loadApprovalView(services, request)).url, 303),
  );
};
