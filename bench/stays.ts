// Searches a few hotels and a large chain's, through HTTP, on dates drawn afresh for each run.
import { randomInt } from 'node:crypto';
import { dayIn, timeCalls, timed } from './calls.ts';
import { Servers } from './servers.ts';

const postgres = process.argv[2] ?? process.env.TEST_DATABASE_URL;
if (!postgres) throw new Error('Name a Postgres server: npm run bench:stays -- postgres://…');

const ESTATES = { '10 hotels': [10, 3, 2], '2,000 hotels': [2000, 5, 3], '100 hotels of 160 rates': [100, 20, 8] };
const VISITS = { '2 nights': [2, 1], '7 nights, 2 rooms': [7, 2], '30 nights, 8 rooms': [30, 8] };
const ROUNDS = 40;

const many = <T>(length = 0, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));

const estateOf = ([hotels, rooms, plans]: number[]) =>
  many(hotels, (hotel) => ({
    id: `hotel${hotel}`,
    name: `Hotel ${hotel}`,
    address: `${hotel} Pike Street`,
    city: 'Seattle',
    country: 'US',
    latitude: 47.5 + Math.random() / 5,
    longitude: -122.4 + Math.random() / 5,
    time_zone: 'America/Los_Angeles',
    taxes: [{ name: 'Lodging tax', percent: 15.7 }],
    plans: many(plans, (plan) => ({
      id: `plan${plan}`,
      name: `Plan ${plan}`,
      percent_off: plan,
      refundable: true,
      free_cancellation: { days_before: plan, until: '18:00' },
    })),
    rooms: many(rooms, (room) => ({
      id: `room${room}`,
      name: `Room ${room}`,
      sleeps: 2,
      stock: 20,
      rate: randomInt(80_00, 400_00),
      overrides: [{ weekdays: ['fri', 'sat'], rate: randomInt(120_00, 500_00) }],
    })),
  }));

const servers = await Servers.on(postgres);
try {
  const tillgate = await servers.tillgate(await servers.provider(), []);
  const { url, adminKey } = tillgate;
  const table: Record<string, object> = {};
  for (const [estate, sizes] of Object.entries(ESTATES)) {
    await timed('PUT', `${url}/admin/v1/shops/bench/stays`, adminKey, JSON.stringify({ properties: estateOf(sizes) }));
    for (const [visit, [nights = 1, rooms]] of Object.entries(VISITS)) {
      table[`${estate}: ${visit}`] = await timeCalls(tillgate, ROUNDS, () => {
        const days = randomInt(10, 400);
        return ['search_stays', { place: 'Seattle', check_in: dayIn(days), check_out: dayIn(days + nights), rooms }];
      });
    }
  }
  console.table(table);
} finally {
  await servers.stop();
}
