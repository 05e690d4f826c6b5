import { z } from 'zod';
import { isStaffName } from '../../authority/operators/roles.ts';
import type { Context } from '../../checkout/context.ts';
import type { TracedVerdict } from '../../checkout/policy/governing.ts';
import { type TraceRow, travellersTrace } from '../../checkout/tracing.ts';
import { isOfDuplicate, isPending } from '../../core/approvals.ts';
import { sum } from '../../core/money.ts';
import { type Order, statusOf } from '../../core/order.ts';
import { refundsFrom } from '../../core/refunding.ts';
import type { Refusal } from '../../core/refusal.ts';
import { contactOf, type Session } from '../../core/session.ts';
import type { Secrets } from '../../platform/secrets.ts';

const MAX_LINES_IN_FILE = 2000;

const returnedBody = z
  .object({
    status: z.string(),
    quote_id: z.string(),
    total: z.int(),
    currency: z.string(),
    order_id: z.string(),
    pending_approvals: z.array(z.string()),
    refund_id: z.string(),
    refund: z.int(),
    code: z.string().describe('Of the refusal, or of why a completion made no order.'),
    message: z.string(),
  })
  .partial();

export const traceLine = z
  .object({
    at: z.iso.datetime(),
    actor: z.string().describe("A credential's id, an approver's or an operator's email, or buyer, admin or tillgate."),
    operation: z.string(),
    checkout_session_id: z.string().nullable(),
    revision: z.int().nullable().describe('Null where the session did not change.'),
    user_request: z.string().nullable().describe('As the agent reported it.'),
    tools: z.array(z.string()).nullable().describe('Those on offer. Null where that was every tool.'),
    input: z.unknown().describe('As validated, without tokens and card and passport numbers.'),
    idempotency_key: z.string().nullable(),
    policies: z.array(z.string()).describe('As id@version.'),
    verdict: z
      .object({ allowed: z.boolean(), applied: z.array(z.string()), reasons: z.array(z.looseObject({})) })
      .nullable(),
    approved_by: z.array(z.object({ approval_id: z.string(), by: z.string().optional() })),
    outcome: z.enum(['accepted', 'refused']),
    returned: returnedBody,
  })
  .meta({ id: 'TraceLine' });

type Returned = z.input<typeof returnedBody>;

interface Input {
  user_request?: unknown;
  metadata?: Input;
  payload?: Input;
}

interface Stored {
  input?: Input | null;
  idempotency_key?: string | null;
  tools?: string[];
  verdict?: TracedVerdict;
}

function userRequestIn(input?: Input | null): string | null {
  const said = input?.user_request ?? (input?.payload ?? input)?.metadata?.user_request;
  return typeof said === 'string' ? said : null;
}

function ofSession({ status, quote, orderId, setback, approvals }: Session): Returned {
  const pending = status === 'pending_approval' ? approvals?.filter(isPending).map(({ id }) => id) : undefined;
  return {
    status,
    quote_id: quote.id,
    total: quote.totalMinor,
    currency: quote.currency,
    refund: quote.exchange?.refundMinor,
    order_id: orderId,
    pending_approvals: pending,
    ...setback,
  };
}

/** An operator's call stored the order as it left it, or the id of the refund that it began. */
function ofService(stored: Order | string, order?: Order): Returned {
  if (typeof stored !== 'string') return { status: statusOf(stored), order_id: stored.id };
  const parts = order ? refundsFrom(order, stored) : [];
  const refund = sum(parts, ({ amountMinor }) => amountMinor);
  return { order_id: order?.id, refund_id: parts[0]?.id, refund, currency: order?.sale.quote.currency };
}

/** Picks what to show, since a stored answer also holds the secret of the buyer's links. */
function returnedBy({ kind, state }: TraceRow, secrets: Secrets, order?: Order): Returned {
  const answer: Refusal | Session | string | null = JSON.parse(state);
  if (typeof answer === 'string') return ofService(secrets.unseal(answer), order);
  if (kind === 'refusal') return { code: (answer as Refusal).code, message: (answer as Refusal).message };
  return answer && 'linkSecret' in answer ? ofSession(answer) : {};
}

export function renderTraceLine(row: TraceRow, secrets: Secrets, order?: Order): z.input<typeof traceLine> {
  const { input, idempotency_key, tools, verdict }: Stored = JSON.parse(row.trace ?? '{}');
  return {
    at: row.createdAt.toISOString(),
    actor: row.actor,
    operation: row.operation,
    checkout_session_id: row.sessionId,
    revision: row.revision,
    user_request: userRequestIn(input),
    tools: tools ?? null,
    input: input ?? null,
    idempotency_key: idempotency_key ?? null,
    policies: verdict?.policies ?? [],
    verdict: verdict
      ? {
          allowed: verdict.reasons.length === 0,
          applied: verdict.applied,
          reasons: verdict.reasons.map((reason) => ({ ...reason })),
        }
      : null,
    approved_by: verdict?.approved_by ?? [],
    outcome: row.kind === 'refusal' ? 'refused' : 'accepted',
    returned: returnedBy(row, secrets, order),
  };
}

function otherBuyersIn(rows: TraceRow[], { sale }: Order): Set<unknown> {
  const sessions = rows.flatMap(({ kind, state }): Session[] => (kind === 'session' ? [JSON.parse(state)] : []));
  const asked = sessions.flatMap(({ approvals = [] }) => approvals.filter(isOfDuplicate));
  return new Set(asked.map(({ approver }) => approver).filter((email) => email && email !== contactOf(sale).email));
}

/** An approver who answers by mail is also known by an email, and is none of the shop's staff. */
export function isByStaff({ actor, operation, state }: TraceRow): boolean {
  if (operation !== 'decide_approval' || !isStaffName(actor)) return isStaffName(actor);
  const session: Session | null = JSON.parse(state);
  return !session?.approvals?.some(({ approver, decision }) => approver === actor && decision?.by === actor);
}

/** An order's trace for its traveller. Operators' names and words are the shop's own, and another buyer's email is theirs. */
export async function traceFile(context: Context, order: Order): Promise<string> {
  const { data, nextCursor } = await travellersTrace(context, order, { limit: MAX_LINES_IN_FILE });
  const lines = data.map((row) => ({
    ...renderTraceLine(row, context.secrets, order),
    ...(isByStaff(row) && { actor: 'admin', input: null }),
  }));
  const staff = new Set<unknown>(data.filter(isByStaff).map(({ actor }) => actor));
  const others = otherBuyersIn(data, order);
  const unnamed = (field: string, value: unknown) =>
    others.has(value) ? "the other booking's buyer" : field === 'by' && staff.has(value) ? 'admin' : value;
  return JSON.stringify({ order_id: order.id, complete: nextCursor === null, lines }, unnamed, 2);
}
