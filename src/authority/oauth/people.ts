import { Refusal } from '../../core/refusal.ts';
import { newId } from '../../platform/ids.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Shop } from '../../shops/shop.ts';
import type { GrantTerms } from '../keys.ts';

export type Person = GrantTerms['person'];

/** A sign-in that did not work. The message is for the person, who may try again. */
export class SignInFailure extends Refusal {
  constructor(message: string) {
    super('invalid', 'sign_in_failed', message);
  }
}

const domainOf = (email: string) => email.slice(email.lastIndexOf('@') + 1);

export const isWelcome = ({ signIn }: Shop, email: string): boolean =>
  signIn?.email_domains?.includes(domainOf(email)) ?? true;

/** The one spelling of an address that may sign in to this shop. */
export function admissible(shop: Shop, typed: string): string {
  const email = typed.toLowerCase();
  if (isWelcome(shop, email)) return email;
  throw new SignInFailure(`Addresses at ${domainOf(email)} cannot sign in to ${shop.name}.`);
}

/** A person is a shop and a verified address, however it was verified. */
export async function personWith({ prisma }: Platform, shop: Shop, verifiedEmail: string): Promise<Person> {
  const identity = { shopId: shop.id, email: admissible(shop, verifiedEmail) };
  await prisma.person.createMany({ data: { id: newId('person'), ...identity }, skipDuplicates: true });
  return prisma.person.findUniqueOrThrow({ where: { shopId_email: identity }, select: { id: true, email: true } });
}
