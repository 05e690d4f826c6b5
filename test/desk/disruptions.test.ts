import { execFile } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { flightId } from '../support/airline.ts';
import { advisedCases, apply, fillDesk, openRoomyAirline } from '../support/desk.ts';
import { ADMIN_KEY, CLI } from '../support/installation.ts';
import { useDedicatedTillgate, waitUntil } from '../support/tillgate.ts';
import { book, DAY, OUT_ID, PARTNER } from '../support/trips.ts';

const tillgate = useDedicatedTillgate();

const statuses = (outcomes) => outcomes.map(({ status }) => status);
const firsts = (cases) => cases.map(({ proposals }) => proposals[0]);
const read = async (shop, path) => (await shop.admin('GET', path)).body;
const soldOn = async (shop, number) =>
  (await read(shop, `/flights/${flightId(number, DAY)}`)).cabins.find(({ cabin }) => cabin === 'economy').sold;

async function oneCase() {
  const shop = await openRoomyAirline(tillgate);
  const { cases, orders } = await fillDesk(shop, 1);
  return { shop, found: cases[0], order: orders[0] };
}

describe('a canceled flight', () => {
  test('opens a case for each order, and forty are moved in one call that is audited and can be repeated', async () => {
    const shop = await openRoomyAirline(tillgate);
    const { cases, orders } = await fillDesk(shop);
    expect(cases.map(({ order_id }) => order_id).sort()).toEqual(orders.map(({ id }) => id).sort());
    expect(cases[0]).toMatchObject({ kind: 'flight_disrupted', summary: expect.stringContaining('has been canceled') });
    expect(cases[0].proposals).toMatchObject([
      { rank: 1, action: 'move_flight', summary: expect.stringContaining('TA3'), cost: 0 },
      { rank: 2, action: 'move_flight', cost: 0 },
      { rank: 3, action: 'refund_booking', cost: orders.find(({ id }) => id === cases[0].order_id).total },
    ]);

    const chosen = [...firsts(cases.slice(0, 36)), ...cases.slice(36).map(({ proposals }) => proposals[2])];
    const outcomes = await apply(shop, chosen, { 'idempotency-key': 'storm' });
    expect(outcomes).toMatchObject(cases.map(({ id, order_id }) => ({ case_id: id, order_id, status: 'applied' })));
    expect(await apply(shop, chosen, { 'idempotency-key': 'storm' })).toEqual(outcomes);
    expect(statuses(await apply(shop, chosen))).toEqual(Array(40).fill('taken'));
    expect([await soldOn(shop, 'TA1'), await soldOn(shop, 'TA3')]).toEqual([0, 36]);
    expect([shop.charges().length, shop.refunds().length, await shop.list('cases')]).toEqual([40, 4, []]);
    expect((await shop.list('audit')).filter(({ route }) => route.endsWith('/cases/apply'))).toHaveLength(3);
    expect(await read(shop, '/cases/figures')).toMatchObject({ open: 0, closed: 40, first_proposal_share: 0.9 });
  }, 300_000);

  test('with too few seats on the next, those left over are stale and get new proposals', async () => {
    const shop = await openRoomyAirline(tillgate, { seats: 4 });
    await book(shop.agent, { legs: [['BOM', 'DEL', DAY, 'TA3']], passengers: [PARTNER] });
    const { cases } = await fillDesk(shop, 4);
    expect(statuses(await apply(shop, firsts(cases))).sort()).toEqual(['applied', 'applied', 'applied', 'stale']);
    const [left] = await waitUntil(async () => {
      const open = await shop.list('cases');
      expect(cases.map(({ run_id }) => run_id)).not.toContain(open[0].run_id);
      return open;
    });
    expect(left.last_outcome).toMatchObject({ status: 'stale', message: expect.stringContaining('Nothing was done') });
    expect(statuses(await apply(shop, firsts([left])))).toEqual(['applied']);
    expect(await soldOn(shop, 'TA3')).toBe(4);
  });

  test("closes its case when the buyer takes a remedy, and opens that same case at the order's next disruption", async () => {
    const { shop, found, order } = await oneCase();
    await order.change({ legs: [{ leg_id: 'l1', departure_date: DAY }] });
    await waitUntil(async () =>
      expect(await read(shop, `/cases/${found.id}`)).toMatchObject({ resolution: 'settled' }),
    );
    expect(statuses(await apply(shop, firsts([found])))).toEqual(['taken']);

    await shop.admin('POST', `/flights/${flightId('TA3', DAY)}/cancel`, {});
    expect(await advisedCases(shop)).toMatchObject([{ id: found.id, summary: expect.stringContaining('TA3') }]);
    expect(statuses(await apply(shop, [found.proposals[2]]))).toEqual(['stale']);
    expect(shop.refunds()).toEqual([]);
  });

  test('a proposal made before the order changed does nothing, and its replay blames the data', async () => {
    const { shop, found, order } = await oneCase();
    const replay = () => read(shop, `/cases/${found.id}/runs/${found.run_id}/replay`);
    expect(await replay()).toMatchObject({
      verdict: 'same_data',
      rules_would_propose: found.proposals.map(({ summary }) => summary),
    });
    await shop.admin('POST', `/orders/${order.id}/refunds`, { amount: 10_000 });
    expect(await apply(shop, [found.proposals[2]])).toMatchObject([
      { status: 'stale', message: expect.stringContaining('order has changed') },
    ]);
    expect(shop.refunds()).toHaveLength(1);
    const { verdict, tool_calls } = await replay();
    const { result, result_now } = tool_calls.find(({ tool }) => tool === 'classify_failure');
    expect([verdict, result.options[0].costMinor - result_now.options[0].costMinor]).toEqual(['stale_data', 10_000]);
  });
});

