import { type Booking, fullName, type Traveller } from '../core/booking.ts';
import type { Party } from '../core/judging.ts';
import type { Traveller as Entry } from '../platform/database/generated/client.ts';
import type { Platform } from '../platform/platform.ts';

export type { Entry };

/** The same for every way of writing a name: whatever its case, accents and punctuation, and its words' order. */
export function nameKeyOf(name: string): string {
  const bare = name.normalize('NFKD').replace(/[\p{M}'’]/gu, '');
  return (bare.toUpperCase().match(/[\p{L}\d]+/gu) ?? []).sort().join(' ');
}

export interface Known extends Party {
  entries: Entry[];
}

/** Travellers are known by who they are, and not by an id that an agent could swap. */
export async function lookUp({ prisma }: Platform, shopId: string, travellers: readonly Traveller[]): Promise<Known[]> {
  const named = travellers.filter(({ lastName }) => lastName);
  if (named.length === 0) return [];
  const keys = named.map((traveller) => nameKeyOf(fullName(traveller)));
  const rows = await prisma.traveller.findMany({ where: { shopId, nameKey: { in: keys } } });
  return named.map(({ dateOfBirth, ...traveller }, index) => ({
    name: fullName(traveller),
    entries: rows.filter(
      (row) => row.nameKey === keys[index] && (!row.dateOfBirth || !dateOfBirth || row.dateOfBirth === dateOfBirth),
    ),
  }));
}

export async function entryAt({ prisma }: Platform, shopId: string, email?: string): Promise<Entry | undefined> {
  return (email && (await prisma.traveller.findUnique({ where: { shopId_email: { shopId, email } } }))) || undefined;
}

/** Someone whom a purchase is for. */
export interface Payer {
  name: string;
  email?: string;
  costCentre?: string;
}

/** A booking's travellers, or else the person who is buying. Of namesakes who cannot be told apart, neither is assumed. */
export async function payersOf(
  platform: Platform,
  shopId: string,
  booking?: Booking,
  email?: string,
): Promise<Payer[]> {
  const buyer = booking ? undefined : await entryAt(platform, shopId, email);
  const known = buyer
    ? [{ name: buyer.email, entries: [buyer] }]
    : await lookUp(platform, shopId, booking?.travellers ?? []);
  return known.map(({ name, entries }) => {
    const entry = entries.length === 1 ? entries[0] : undefined;
    return { name, email: entry?.email, costCentre: entry?.costCentre ?? undefined };
  });
}
