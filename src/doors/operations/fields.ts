import { z } from 'zod';
import type { OpenPassport } from '../../checkout/passports.ts';
import { type AddonChoice, GENDERS, type Person, type SeatChoice, TITLES } from '../../core/booking.ts';
import { displayMoney } from '../../core/display-money.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Supplier } from '../../suppliers/port.ts';
import { hasProducts } from '../../verticals/retail/catalogue.ts';
import { anySupplier } from '../../verticals/supply.ts';
import type { Services } from '../door.ts';

export const MAX_PARTY = 18;

export const id = z.string().min(1).max(300);
export const ids = z.array(id).min(1).max(MAX_PARTY).optional();
export const day = z.iso.date('must be a real date, as YYYY-MM-DD');
export const offsetCursor = z
  .string()
  .regex(/^\d{1,5}$/, 'must be the next_cursor of the page before')
  .optional();
export const personName = z.string().trim().max(100);

const code = (pattern: RegExp, message: string) => z.string().trim().regex(pattern, message).toUpperCase();

export const passenger = z.strictObject({
  type: z.enum(['adult', 'child', 'infant']).optional(),
  first_name: personName.optional().describe('Leave out for a person with one name.'),
  last_name: personName.min(1),
  date_of_birth: day.optional(),
  gender: z.enum(GENDERS).optional(),
  title: z.enum(TITLES).optional(),
  passport: z
    .strictObject({
      number: z
        .string()
        .overwrite((typed) => typed.replace(/[\s-]/g, '').toUpperCase())
        .regex(/^[A-Z\d]{5,20}$/, 'must be 5 to 20 letters and digits'),
      country: code(/^[A-Za-z]{2}$/, 'must be a two-letter country code'),
      expires_on: day,
    })
    .optional()
    .describe('Needed abroad. Better typed at payment_url.'),
  frequent_flyer: z
    .strictObject({
      carrier: code(/^[A-Za-z\d]{2}$/, "must be the airline's two-character code"),
      number: code(/^[A-Za-z\d]{4,20}$/, 'must be 4 to 20 letters and digits'),
    })
    .optional(),
  special_requests: z.array(z.string().trim().min(1).max(200)).max(8).optional(),
});

export const toPerson = (given: z.output<typeof passenger>): Person<OpenPassport> => ({
  type: given.type,
  firstName: given.first_name || undefined,
  lastName: given.last_name,
  dateOfBirth: given.date_of_birth,
  gender: given.gender,
  title: given.title,
  passport: given.passport && {
    number: given.passport.number,
    country: given.passport.country,
    expiresOn: given.passport.expires_on,
  },
  frequentFlyer: given.frequent_flyer,
  requests: given.special_requests,
});

export const addons = z
  .array(z.strictObject({ addon_id: id, passenger_id: id.optional().describe('Without it, everyone with a seat.') }))
  .max(200);

export const toAddons = (given?: z.output<typeof addons>): AddonChoice[] | undefined =>
  given?.map(({ addon_id, passenger_id }) => ({ id: addon_id, travellerId: passenger_id }));

export const seats = z
  .array(
    z.strictObject({
      segment_id: id,
      passenger_id: id,
      seat: code(/^\d{1,3}[A-Za-z]$/, 'must be a row and a letter, such as 12A').nullable(),
    }),
  )
  .min(1)
  .max(200);

export const toSeats = (given?: z.output<typeof seats>): SeatChoice[] | undefined =>
  given?.map(({ segment_id, passenger_id, seat }) => ({ segmentId: segment_id, travellerId: passenger_id, seat }));

export const paymentToken = z
  .string()
  .min(1)
  .max(500)
  .optional()
  .describe('Only one from the buyer or get_policy. Without it, the buyer pays at payment_url.');

export const userRequest = z.string().max(2000).optional().describe("The buyer's own words.");

type Amount<Name extends string, Minor, Text> = Record<Name, Minor> & Record<`${Name}_display`, Text>;

/** An amount in minor units, and beside it the same as a buyer reads it. */
export const amount = <Name extends string>(name: Name, amountMinor: number, currency: string) =>
  ({ [name]: amountMinor, [`${name}_display`]: displayMoney(amountMinor, currency) }) as Amount<Name, number, string>;

export const amountFields = <Name extends string>(name: Name) =>
  ({ [name]: z.int(), [`${name}_display`]: z.string() }) as Amount<Name, z.ZodInt, z.ZodString>;

/** A shop that sells no travel is taken to sell goods, even before its first import. */
export const sellsGoods = async (shop: Shop, services: Services): Promise<boolean> =>
  !sellsTravel(shop) || shop.backend !== undefined || hasProducts(services, shop.id);

/** The shop can do everything with its own flights and rooms, and with a supplier's only what that supplier can. */
const travelWith =
  (can: (supplier: Supplier) => unknown) =>
  (shop: Shop): boolean =>
    shop.shelves.size > 0 || anySupplier(shop, can);

export const sellsTravel = travelWith(({ flights, stays }) => flights ?? stays);
export const holdsTravel = travelWith(({ flights, hold }) => flights && hold);
export const changesTravel = travelWith(({ flights }) => flights?.rework);
export const cancelsTravel = travelWith(({ flights, stays }) => flights?.rework ?? stays?.cancellation);
