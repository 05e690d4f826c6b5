import { z } from 'zod';
import { notFound } from '../../core/refusal.ts';
import { alterFlight, type Instruction } from '../../verticals/flights/catalogue/altering.ts';
import { airlineDocument } from '../../verticals/flights/catalogue/document.ts';
import { importSchedule, readAirline, saveAirline } from '../../verticals/flights/catalogue/loading.ts';
import { oversoldCabins } from '../../verticals/flights/catalogue/overselling.ts';
import { timetableOf } from '../../verticals/flights/catalogue/shelves.ts';
import type { Flight } from '../../verticals/flights/model.ts';
import type { Door, Services } from '../door.ts';
import { listOf, pageQuery } from '../http/paging.ts';
import { day } from '../operations/fields.ts';
import { oversoldFields, renderOversold } from './oversold-view.ts';
import { described, inShop, oneInShop, originOf, SHOP, unwrap } from './route.ts';

const MAX_SCHEDULE_BYTES = 32 * 2 ** 20;
const FLIGHTS = `${SHOP}/flights`;

const airlineBody = z.looseObject({}).describe('The airline document, with its defaults filled in.');

const importOptions = z.strictObject({
  missing: z.enum(['keep', 'withdraw']).default('keep').describe('What becomes of flights that the file lacks.'),
});

const reportBody = z.object({
  imported: z.int().describe('Rows.'),
  added: z.int().describe('Flight numbers, as are changed and withdrawn.'),
  changed: z.int(),
  withdrawn: z.int(),
  ignored_columns: z.array(z.string()),
  skipped_count: z.int(),
  skipped: z.array(z.object({ row: z.int(), reason: z.string() })).describe('The first 1,000.'),
  ...oversoldFields,
});

const dayQuery = pageQuery.extend({
  date: day.describe('Of departure, local to each origin.'),
  origin: z.string().length(3).toUpperCase().optional(),
});

const flightBody = z
  .object({
    id: z.string(),
    origin: z.string(),
    destination: z.string(),
    departs_at: z.string(),
    arrives_at: z.string(),
    aircraft: z.string(),
    status: z.enum(['scheduled', 'canceled']),
    cabins: z.array(z.object({ cabin: z.string(), fare: z.int(), seats: z.int(), sold: z.int().describe('Or held.') })),
  })
  .meta({ id: 'Flight' });

const time = z.iso.datetime({
  local: true,
  offset: true,
  error: 'must be a time at the airport, such as 2027-02-15T18:30',
});

const newTimes = z.strictObject({
  departs_at: time,
  arrives_at: time.optional().describe('Without it, the flight takes as long as the schedule says.'),
});

async function renderFlights({ counters }: Services, shopId: string, flights: Flight[]) {
  const ids = flights.flatMap(({ cabins }) => Object.values(cabins).map(({ counterId }) => counterId));
  const used = await counters.usedOf(shopId, ids);
  return flights.map(
    (flight): z.input<typeof flightBody> => ({
      id: flight.id,
      origin: flight.origin.code,
      destination: flight.destination.code,
      departs_at: flight.departsAt,
      arrives_at: flight.arrivesAt,
      aircraft: flight.aircraft.code,
      status: flight.status,
      cabins: Object.entries(flight.cabins).map(([cabin, { fareMinor, map, counterId }]) => ({
        cabin,
        fare: fareMinor,
        seats: map.seats.size,
        sold: used.get(counterId) ?? 0,
      })),
    }),
  );
}

const oversoldIn = async (services: Services, shopId: string) =>
  renderOversold(await oversoldCabins(services, await services.shops.read(shopId)));

const scheduleRoute: Door = async (app, services) => {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes));

  const summary = 'Import a flight schedule, sent as the body (application/octet-stream)';
  const route = described(summary, { params: inShop, querystring: importOptions }, reportBody);
  app.post(`${FLIGHTS}/import`, { ...route, bodyLimit: MAX_SCHEDULE_BYTES }, async (request, reply) => {
    const shop = await services.shops.read(request.params.shop);
    const { missing } = request.query;
    const originFor = (fileHash: string) => originOf(services, request, 'import_schedule', [fileHash, missing]);
    const file = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
    const answer = await importSchedule(services, shop, file, originFor, missing === 'withdraw');
    const { skippedCount, ignoredColumns, ...report } = unwrap(reply, answer);
    const oversold = await oversoldIn(services, shop.id);
    return { ...report, ignored_columns: ignoredColumns, skipped_count: skippedCount, ...oversold };
  });
};

const datedFlightRoutes: Door = async (app, services) => {
  const timetableIn = async (shopId: string) => timetableOf(services.prisma, await services.shops.read(shopId));
  async function read({ shop, id }: z.output<typeof oneInShop>) {
    const flight = (await timetableIn(shop)).flight(id);
    const [body] = await renderFlights(services, shop, flight ? [flight] : []);
    if (!body) throw notFound('flight');
    return body;
  }

  app.get(
    FLIGHTS,
    described(
      "List a day's flights, with the seats sold",
      { params: inShop, querystring: dayQuery },
      listOf(flightBody),
    ),
    async ({ params, query: { date, origin, limit, cursor = '' } }) => {
      const flights = (await timetableIn(params.shop)).on(date, origin).filter(({ id }) => id > cursor);
      const data = await renderFlights(services, params.shop, flights.slice(0, limit));
      return { data, next_cursor: flights.length > limit ? (data.at(-1)?.id ?? null) : null };
    },
  );

  app.get(`${FLIGHTS}/:id`, described('Read a dated flight', { params: oneInShop }, flightBody), ({ params }) =>
    read(params),
  );

  const SUMMARIES = {
    cancel: 'Cancel a dated flight',
    retime: 'Move a dated flight to other times',
    reinstate: 'Put a dated flight back as the schedule has it',
  };
  for (const kind of ['cancel', 'retime', 'reinstate'] as const) {
    const parts = { params: oneInShop, body: kind === 'retime' ? newTimes : z.strictObject({}) };
    app.post(`${FLIGHTS}/:id/${kind}`, described(SUMMARIES[kind], parts, flightBody), async (request, reply) => {
      const { departs_at = '', arrives_at } = request.body as Partial<z.output<typeof newTimes>>;
      const instruction: Instruction = { kind, departsAt: departs_at, arrivesAt: arrives_at };
      const shop = await services.shops.read(request.params.shop);
      const origin = originOf(services, request, `${kind}_flight`);
      unwrap(reply, await alterFlight(services, shop, origin, request.params.id, instruction));
      return read(request.params);
    });
  }
};

export const flightRoutes: Door = async (app, services) => {
  app.get(`${SHOP}/airline`, described('Read the airline document', { params: inShop }, airlineBody), ({ params }) =>
    readAirline(services, params.shop),
  );

  app.put(
    `${SHOP}/airline`,
    described(
      'Create or replace the airline document',
      { params: inShop, body: airlineDocument, idempotent: true },
      airlineBody.extend(oversoldFields),
    ),
    async (request, reply) => {
      const origin = originOf(services, request, 'save_airline');
      unwrap(reply, await saveAirline(services, request.params.shop, origin, request.body));
      return { ...request.body, ...(await oversoldIn(services, request.params.shop)) };
    },
  );

  await app.register(scheduleRoute, services);
  await datedFlightRoutes(app, services);
};
