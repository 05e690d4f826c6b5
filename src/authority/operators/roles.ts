import { notFound, Refusal } from '../../core/refusal.ts';

/** Each may do all that those before it may. */
export const ROLES = ['read_only', 'operator', 'owner'] as const;

export type Role = (typeof ROLES)[number];

export interface Operator {
  email: string;
  /** By shop. */
  roles: ReadonlyMap<string, Role>;
}

const ADMIN = 'admin';

/** Who is calling the admin API: an operator, or whoever holds the admin key. */
export type Staff = Operator | typeof ADMIN;

/** The name that their actions are recorded under. */
export const nameOf = (staff: Staff): string => (staff === ADMIN ? ADMIN : staff.email);

/** Tells a name that `nameOf` gave from a credential's id, which holds no @. */
export const isStaffName = (actor: string): boolean => actor === ADMIN || actor.includes('@');

export const toOperator = (row: { email: string; roles: { shopId: string; role: string }[] }): Operator => ({
  email: row.email,
  roles: new Map(row.roles.map(({ shopId, role }) => [shopId, role as Role])),
});

/** Undefined for the admin key, which has them all. */
export const shopsOf = (staff: Staff): string[] | undefined => (staff === ADMIN ? undefined : [...staff.roles.keys()]);

export const holds = (staff: Staff, shopId: string, least: Role): boolean =>
  staff === ADMIN || ROLES.indexOf(staff.roles.get(shopId) as Role) >= ROLES.indexOf(least);

/** Someone else's shop looks like no shop at all. */
export function requireRole(staff: Staff, shopId: string, least: Role): void {
  if (!holds(staff, shopId, 'read_only')) throw notFound('shop');
  if (holds(staff, shopId, least)) return;
  const message = `This needs the role of ${least} in this shop. An owner can change your role.`;
  throw new Refusal('forbidden', 'role_too_low', message);
}

/** Nothing in the sandbox is real, so there an owner stands in for the admin key. */
export const runsInstallation = (staff: Staff, sandbox: boolean): boolean =>
  staff === ADMIN || (sandbox && [...staff.roles.values()].includes('owner'));

/** A shop's host decides whose a call without a key is, and its GSTIN whose invoice numbers it takes. */
type Claims = { host?: string; tax: { gstin?: string } };

/** An owner may keep either or give it up. A new one could be another shop's. */
export const requireForClaims =
  (staff: Staff, sandbox: boolean) =>
  (before: Claims, { host, tax }: Claims): void => {
    const field =
      (host && host !== before.host && 'host') || (tax.gstin && tax.gstin !== before.tax.gstin && 'tax.gstin');
    if (!field || runsInstallation(staff, sandbox)) return;
    const message = `A new ${field} can affect other shops, so it needs the admin key.`;
    throw new Refusal('forbidden', 'admin_key_required', message, `$.${field}`);
  };

export function requireInstallation(staff: Staff, sandbox: boolean): void {
  if (runsInstallation(staff, sandbox)) return;
  throw new Refusal('forbidden', 'admin_key_required', 'This concerns every shop, so it needs the admin key.');
}
