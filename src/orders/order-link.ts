import type { Order } from '../core/order.ts';
import { notFound } from '../core/refusal.ts';
import { contactOf } from '../core/session.ts';
import type { Platform } from '../platform/platform.ts';
import { sameSecret } from '../platform/secrets.ts';
import { DAY_MS } from '../platform/time.ts';
import { getOrder } from './orders.ts';

export const PASS_LIFETIME_MS = DAY_MS;

export async function orderBehindLink(platform: Platform, id: string, linkSecret: string): Promise<Order> {
  const row = await platform.prisma.order.findUnique({ where: { id }, select: { shopId: true } });
  const order = row && (await getOrder(platform, row.shopId, id));
  if (!order || !sameSecret(linkSecret, order.sale.linkSecret)) throw notFound('order');
  return order;
}

const passFor = ({ secrets }: Platform, order: Order, untilMs: number): string =>
  `${untilMs}.${secrets.keyedHash(`order pass ${order.id} ${untilMs}`)}`;

const canonical = (email: string): string => email.trim().toLowerCase();

/**
 * Answers a pass to the order's personal details, if this is its email address. An order without one never gives a
 * pass: whatever else we could ask for is too easy to guess.
 */
export function confirmEmail(platform: Platform, order: Order, typed: string): string | undefined {
  const { email } = contactOf(order.sale);
  if (!email || !sameSecret(canonical(typed), canonical(email))) return undefined;
  return passFor(platform, order, platform.clock.nowMs() + PASS_LIFETIME_MS);
}

export function isPassTo(platform: Platform, order: Order, pass = ''): boolean {
  const untilMs = Number.parseInt(pass, 10);
  return untilMs > platform.clock.nowMs() && sameSecret(pass, passFor(platform, order, untilMs));
}
