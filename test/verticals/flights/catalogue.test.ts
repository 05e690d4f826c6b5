import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { AIRLINE, flightId, inDays, openAirline, SCHEDULE } from '../../support/airline.ts';
import { ADMIN_KEY, CLI } from '../../support/installation.ts';
import { useSharedTillgate } from '../../support/tillgate.ts';

const tillgate = useSharedTillgate();

const HEADER = 'flight,origin,destination,departs,arrives,duration,days,date,valid_from,valid_until,aircraft,economy';
const csv = (...rows) => [HEADER, ...rows, ''].join('\n');
const read = async (shop, id) => (await shop.admin('GET', `/flights/${id}`)).body;
const listed = async (shop, day, query = '') => (await shop.admin('GET', `/flights?date=${day}${query}`)).body;

describe('the airline document', () => {
  const cabin = (economy) => ({
    aircraft: [{ code: 'T1', name: 'Jet', cabins: { ...AIRLINE.aircraft[0].cabins, economy } }],
  });

  test('is read back with its defaults, and can be put back as it was read', async () => {
    const shop = await openAirline(tillgate);
    const { body } = await shop.admin('GET', '/airline');
    expect(body.sales).toEqual({ open_days: 365, close_minutes: 60 });
    expect((await shop.admin('PUT', '/airline', body)).body).toEqual(body);
  });

  test('is refused, naming the field, when it is wrong', async () => {
    const shop = await openAirline(tillgate);
    for (const [parts, param] of [
      [{ carriers: [{ code: 'TA', name: 'A', ticket_prefix: 98 }] }, '$.carriers[0].ticket_prefix'],
      [cabin({ rows: [2, 1e9], layout: 'AB' }), '$.aircraft[0].cabins.economy.rows[1]'],
      [cabin({ rows: [4, 2], layout: 'AB' }), '$.aircraft[0].cabins.economy.rows'],
      [cabin({ rows: [1, 4], layout: 'AB' }), '$.aircraft[0].cabins'],
      [cabin({ rows: [2, 4], layout: 'AB-BC' }), '$.aircraft[0].cabins.economy.layout'],
      [cabin({ rows: [2, 4], layout: 'AB', blocked: ['2F'] }), '$.aircraft[0].cabins.economy.blocked[0]'],
      [cabin({ rows: [2, 4], layout: 'AB', exit_rows: [9] }), '$.aircraft[0].cabins.economy.exit_rows'],
      [{ buckets: [{ until_percent: 80, fare_percent: 100 }] }, '$.buckets[0].until_percent'],
      [{ addons: [] }, '$.fare_families[1].includes'],
      [{ airports: [{ code: 'ZZZ', name: 'New' }] }, '$.airports[0]'],
    ]) {
      const { status, body } = await shop.putAirline(parts);
      expect([status, body.param]).toEqual([400, param]);
    }
  });

  test('cannot lose an aircraft, a cabin or a fare family that the schedule uses', async () => {
    const shop = await openAirline(tillgate);
    for (const parts of [
      { aircraft: [{ ...AIRLINE.aircraft[0], code: 'T2' }] },
      cabin(undefined),
      { fare_families: AIRLINE.fare_families.slice(0, 2) },
    ]) {
      expect((await shop.putAirline(parts)).body).toMatchObject({
        code: 'used_by_schedule',
        message: expect.stringContaining('TA1'),
      });
    }
    expect((await listed(shop, inDays(5))).data).toHaveLength(10);
  });

  test('gives a cabin the capacity of its map, and an Indian airport the state that we lack', async () => {
    const shop = await openAirline(tillgate);
    const airport = {
      code: 'ZZZ',
      name: 'New',
      city: 'New',
      country: 'IN',
      time_zone: 'Asia/Kolkata',
      latitude: 28,
      longitude: 77,
    };
    const file = csv('TA20,BOM,ZZZ,10:00,12:00,,daily,,,,T1,100');
    await shop.putAirline({ airports: [airport] });
    expect((await shop.importSchedule(file)).body.skipped[0].reason).toMatch(/state that ZZZ is in/);
    const map = cabin({ rows: [12, 14], layout: 'AB-C', skip_rows: [13], blocked: ['14c'] });
    await shop.putAirline({ ...map, airports: [{ ...airport, state: 'Uttar Pradesh' }] });
    await shop.importSchedule(file);
    expect((await read(shop, 'TA20-20300101')).cabins).toEqual([{ cabin: 'economy', fare: 10000, seats: 5, sold: 0 }]);
  });
});

