import { notFound, Refusal } from '../../core/refusal.ts';
import type { Transaction } from '../../platform/database/database.ts';
import { lockName } from '../../platform/database/locking.ts';
import type { Platform } from '../../platform/platform.ts';
import { nameOf, type Role, requireRole, type Staff, toOperator } from './roles.ts';

export interface Member {
  email: string;
  role: Role;
  /** Present until they accept. */
  invitedUntil?: Date;
}

export async function listTeam(db: Transaction, shopId: string): Promise<Member[]> {
  const members = await db.operatorRole.findMany({ where: { shopId } });
  const links = await db.operatorLink.findMany({
    where: { shopId, email: { notIn: members.map(({ email }) => email) }, expiresAt: { gt: new Date() } },
  });
  return [...members, ...links.map((link) => ({ ...link, invitedUntil: link.expiresAt }))]
    .map((member) => ({ ...member, role: member.role as Role }))
    .sort((a, b) => a.email.localeCompare(b.email));
}

export async function giveRole(tx: Transaction, shopId: string, email: string, role: string): Promise<void> {
  await tx.operatorRole.upsert({
    where: { shopId_email: { shopId, email } },
    create: { shopId, email, role },
    update: { role },
  });
}

/** An operator who makes a shop, as one may in the sandbox, owns it. */
export async function ownNewShop({ prisma }: Platform, by: Staff, shopId: string): Promise<void> {
  if (by !== 'admin' && !by.roles.has(shopId)) await giveRole(prisma, shopId, by.email, 'owner');
}

/**
 * Blocks other changes to the shop's team until `tx` ends, and checks that `by` may change the member `email`. An
 * operator must still be an owner under the lock, and cannot change their own role, so the shop keeps an owner.
 */
export async function lockTeam(tx: Transaction, by: Staff, shopId: string, email: string): Promise<void> {
  if (nameOf(by) === email)
    throw new Refusal('conflict', 'own_role', 'You cannot change your own place in a shop. Ask another owner.');
  await lockName(tx, `team ${shopId}`);
  if (by === 'admin') return;
  const roles = await tx.operatorRole.findMany({ where: { shopId, email: by.email } });
  requireRole(toOperator({ email: by.email, roles }), shopId, 'owner');
}

export const changeRole = ({ prisma }: Platform, by: Staff, shopId: string, { email, role }: Member): Promise<void> =>
  prisma.$transaction(async (tx) => {
    await lockTeam(tx, by, shopId, email);
    const change = { where: { shopId, email }, data: { role } };
    const links = await tx.operatorLink.updateMany(change);
    const roles = await tx.operatorRole.updateMany(change);
    if (links.count + roles.count === 0) throw notFound('operator');
  });

/** Also withdraws their invitation. With their last shop go their password and their sessions. */
export const removeMember = ({ prisma }: Platform, by: Staff, shopId: string, email: string): Promise<void> =>
  prisma.$transaction(async (tx) => {
    await lockTeam(tx, by, shopId, email);
    const links = await tx.operatorLink.deleteMany({ where: { shopId, email } });
    const roles = await tx.operatorRole.deleteMany({ where: { shopId, email } });
    if (links.count + roles.count === 0) throw notFound('operator');
    await tx.operator.deleteMany({ where: { email, roles: { none: {} } } });
  });
