import { getLocalDate } from '../core/dates.ts';
import { sum } from '../core/money.ts';
import type { Platform } from '../platform/platform.ts';
import { DAY_MS, utcDay } from '../platform/time.ts';
import type { Shop } from '../shops/shop.ts';
import { STAGES, type Stage } from './progress.ts';

const MAX_PLATFORMS = 50;

interface Sales {
  orders: number;
  gross: number;
  refunded: number;
  net: number;
}

function added(days: Omit<Sales, 'net'>[]): Sales {
  const [gross, refunded] = [sum(days, (day) => day.gross), sum(days, (day) => day.refunded)];
  return { orders: sum(days, (day) => day.orders), gross, refunded, net: gross - refunded };
}

/** The first of the shop's last `dayCount` days, as midnight UTC, which is how Prisma represents a date column. */
const getFirstDay = ({ clock }: Platform, { timeZone }: Shop, dayCount: number): Date =>
  new Date(Date.parse(getLocalDate(timeZone, clock.nowMs())) - (dayCount - 1) * DAY_MS);

/** Every one of the last `days` days, today among them, and their total beside that of as many days before. */
export async function salesOver(platform: Platform, shop: Shop, days: number) {
  const first = getFirstDay(platform, shop, 2 * days);
  const rows = await platform.prisma.dailySales.findMany({
    where: { shopId: shop.id, currency: shop.priceList.currency, day: { gte: first } },
  });
  const byDay = new Map(rows.map((row) => [row.day.getTime(), row]));
  const series = Array.from({ length: 2 * days }, (_, index) => {
    const atMs = first.getTime() + index * DAY_MS;
    const { orders = 0, grossMinor = 0, refundedMinor = 0 } = byDay.get(atMs) ?? {};
    return { day: utcDay(atMs), ...added([{ orders, gross: Number(grossMinor), refunded: Number(refundedMinor) }]) };
  });
  return { days: series.slice(days), total: added(series.slice(days)), previous: added(series.slice(0, days)) };
}

/** Of the sessions opened in those days: how many reached each stage, and why the others ended. The largest first. */
export async function sessionsOver(platform: Platform, shop: Shop, days: number) {
  const where = { shopId: shop.id, day: { gte: getFirstDay(platform, shop, days) }, sessions: { gt: 0 } };
  const groups = await platform.prisma.dailySessions.groupBy({
    by: ['platform', 'stage', 'reason'],
    where,
    _sum: { sessions: true },
  });
  const funnels = new Map<string, Record<Stage, number>>();
  const reasons = new Map<string, number>();
  for (const { platform, stage, reason, _sum } of groups) {
    const sessions = _sum.sessions ?? 0;
    const funnel = funnels.get(platform) ?? { opened: 0, ready: 0, payment_tried: 0, ordered: 0 };
    for (const passed of STAGES.slice(0, STAGES.indexOf(stage as Stage) + 1)) funnel[passed] += sessions;
    funnels.set(platform, funnel);
    if (reason) reasons.set(reason, (reasons.get(reason) ?? 0) + sessions);
  }
  return {
    funnel: Array.from(funnels, ([platform, funnel]) => ({ platform, ...funnel }))
      .sort((a, b) => b.opened - a.opened)
      .slice(0, MAX_PLATFORMS),
    abandoned: Array.from(reasons, ([reason, sessions]) => ({ reason, sessions })).sort(
      (a, b) => b.sessions - a.sessions,
    ),
  };
}