describe('a schedule', () => {
  test('has its times right across midnight, daylight saving and the date line', async () => {
    const shop = await openAirline(tillgate, {
      schedule: csv(
        'TA1,JFK,ORD,02:30,04:00,,daily,,,,T1,100',
        'TA2,JFK,BOS,01:30,01:20,,,2030-11-03,,,T1,100',
        'TA3,SFO,JFK,22:00,,5:30,daily,,,,T1,100',
        'TA4,LAX,SYD,22:30,08:30,,daily,,,,T1,100',
        'TA5,HND,HNL,00:30,12:45-1,,daily,,,,T1,100',
      ),
    });
    for (const [id, departs_at, arrives_at] of [
      ['TA1-20300310', '2030-03-10T03:30:00-04:00', '2030-03-10T05:00:00-05:00'],
      ['TA2-20301103', '2030-11-03T01:30:00-04:00', '2030-11-03T01:20:00-05:00'],
      ['TA3-20300309', '2030-03-09T22:00:00-08:00', '2030-03-10T07:30:00-04:00'],
      ['TA4-20300115', '2030-01-15T22:30:00-08:00', '2030-01-17T08:30:00+11:00'],
      ['TA5-20300115', '2030-01-15T00:30:00+09:00', '2030-01-14T12:45:00-10:00'],
    ])
      expect(await read(shop, id)).toMatchObject({ departs_at, arrives_at });
  });

  test('takes a date with a time and an offset as the day that is written', async () => {
    const shop = await openAirline(tillgate, {
      schedule: csv(
        'TA1,BOM,DEL,06:00,08:10,,,2030-01-15T00:00:00.000+05:30,,,T1,100',
        'TA2,SFO,SEA,20:00,22:10,,,2030-01-15 20:00 -0800,,,T1,100',
        'TA3,BOM,DEL,09:00,11:10,,daily,,2030-01-15 00:00:00+05,2030-01-15,T1,100',
      ),
    });
    const days = await Promise.all([14, 15, 16].map((day) => listed(shop, `2030-01-${day}`)));
    expect(days.map(({ data }) => data.length)).toEqual([0, 3, 0]);
  });

  test('reads as a spreadsheet saved it', async () => {
    const rows = [
      'Summer',
      '',
      'Flight No;From;To;STD;STA;Days;Valid from;Aircraft;Economy fare',
      'ta 001;bom;del;6:00 PM;2010;Fri-Mon;15.01.2030;t1;4.000,50',
    ];
    const shop = await openAirline(tillgate, { schedule: Buffer.from(`\uFEFF${rows.join('\r\n')}`, 'utf16le') });
    const days = await Promise.all([14, 17, 18, 21, 22].map((day) => read(shop, `TA1-203001${day}`)));
    expect(days.map(({ status }) => status)).toEqual([undefined, undefined, 'scheduled', 'scheduled', undefined]);
    expect(days[2]).toMatchObject({ arrives_at: '2030-01-18T20:10:00+05:30', cabins: [{ fare: 400050 }] });
  });

  test('has its bad rows reported by number, and the rest imported', async () => {
    const shop = await openAirline(tillgate);
    const bad = [
      ['ZZ1,BOM,DEL,10:00,12:00,,daily,,,,T1,100', /no carrier ZZ/],
      ['TA21,BOM,QQQ,10:00,12:00,,daily,,,,T1,100', /QQQ is not an airport/],
      ['TA22,BOM,DEL,25:00,12:00,,daily,,,,T1,100', /departs "25:00"/],
      ['TA23,BOM,DEL,10:00,09:00,,daily,,,,T1,100', /1380 minutes/],
      ['TA24,BOM,DEL,10:00,12:00,,Funday,,,,T1,100', /days "Funday"/],
      ['TA25,BOM,DEL,10:00,12:00,,,03/04/2030,,,T1,100', /ambiguous/],
      ['TA26,BOM,DEL,10:00,12:00,,daily,,,,A380,100', /no aircraft A380/],
      ['TA27,BOM,DEL,10:00,12:00,,daily,,,,T1,', /no fare/],
      ['TA20,BOM,DEL,15:00,17:00,,Mon,,,,T1,100', /Row 2 already has TA20/],
    ];
    const { body } = await shop.importSchedule(
      csv('TA20,BOM,DEL,10:00,12:00,,daily,,,,T1,100', ...bad.map(([row]) => row)),
    );
    expect(body).toMatchObject({ imported: 1, added: 1, skipped_count: bad.length });
    expect(body.skipped).toEqual(
      bad.map(([, reason], index) => ({ row: index + 3, reason: expect.stringMatching(reason) })),
    );
    const misspelt = SCHEDULE.replace('business', 'busines');
    expect((await shop.importSchedule(misspelt)).body.ignored_columns).toEqual(['busines']);
    for (const [file, message] of [
      ['', /empty/],
      [HEADER, /no flights/],
      ['flight,origin,destination\n', /lacks departs/],
    ])
      expect((await shop.importSchedule(file)).body.message).toMatch(message);
  });

  test('replaces a flight number only over the days of its rows, and a dated row wins', async () => {
    const shop = await openAirline(tillgate);
    await shop.importSchedule(
      csv(
        'TA1,BOM,DEL,07:00,09:00,,Mon Tue Wed,,2030-01-07,2030-01-10,T1,100',
        'TA1,BOM,DEL,08:00,10:00,,,2030-01-08,,,T1,100',
      ),
    );
    const days = await Promise.all(['06', '07', '08', '09', '10', '11'].map((day) => listed(shop, `2030-01-${day}`)));
    const times = days.map(({ data }) =>
      data.filter(({ id }) => /^TA1-/.test(id)).map((flight) => flight.departs_at.slice(11, 13)),
    );
    expect(times).toEqual([['06'], ['07'], ['08'], ['07'], [], ['06']]);
  });

  test('never loses a flight to a bad row', async () => {
    const shop = await openAirline(tillgate);
    const file = csv('TA1,BOM,DEL,07:00,09:00,,Mon,,,,T1,100', 'TA1,BOM,DEL,7h,09:00,,Tue-Sun,,,,T1,100');
    expect((await shop.importSchedule(file)).body).toMatchObject({ imported: 0, changed: 0, skipped_count: 2 });
    expect((await shop.importSchedule(file, '?missing=withdraw')).status).toBe(400);
    expect((await listed(shop, '2030-01-08')).data).toHaveLength(10);
  });

  test('withdraws what it lacks only when asked, and once for an idempotency key', async () => {
    const shop = await openAirline(tillgate);
    const send = () =>
      shop.importSchedule(SCHEDULE.split('\n', 3).join('\n'), '?missing=withdraw', { 'idempotency-key': 'once' });
    expect((await send()).body).toMatchObject({ imported: 2, changed: 0, withdrawn: 8 });
    await shop.importSchedule(SCHEDULE);
    expect((await send()).headers['idempotent-replayed']).toBe('true');
    const page = await listed(shop, inDays(5), '&limit=6');
    expect((await listed(shop, inDays(5), `&cursor=${page.next_cursor}`)).data).toHaveLength(4);
  });
});

