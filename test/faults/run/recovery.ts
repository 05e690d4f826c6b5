import { setTimeout as sleep } from 'node:timers/promises';
import { admin } from '../../support/shop.ts';

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86_400;

/** Past every lease, every session, the wait before a case, and each later look at a payment or a booking. */
const JUMPS = [70, 70, 16 * MINUTE, 11 * MINUTE, HOUR, DAY, 4 * DAY];
const MAX_EXTRA_JUMPS = 8;
const PATIENCE_MS = 120_000;

/** Work that was due, and that nobody has taken up since. */
const BUSY = `SELECT FROM attempts WHERE ended_at IS NULL AND greatest(due_at, leased_until) <= $1
  UNION ALL SELECT FROM outbox WHERE due_at <= $1 LIMIT 1`;

/** Work that is neither done nor waiting for a person. */
const UNFINISHED = `WITH waiting AS (SELECT unnest(ARRAY[subject_id, session_id]) AS id FROM cases WHERE closed_at IS NULL)
  SELECT id FROM attempts a WHERE ended_at IS NULL AND NOT EXISTS (SELECT FROM waiting WHERE id = a.id)
  UNION ALL
  SELECT topic || ' ' || payload FROM outbox WHERE NOT EXISTS (SELECT FROM waiting w WHERE strpos(payload, w.id) > 0)`;

async function jump(world, seconds) {
  for (const { parties } of world.shops) for (const party of parties) party.decide(() => 'succeeded');
  await world.advance(seconds);
  // What falls due after the jump is for the next one. Attempts that only a person can settle are always due again.
  const until = new Date(world.nowMs());
  const deadline = Date.now() + PATIENCE_MS;
  do await sleep(300);
  while ((await world.postgres.query(BUSY, [until])).length > 0 && Date.now() < deadline);
}

/** Moves the clock on until recovery has nothing left that it can do alone. */
export async function recover(world) {
  for (const seconds of JUMPS) await jump(world, seconds);
  for (let extra = 0; ; extra++) {
    const left = await world.postgres.query(UNFINISHED);
    if (left.length === 0) return;
    if (extra === MAX_EXTRA_JUMPS)
      return left.forEach(({ id }) => void world.complaints.push([2, `Recovery never finished ${id}`]));
    await jump(world, extra % 2 ? 4 * DAY : HOUR);
  }
}

const RESOLUTIONS = { payment_unsettled: 'not_paid', booking_unsettled: 'not_booked', refund_unsettled: 'handled' };

/** An operator closes each case as the docs say. One about late money they first refund at the provider. */
export async function closeCases(world, { cases, refunds }) {
  for (const { id, kind, shop_id: shopId, subject_id: subjectId } of cases.filter(({ kind }) => kind in RESOLUTIONS)) {
    world.tally.count('cases for a person', kind);
    const stray = refunds.find((refund) => refund.id === subjectId && !refund.order_id);
    const account = stray && world.shops.find((shop) => shop.id === shopId).accounts[stray.provider];
    account?.refundInDashboard(stray.payment_id, Number(stray.amount_minor));
    const path = `/shops/${shopId}/cases/${id}/resolution`;
    const { status, text, body } = await admin(world.liveServer(), 'POST', path, { resolution: RESOLUTIONS[kind] });
    // Recovery may have settled the case since it was listed.
    if (status !== 200 && body.code !== 'case_closed') throw new Error(`${id} could not be closed: ${text}`);
  }
}
