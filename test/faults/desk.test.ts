import { describe, expect, test } from 'vitest';
import { openCompany } from '../support/company.ts';
import { advisedCases, apply, fillDesk, openRoomyAirline } from '../support/desk.ts';
import { useFleet } from '../support/fleet.ts';
import { ROOM, SEATTLE } from '../support/hotels.ts';
import { onPostgres } from '../support/installation.ts';
import { TestOperator } from '../support/operators.ts';
import { admin } from '../support/shop.ts';
import { waitUntil } from '../support/tillgate.ts';
import { DAY, LATER } from '../support/trips.ts';

const fleet = useFleet();

const lockCase = ({ id }) => fleet.lock('SELECT FROM cases WHERE id = $1 FOR UPDATE', [id]);
const waiting = (count) =>
  waitUntil(async () => expect(await fleet.commitsWaitingForLocks()).toBeGreaterThanOrEqual(count));

/** Through the process that is about to be killed, so it is never answered. */
const applyDoomed = (shop, { id }) =>
  admin(
    fleet.first,
    'POST',
    `/shops/${shop.id}/cases/apply`,
    { proposal_ids: [id] },
    { 'idempotency-key': 'doomed' },
  ).catch(() => {});

async function expectFinished(shop, found, proposal) {
  await waitUntil(async () => {
    await fleet.advance(40);
    expect((await shop.admin('GET', `/cases/${found.id}`)).body).toMatchObject({
      resolution: 'applied',
      resolved_by: 'admin',
    });
  });
  expect(await apply(shop, [proposal], { 'idempotency-key': 'doomed' })).toMatchObject([{ status: 'applied' }]);
}

describe.runIf(onPostgres)('applying a proposal', () => {
  test.each([
    ['the same proposal', 2],
    ['two proposals of one case', 0],
  ])('of two operators who race to apply %s, one does', async (_, rivalsChoice) => {
    const shop = await openRoomyAirline(fleet);
    const [found] = (await fillDesk(shop, 1)).cases;
    const operators = [await TestOperator.of(shop, 'operator'), await TestOperator.of(shop, 'operator')];
    operators[0].server = fleet.first;
    const lock = await lockCase(found);
    const racing = [2, rivalsChoice].map((choice, index) =>
      operators[index].in(shop, 'POST', '/cases/apply', { proposal_ids: [found.proposals[choice].id] }),
    );
    await waiting(2);
    await lock.release();
    const statuses = (await Promise.all(racing)).map(({ body }) => body.outcomes[0].status);
    expect(statuses.toSorted()).toEqual(['applied', 'taken']);
    expect((await shop.admin('GET', `/cases/${found.id}`)).body.resolved_by).toBe(
      operators[statuses.indexOf('applied')].email,
    );
    expect(
      await fleet.query("SELECT FROM journal WHERE order_id = $1 AND operation = 'apply_proposal' AND revision = 0", [
        found.order_id,
      ]),
    ).toHaveLength(1);
  });

  test.each(['closing', 'applying'])(
    'when closing a case by hand races a proposal and %s is first, only it is done',
    async (first) => {
      const shop = await openRoomyAirline(fleet);
      const [found] = (await fillDesk(shop, 1)).cases;
      const [closer, applier] = [await TestOperator.of(shop, 'operator'), await TestOperator.of(shop, 'operator')];
      const moves = {
        closing: () => closer.in(shop, 'POST', `/cases/${found.id}/resolution`, { resolution: 'handled' }),
        applying: () => applier.in(shop, 'POST', '/cases/apply', { proposal_ids: [found.proposals[2].id] }),
      };
      // The order's lock keeps a proposal under way until the closing has been answered.
      const order = await fleet.lock('SELECT FROM orders WHERE id = $1 FOR UPDATE', [found.order_id]);
      const lock = await lockCase(found);
      const racing = { [first]: moves[first]() };
      await waiting(1);
      for (const name in moves) racing[name] ??= moves[name]();
      await waiting(2);
      await lock.release();
      const closed = await racing.closing;
      await order.release();
      const [{ status }] = (await racing.applying).body.outcomes;
      const { resolution, resolved_by } = (await shop.admin('GET', `/cases/${found.id}`)).body;
      expect([closed.status, status, resolution, resolved_by]).toEqual(
        first === 'closing' ? [200, 'taken', 'handled', closer.email] : [409, 'applied', 'applied', applier.email],
      );
    },
  );

  test("of two operators who race to close a case by hand, one is refused, and the note kept is the other's", async () => {
    const shop = await openRoomyAirline(fleet);
    const [found] = (await fillDesk(shop, 1)).cases;
    const operators = [await TestOperator.of(shop, 'operator'), await TestOperator.of(shop, 'operator')];
    operators[0].server = fleet.first;
    const closeCase = (operator) =>
      operator.in(shop, 'POST', `/cases/${found.id}/resolution`, { resolution: 'handled', note: operator.email });
    const lock = await lockCase(found);
    const racing = Promise.all(operators.map(closeCase));
    await waiting(2);
    await lock.release();
    const statuses = (await racing).map(({ status }) => status);
    expect(statuses.toSorted()).toEqual([200, 409]);
    const [winner, loser] = [200, 409].map((status) => operators[statuses.indexOf(status)]);
    expect((await closeCase(loser)).body).toMatchObject({
      code: 'case_closed',
      message: expect.stringContaining(winner.email),
    });
    expect((await closeCase(winner)).body).toMatchObject({ resolved_by: winner.email, note: winner.email });
  });

  test('a refund whose process dies before the order is changed is finished by another, once', async () => {
    const shop = await openRoomyAirline(fleet);
    const [found] = (await fillDesk(shop, 1)).cases;
    const lock = await fleet.lock('SELECT FROM orders WHERE id = $1 FOR UPDATE', [found.order_id]);
    applyDoomed(shop, found.proposals[2]);
    await waiting(1);
    await fleet.crash();
    await lock.release();
    await expectFinished(shop, found, found.proposals[2]);
    await waitUntil(() => expect(shop.refunds()).toMatchObject([{ amount: found.proposals[2].cost }]));
  }, 120_000);

  test('a room whose process dies between the charge and closing the case is charged once', async () => {
    const shop = await openCompany(fleet);
    const rooms = [
      { ...ROOM, stock: 0 },
      { ...ROOM, id: 'block', contracted: true },
    ];
    await shop.admin('PUT', '/stays', { properties: [{ ...SEATTLE, rooms }] });
    await shop.agent.use('search_stays', { place: 'SEA', check_in: DAY, check_out: LATER });
    const [found] = await advisedCases(shop);
    const selling = await fleet.lock('LOCK TABLE orders IN SHARE MODE');
    applyDoomed(shop, found.proposals[0]);
    await waitUntil(() => expect(shop.charges()).toHaveLength(1));
    const closing = await lockCase(found);
    await selling.release();
    await waitUntil(async () => expect(await shop.list('orders')).toHaveLength(1));
    await fleet.crash();
    await closing.release();
    await expectFinished(shop, found, found.proposals[0]);
    expect([shop.intents().length, (await shop.list('orders')).length]).toEqual([1, 1]);
  }, 120_000);
});