describe('one dated flight', () => {
  test('can be canceled, moved to another day under the same id, and put back', async () => {
    const shop = await openAirline(tillgate);
    const [day, next] = [inDays(10), inDays(11)];
    const id = flightId('TA3', day);
    const alter = (kind, body) => shop.admin('POST', `/flights/${id}/${kind}`, body);
    const soldOn = async (departure_date) =>
      (await shop.call('search_flights', { origin: 'BOM', destination: 'DEL', departure_date })).text.includes(id);
    expect((await alter('retime', { departs_at: `${next}T00:30` })).body.arrives_at).toBe(`${next}T02:40:00+05:30`);
    expect([await soldOn(day), await soldOn(next)]).toEqual([false, true]);
    expect((await alter('cancel')).body.status).toBe('canceled');
    expect(await soldOn(next)).toBe(false);
    expect((await alter('reinstate')).body).toMatchObject({ status: 'scheduled', departs_at: `${day}T18:00:00+05:30` });
    expect(await soldOn(day)).toBe(true);
  });

  test('is not moved to a time that makes no sense', async () => {
    const shop = await openAirline(tillgate, { schedule: csv('TA1,JFK,BOS,06:00,07:00,,daily,,,,T1,100') });
    for (const [id, times, message] of [
      ['TA1-20300310', { departs_at: '2030-03-10T02:30' }, /skip/],
      ['TA1-20301103', { departs_at: '2030-11-03T01:30' }, /twice/],
      ['TA1-20300310', { departs_at: '2030-10-03T08:00' }, /3 days at most/],
      ['TA1-20300310', { departs_at: '2030-03-10T08:00', arrives_at: '2030-03-10T07:00' }, /land before/],
      ['TA1-20300230', { departs_at: '2030-03-02T08:00' }, /no such flight/],
    ])
      expect((await shop.admin('POST', `/flights/${id}/retime`, times)).body.message).toMatch(message);
  });
});

test("the command line loads the demo's files, and cancels a flight", async () => {
  const shop = await tillgate.openShop();
  const env = { TILLGATE_URL: tillgate.server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY };
  const run = async (...args) =>
    (await promisify(execFile)(process.execPath, [CLI, 'flights', ...args, '--shop', shop.id], { env })).stdout;
  await expect(run('import', 'assets/demo/corp/schedule.csv')).rejects.toThrow(/no airline document/);
  expect(await run('load', 'assets/demo/corp/airline.yaml')).toMatch(/Carriers: 3/);
  expect(await run('import', 'assets/demo/corp/schedule.csv')).toMatch(/Imported (\d+) of \1 rows/);
  await run('cancel', 'bs101-20300101');
  expect(await run('list', '2030-01-01', '--origin', 'sfo')).toMatch(
    /BS101-20300101 +SFO–SEA .* canceled +0\/144 economy/,
  );
});
