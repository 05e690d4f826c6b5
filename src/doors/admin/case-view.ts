import { z } from 'zod';
import { ACTIONS, type Proposal } from '../../desk/actions.ts';
import type { Docket } from '../../desk/dockets.ts';
import { OUTCOMES, type Outcome } from '../../desk/outcome.ts';
import { CASE_KINDS } from '../../orders/cases.ts';
import { checkoutUrl } from '../links.ts';
import { amount, amountFields } from '../operations/fields.ts';

export const caseKind = z.enum(CASE_KINDS);

export const proposalBody = z
  .object({
    id: z.string().describe('What `POST /cases/apply` takes.'),
    rank: z.int().describe('1 is the best.'),
    action: z.enum(ACTIONS),
    summary: z.string().describe('One line, written by Tillgate and never by a model.'),
    ...amountFields('cost'),
    currency: z.string(),
    cost_note: z.string().describe('Who pays it, or gets it.'),
  })
  .meta({ id: 'CaseProposal' });

export const renderProposal = (proposal: Proposal): z.input<typeof proposalBody> => ({
  id: proposal.id,
  rank: proposal.rank,
  action: proposal.action.type,
  summary: proposal.summary,
  ...amount('cost', proposal.costMinor, proposal.currency),
  currency: proposal.currency,
  cost_note: proposal.costNote,
});

export const outcomeBody = z
  .object({
    proposal_id: z.string(),
    case_id: z.string().nullable(),
    status: z
      .enum(OUTCOMES)
      .describe(
        '`applied` closed the case. `stale`: a price, the order or the policy has moved, and nothing was done. `taken`: the case is closed, or someone else is applying a proposal of it. `failed`: it was tried, and the case stays open, or else its refund failed and a `refund_failed` case replaces it. `pending`: it will be finished without you.',
      ),
    message: z.string(),
    applied_by: z.string().optional(),
    order_id: z.string().optional(),
    checkout_session_id: z.string().optional(),
    payment_url: z.string().optional().describe('Of a checkout that was not charged. Give it to the traveller.'),
  })
  .meta({ id: 'CaseOutcome' });

export const renderOutcome = (outcome: Outcome, publicUrl: string): z.input<typeof outcomeBody> => ({
  proposal_id: outcome.proposalId,
  case_id: outcome.caseId ?? null,
  status: outcome.status,
  message: outcome.message,
  applied_by: outcome.actor,
  order_id: outcome.orderId,
  checkout_session_id: outcome.sessionId,
  payment_url: outcome.link && checkoutUrl(publicUrl, outcome.link),
});

export const caseBody = z
  .object({
    id: z.string(),
    kind: caseKind,
    status: z.enum(['open', 'closed']),
    checkout_session_id: z.string().nullable(),
    order_id: z.string().nullable(),
    subject_id: z.string().describe("What is stuck. A provider's records carry an attempt's or a refund's id."),
    summary: z.string(),
    run_id: z.string().nullable().describe("The advisor's latest run. Null until it has read the case."),
    proposals: z.array(proposalBody).describe('Up to three, the best first.'),
    last_outcome: outcomeBody.nullable().describe('Of the last proposal that anyone tried.'),
    resolution: z
      .string()
      .nullable()
      .describe(
        '`applied`, `superseded` (by a `refund_failed` case), `settled` (by itself), `lapsed`, `handled`, `not_paid` or `not_booked`.',
      ),
    resolved_by: z.string().nullable(),
    note: z.string().nullable(),
    created_at: z.iso.datetime(),
    closed_at: z.iso.datetime().nullable(),
  })
  .meta({ id: 'Case' });

export const renderCase = (docket: Docket, publicUrl: string): z.input<typeof caseBody> => ({
  id: docket.id,
  kind: docket.kind,
  status: docket.closedAt ? 'closed' : 'open',
  checkout_session_id: docket.sessionId,
  order_id: docket.orderId,
  subject_id: docket.subjectId,
  summary: docket.summary,
  run_id: docket.runId ?? null,
  proposals: docket.proposals.map(renderProposal),
  last_outcome: docket.lastOutcome ? renderOutcome(docket.lastOutcome, publicUrl) : null,
  resolution: docket.resolution,
  resolved_by: docket.resolvedBy,
  note: docket.note,
  created_at: docket.createdAt.toISOString(),
  closed_at: docket.closedAt?.toISOString() ?? null,
});