test('a flight that is only a little later is best left alone, and the median counts the time that it waited', async () => {
  const shop = await openRoomyAirline(tillgate);
  await book(shop.agent);
  await shop.admin('POST', `/flights/${OUT_ID}/retime`, { departs_at: `${DAY}T06:20` });
  const [found] = await advisedCases(shop);
  expect(found.proposals.map(({ action }) => action)).toEqual(['close', 'move_flight', 'refund_booking']);
  await tillgate.advance(3600);
  await apply(shop, firsts([found]));
  expect(await read(shop, `/cases/${found.id}`)).toMatchObject({ resolution: 'handled', resolved_by: 'admin' });
  expect(Math.floor((await read(shop, '/cases/figures')).median_seconds_to_resolve / 3600)).toBe(1);
});

test("of two proposals of one case the first is applied, and another shop's or a made-up one is not found", async () => {
  const [{ shop, found }, other] = [await oneCase(), await oneCase()];
  const asked = [found.proposals[1], found.proposals[2], other.found.proposals[0], { id: found.run_id }];
  expect(statuses(await apply(shop, asked))).toEqual(['applied', 'taken', 'not_found', 'not_found']);
  expect((await shop.admin('GET', `/cases/${other.found.id}/runs`)).status).toBe(404);
  for (const proposal_ids of [[], Array(101).fill('prop_1_1')])
    expect((await shop.admin('POST', '/cases/apply', { proposal_ids })).body.param).toBe('$.proposal_ids');
});

test('the desk can be filled and worked from the command line', async () => {
  const shop = await openRoomyAirline(tillgate);
  const env = { TILLGATE_URL: tillgate.server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY };
  const run = (line) =>
    new Promise((resolve) =>
      execFile(process.execPath, [CLI, 'cases', ...line.split(' '), '--shop', shop.id], { env }, (_, out, err) =>
        resolve(out + err),
      ),
    );
  expect(await run('drill --bookings 2')).toContain('Made 2 bookings');
  const [{ id, proposals }] = await advisedCases(shop, 2);
  expect(await run('list --kind flight_disrupted')).toContain(proposals[0].summary);
  expect(await run(`show ${id}`)).toContain(proposals[2].id);
  expect(await run(`advise ${id}`)).toContain('Refunded to the buyer');
  expect((await run(`runs ${id}`)).match(/rules/g)).toHaveLength(2);
  expect(await run(`replay ${id}`)).toContain('bad call');
  expect(await run('apply --first flight_disrupted')).toContain('Applied 2 of 2');
  expect(await run('figures')).toContain('2 of the 2 that people closed (100%)');
}, 120_000);
