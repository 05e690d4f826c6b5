// Searches over 100,000 dated flights, through HTTP, on routes and dates drawn afresh for each run.
import { randomInt } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { type Draw, dayIn, timeCalls, timed } from './calls.ts';
import { Servers } from './servers.ts';

const postgres = process.argv[2] ?? process.env.TEST_DATABASE_URL;
if (!postgres) throw new Error('Name a Postgres server: npm run bench:flights -- postgres://…');

const HUBS = ['ORD', 'DEN', 'ATL'];
const SPOKES = 'SFO SEA JFK LAX BOS IAD MIA AUS PDX SAN MSP DTW PHL LAS PHX SLC'.split(' ');
const AIRPORTS = [...HUBS, ...SPOKES];
const FLIGHTS_A_DAY = 3;
const DAYS = 330;
const ROUNDS = 200;

const CABINS = { 'a map of 144 seats': {}, 'a map of 600 seats': { rows: [7, 66], layout: 'ABC-DEFG-HJK' } };

const twoDigits = (number: number) => String(number).padStart(2, '0');

/** Each hub to every other airport and back, three times a day: 306 flights, or 100,980 over 330 days. */
function dailyFlights(): string[] {
  const routes = AIRPORTS.flatMap((from) =>
    AIRPORTS.filter((to) => to !== from && (HUBS.includes(from) || HUBS.includes(to))).map((to) => `${from},${to}`),
  );
  return routes.flatMap((route, index) =>
    Array.from({ length: FLIGHTS_A_DAY }, (_, turn) => {
      const departs = `${twoDigits(6 + turn * 5 + randomInt(5))}:${twoDigits(randomInt(60))}`;
      return `BS${1 + index * FLIGHTS_A_DAY + turn},${route},${departs},${randomInt(80, 260)},B738,${randomInt(80, 400)}`;
    }),
  );
}

function schedules(): Record<string, string[]> {
  const columns = 'flight,origin,destination,departs,duration,aircraft,economy';
  const flights = dailyFlights();
  const days = Array.from({ length: DAYS }, (_, index) => dayIn(index + 1));
  return {
    patterns: [`${columns},days,valid_until`, ...flights.map((flight) => `${flight},daily,${days.at(-1)}`)],
    'dated rows': [`${columns},date`, ...days.flatMap((day) => flights.map((flight) => `${flight},${day}`))],
  };
}

function anyLeg(origin = AIRPORTS[randomInt(AIRPORTS.length)], days = randomInt(2, DAYS - 20)) {
  const others = AIRPORTS.filter((code) => code !== origin);
  return { leg: { origin, destination: others[randomInt(others.length)], departure_date: dayIn(days) }, days };
}

const SEARCHES: Record<string, Draw> = {
  'one way': () => ['search_flights', anyLeg().leg],
  'round trip': () => {
    const { leg, days } = anyLeg();
    return ['search_flights', { ...leg, return_date: dayIn(days + randomInt(1, 15)) }];
  },
  'three legs, family of four': () => {
    const first = anyLeg();
    const second = anyLeg(first.leg.destination, first.days + 3);
    const third = anyLeg(second.leg.destination, second.days + 3);
    return ['search_multi_city_flights', { legs: [first.leg, second.leg, third.leg], adults: 2, child_ages: [5, 9] }];
  },
};

const servers = await Servers.on(postgres);
try {
  const tillgate = await servers.tillgate(await servers.provider(), []);
  const { url, key, adminKey } = tillgate;
  const shop = `${url}/admin/v1/shops/bench`;
  const airline = parse(await readFile('assets/demo/corp/airline.yaml', 'utf8'));
  await timed('PUT', `${shop}/airline`, adminKey, JSON.stringify(airline));
  const table: Record<string, object> = {};
  for (const [form, rows] of Object.entries(schedules())) {
    const loaded = await timed('POST', `${shop}/flights/import?missing=withdraw`, adminKey, rows.join('\n'));
    const first = await timed('POST', `${url}/v1/search_flights`, key, JSON.stringify(anyLeg().leg));
    console.log(`${loaded.answer.imported} ${form}: import ${loaded.ms | 0} ms, first search ${first.ms | 0} ms`);
    for (const [name, draw] of Object.entries(SEARCHES))
      table[`${form}: ${name}`] = await timeCalls(tillgate, ROUNDS, draw);
  }
  for (const [name, economy] of Object.entries(CABINS)) {
    Object.assign(airline.aircraft[0].cabins.economy, economy);
    await timed('PUT', `${shop}/airline`, adminKey, JSON.stringify(airline));
    const leg = { origin: HUBS[0], destination: SPOKES[0], departure_date: dayIn(30) };
    const [{ offer_id, segments }] = (await timed('POST', `${url}/v1/search_flights`, key, JSON.stringify(leg))).answer
      .offers;
    table[name] = await timeCalls(tillgate, ROUNDS, () => [
      'get_available_seats',
      { offer_id, segment_id: segments[0].segment_id },
    ]);
  }
  console.table(table);
} finally {
  await servers.stop();
}
