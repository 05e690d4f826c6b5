import type { FastifyRequest } from 'fastify';
import { buyersCall, sessionBehindLink } from '../../checkout/buyer.ts';
import { versionOf } from '../../core/exchange.ts';
import type { Order } from '../../core/order.ts';
import { Refusal } from '../../core/refusal.ts';
import { isOverdue, type Session } from '../../core/session.ts';
import { awaitsBuyer } from '../../core/transitions.ts';
import { paperOf } from '../../orders/bookings.ts';
import { getOrder } from '../../orders/orders.ts';
import { anonymous } from '../../orders/papers/papers.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Paper } from '../../verticals/port.ts';
import type { Services } from '../door.ts';
import { enforceRateLimit, RATE_LIMITS } from '../http/rate-limits.ts';
import { checkoutUrl, orderUrl } from '../links.ts';
import { awaited } from './approval-notices.ts';

export interface Link {
  id: string;
  secret: string;
}

/**
 * A status as the buyer meets it. `lapsing`: time is up, and the provider has yet to say whether it was paid.
 * `overtaken`: the order that it would change has changed in another way.
 */
type Stage =
  | Exclude<Session['status'], 'not_ready_for_payment' | 'ready_for_payment'>
  | 'open'
  | 'lapsing'
  | 'revoked'
  | 'overtaken';

/** All that a checkout page is drawn from. */
export interface Visit {
  session: Session;
  shop: Shop;
  stage: Stage;
  url: string;
  orderUrl: string;
  nowMs: number;
  paper?: Paper;
  /** The order that the session changes or cancels. */
  amended?: Order;
}

async function isRevoked(services: Services, session: Session): Promise<boolean> {
  try {
    await buyersCall(services, session, 'view');
    return false;
  } catch (error) {
    if (error instanceof Refusal && error.kind === 'unauthenticated') return true;
    throw error;
  }
}

async function stageOf(services: Services, session: Session, nowMs: number): Promise<Stage> {
  const { status } = session;
  if (status === 'completed' || status === 'canceled' || status === 'expired' || status === 'in_progress')
    return status;
  if (isOverdue(session, nowMs)) return 'expired';
  if (nowMs >= session.expiresAtMs) return 'lapsing';
  if (await isRevoked(services, session)) return 'revoked';
  if (status === 'pending_approval' && awaited(session, nowMs).length > 0) return status;
  return awaitsBuyer(status) ? (status as Stage) : 'open';
}

/** Reads, and never writes. */
export async function loadVisit(services: Services, request: FastifyRequest<{ Params: Link }>): Promise<Visit> {
  const { id, secret } = request.params;
  const session = await sessionBehindLink(services, id, secret);
  await enforceRateLimit(request, RATE_LIMITS.link, id);
  const nowMs = services.clock.nowMs();
  const { amends } = session.intent;
  const { booking } = session.quote;
  const amended = amends && (await getOrder(services, session.shopId, amends.orderId));
  const stage = await stageOf(services, session, nowMs);
  return {
    session,
    amended,
    // The order's page links to its changes without asking for the email, so they must name nobody.
    paper: booking && paperOf(services, amends ? anonymous(booking) : booking),
    shop: await services.shops.read(session.shopId),
    stage: stage === 'open' && amended && versionOf(amended) !== amends?.version ? 'overtaken' : stage,
    url: checkoutUrl(services.publicUrl(), session),
    orderUrl: orderUrl(services.publicUrl(), amended?.sale ?? session),
    nowMs,
  };
}
