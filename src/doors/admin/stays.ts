import { z } from 'zod';
import { transactOnce } from '../../platform/idempotency.ts';
import { checkOverride, nightRange, overrideFields, staysDocument } from '../../verticals/stays/document.ts';
import {
  oversoldNights,
  type RoomNights,
  readNights,
  readStays,
  saveStays,
  setNights,
} from '../../verticals/stays/editing.ts';
import type { Door } from '../door.ts';
import { oversoldFields, renderOversold } from './oversold-view.ts';
import { described, inShop, originOf, SHOP, unwrap } from './route.ts';

const MAX_DOCUMENT_BYTES = 8 * 1024 * 1024;
const NIGHTS = `${SHOP}/stays/:property/rooms/:room/nights`;

const ofRoom = inShop.extend({ property: z.string(), room: z.string() });
const staysBody = z.object({ properties: z.array(z.looseObject({ id: z.string(), name: z.string() })) });
const nightsBody = z.object({
  nights: z.array(z.object({ night: z.string(), rate: z.int(), stock: z.int(), booked: z.int(), available: z.int() })),
});

const roomOf = ({ property, room }: z.output<typeof ofRoom>) => ({ propertyId: property, roomId: room });

export const stayRoutes: Door = async (app, services) => {
  const nightsIn = async (shopId: string, range: RoomNights) => ({
    nights: await readNights(services, shopId, range, async (counterIds) => {
      const used = await services.counters.usedOf(shopId, counterIds);
      return (counterId) => used.get(counterId) ?? 0;
    }),
  });

  app.get(`${SHOP}/stays`, described('Read the hotels', { params: inShop }, staysBody), ({ params }) =>
    readStays(services, params.shop),
  );

  app.put(
    `${SHOP}/stays`,
    {
      ...described('Replace the hotels', { params: inShop, body: staysDocument }, staysBody.extend(oversoldFields)),
      bodyLimit: MAX_DOCUMENT_BYTES,
    },
    async ({ params, body }) => {
      await saveStays(services, params.shop, body);
      return { ...body, ...renderOversold(await oversoldNights(services, params.shop, body)) };
    },
  );

  app.get(
    NIGHTS,
    described("Read a room's rates and stock", { params: ofRoom, querystring: nightRange }, nightsBody),
    ({ params, query }) => nightsIn(params.shop, { ...roomOf(params), ...query }),
  );

  const setting = nightRange.extend(overrideFields).superRefine(checkOverride);
  app.post(
    NIGHTS,
    described("Set a room's rates and stock", { params: ofRoom, body: setting }, nightsBody.extend(oversoldFields)),
    async (request, reply) => {
      const { shop } = request.params;
      const range = { ...roomOf(request.params), ...request.body };
      const origin = originOf(services, request, 'set_nights');
      unwrap(
        reply,
        await transactOnce(services, shop, origin, (tx) => setNights(services, tx, shop, range).then(() => null)),
      );
      const { nights } = await nightsIn(shop, range);
      const oversold = nights.flatMap(({ night, booked: sold, stock: capacity }) =>
        sold > capacity ? { what: `${range.propertyId} ${range.roomId} ${night}`, sold, capacity } : [],
      );
      return { nights, ...renderOversold(oversold) };
    },
  );
};
