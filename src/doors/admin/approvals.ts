import { z } from 'zod';
import {
  APPROVAL_STATUSES,
  type ApprovalRecord,
  getApproval,
  listApprovals,
} from '../../checkout/policy/approval-records.ts';
import { decideApproval } from '../../checkout/policy/approvals.ts';
import { fullName } from '../../core/booking.ts';
import { lossOf, purposeOf } from '../../core/exchange.ts';
import { isoTime } from '../../platform/time.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { actorName, described, inShop, oneInShop, SHOP, takeKey } from './route.ts';

const approvalBody = z
  .object({
    id: z.string(),
    status: z.enum(APPROVAL_STATUSES).describe('`withdrawn`: its checkout changed or ended before anyone decided.'),
    checkout_session_id: z.string(),
    quote_id: z.string(),
    purpose: z.enum(['purchase', 'change', 'cancellation']),
    order_id: z.string().optional().describe('The order that it would change or cancel.'),
    summary: z.string(),
    travellers: z.array(z.string()),
    currency: z.string(),
    total: z.int().describe('What would be charged.'),
    forfeit: z.int().describe('What would be lost of money already paid.'),
    refund: z.int(),
    tolerance: z.int().describe('How far the cost may move without a new approval.'),
    requested_by: z.object({ credential: z.string(), name: z.string(), email: z.string().optional() }),
    justification: z.string().optional().describe("The agent's own words."),
    reasons: z.array(z.looseObject({ code: z.string(), message: z.string() })),
    approver: z.string().nullable().describe("Who was mailed. Null where it is for the shop's operators alone."),
    decision: z.object({ by: z.string(), at: z.iso.datetime(), note: z.string().optional() }).nullable(),
    created_at: z.iso.datetime(),
    expires_at: z.iso.datetime(),
  })
  .meta({ id: 'Approval' });

const listQuery = pageQuery.extend({ status: approvalBody.shape.status.optional() });

const newDecision = z.strictObject({
  decision: z.enum(['approve', 'reject']),
  note: z.string().trim().max(500).optional().describe('Whoever asked can read it.'),
});

function renderApproval({ session, askedBy, decision, ...approval }: ApprovalRecord): z.input<typeof approvalBody> {
  const { quote, intent } = session;
  return {
    id: approval.id,
    status: approval.status,
    checkout_session_id: session.id,
    quote_id: approval.quoteId,
    purpose: purposeOf(session),
    order_id: intent.amends?.orderId,
    summary: approval.summary,
    travellers: quote.booking?.travellers.map(fullName).filter(Boolean) ?? [],
    currency: quote.currency,
    total: quote.totalMinor,
    forfeit: lossOf(quote),
    refund: quote.exchange?.refundMinor ?? 0,
    tolerance: approval.toleranceMinor,
    requested_by: { credential: askedBy.keyId, name: askedBy.name, email: askedBy.email },
    justification: approval.justification,
    reasons: approval.reasons.map((reason) => ({ ...reason })),
    approver: approval.approver ?? null,
    decision: decision ? { by: decision.by, at: isoTime(decision.atMs), note: decision.note } : null,
    created_at: isoTime(session.updatedAtMs),
    expires_at: isoTime(approval.expiresAtMs),
  };
}

export const approvalRoutes: Door = async (app, services) => {
  app.get(
    `${SHOP}/approvals`,
    described('List approvals, newest first', { params: inShop, querystring: listQuery }, listOf(approvalBody)),
    async ({ params, query: { status, ...page } }) =>
      renderPage(await listApprovals(services, params.shop, status, page), renderApproval),
  );

  app.get(
    `${SHOP}/approvals/:id`,
    described('Read an approval', { params: oneInShop }, approvalBody),
    async ({ params }) => renderApproval(await getApproval(services, params.shop, params.id)),
  );

  app.post(
    `${SHOP}/approvals/:id/decision`,
    described('Approve or reject. It charges nothing', { params: oneInShop, body: newDecision }, approvalBody),
    async (request, reply) => {
      const { params, body } = request;
      await takeKey(services, request, reply, 'decide_approval');
      const decision = { approved: body.decision === 'approve', by: actorName(request), note: body.note };
      await decideApproval(services, params.shop, params.id, decision);
      return renderApproval(await getApproval(services, params.shop, params.id));
    },
  );
};
