import { z } from 'zod';
import { fullName } from '../core/booking.ts';
import { notFound } from '../core/refusal.ts';
import type { Transaction } from '../platform/database/database.ts';
import { lockName } from '../platform/database/locking.ts';
import { type Page, type PageRequest, readPage } from '../platform/paging.ts';
import type { Platform } from '../platform/platform.ts';
import { label } from '../shops/fields.ts';
import { raiseVersion } from '../shops/raising.ts';
import { type Entry, nameKeyOf } from './directory.ts';

const ROWS_PER_STATEMENT = 2000;

export const emailAddress = z.email('must be an email address').max(254).toLowerCase();

const name = label.regex(/\p{L}/u, 'must be a name');

/** A name is given whole. Of the other fields, null clears one, and one that is left out stays as it is. */
export const travellerFields = z.strictObject({
  first_name: name.nullable().default(null).describe('Absent for someone with one name.'),
  last_name: name,
  date_of_birth: z.iso.date('must be a date: 1990-03-31').nullish().describe('Tells namesakes apart.'),
  manager: emailAddress.nullish(),
  cost_centre: label.nullish(),
  groups: z.array(label.toLowerCase()).max(100).optional(),
});

export interface NewTraveller extends z.output<typeof travellerFields> {
  email: string;
}

const ifGiven = <T>(given: T | undefined, stored: T): T => (given === undefined ? stored : given);

function entryFor(shopId: string, given: NewTraveller, stored?: Entry): Entry {
  const { email, first_name: firstName, last_name: lastName } = given;
  return {
    shopId,
    email,
    firstName,
    lastName,
    nameKey: nameKeyOf(fullName({ firstName: firstName ?? undefined, lastName })),
    dateOfBirth: ifGiven(given.date_of_birth, stored?.dateOfBirth ?? null),
    managerEmail: ifGiven(given.manager, stored?.managerEmail ?? null),
    costCentre: ifGiven(given.cost_centre, stored?.costCentre ?? null),
    groups: [...new Set(given.groups ?? stored?.groups)],
  };
}

/** Its writers take turns on this, and lock the shop's row only as they end, so that a long import holds up no other. */
const lockDirectory = (tx: Transaction, shopId: string) => lockName(tx, `directory ${shopId}`);

/** Adds or updates each, by their email. Nobody is removed. */
export async function putTravellers(tx: Transaction, shopId: string, travellers: readonly NewTraveller[]) {
  await lockDirectory(tx, shopId);
  for (let start = 0; start < travellers.length; start += ROWS_PER_STATEMENT) {
    const batch = travellers.slice(start, start + ROWS_PER_STATEMENT);
    const where = { shopId, email: { in: batch.map(({ email }) => email) } };
    const stored = new Map((await tx.traveller.findMany({ where })).map((entry) => [entry.email, entry]));
    await tx.traveller.deleteMany({ where });
    await tx.traveller.createMany({ data: batch.map((given) => entryFor(shopId, given, stored.get(given.email))) });
  }
  await raiseVersion(tx, shopId);
}

export async function putTraveller(tx: Transaction, shopId: string, traveller: NewTraveller): Promise<Entry> {
  await putTravellers(tx, shopId, [traveller]);
  return tx.traveller.findFirstOrThrow({ where: { shopId, email: traveller.email } });
}

export async function removeTraveller(tx: Transaction, shopId: string, email: string): Promise<string> {
  await lockDirectory(tx, shopId);
  if ((await tx.traveller.deleteMany({ where: { shopId, email } })).count === 0) throw notFound('traveller');
  await raiseVersion(tx, shopId);
  return email;
}

export function listTravellers({ prisma }: Platform, shopId: string, page: PageRequest): Promise<Page<Entry>> {
  return readPage(page, 'asc', async ({ id, take }) => {
    const rows = await prisma.traveller.findMany({ where: { shopId, email: id }, orderBy: { email: 'asc' }, take });
    return rows.map((row) => ({ ...row, id: row.email }));
  });
}
