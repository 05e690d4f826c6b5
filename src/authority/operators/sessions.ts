import { Refusal } from '../../core/refusal.ts';
import type { Transaction } from '../../platform/database/database.ts';
import type { Platform } from '../../platform/platform.ts';
import { newSecret, sha256 } from '../../platform/secrets.ts';
import { HOUR_MS } from '../../platform/time.ts';
import { hashPassword, isPassword } from './passwords.ts';
import { type Operator, toOperator } from './roles.ts';

export const SESSION_MS = 12 * HOUR_MS;

const wrongPassword = () => new Refusal('unauthenticated', 'wrong_password', 'The email or the password is wrong.');

/** Answers the token for the cookie. Only its hash is kept. */
export async function startSession(tx: Transaction, email: string): Promise<string> {
  const token = newSecret('tgc');
  await tx.operatorSession.deleteMany({ where: { email, expiresAt: { lt: new Date() } } });
  await tx.operatorSession.create({
    data: { tokenHash: sha256(token), email, expiresAt: new Date(Date.now() + SESSION_MS) },
  });
  return token;
}

/** Roles are read with every request, so a change holds from the very next one. */
export async function operatorWith({ prisma }: Platform, token: string): Promise<Operator | undefined> {
  const row = await prisma.operator.findFirst({
    where: { sessions: { some: { tokenHash: sha256(token), expiresAt: { gt: new Date() } } } },
    select: { email: true, roles: { orderBy: { shopId: 'asc' } } },
  });
  return row ? toOperator(row) : undefined;
}

/** Checking is slow, so it comes before the transaction, and `work` runs only if the password is still that one. */
export async function withPassword<T>(
  { prisma }: Platform,
  email: string,
  password: string,
  work: (tx: Transaction) => Promise<T>,
): Promise<T> {
  const passwordHash = (await prisma.operator.findUnique({ where: { email } }))?.passwordHash;
  if (!(await isPassword(password, passwordHash))) throw wrongPassword();
  return prisma.$transaction(async (tx) => {
    const { count } = await tx.operator.updateMany({ where: { email, passwordHash }, data: { passwordHash } });
    if (count === 0) throw wrongPassword();
    return work(tx);
  });
}

export const signIn = (platform: Platform, email: string, password: string): Promise<string> =>
  withPassword(platform, email, password, (tx) => startSession(tx, email));

export async function signOut({ prisma }: Platform, token: string): Promise<void> {
  await prisma.operatorSession.deleteMany({ where: { tokenHash: sha256(token) } });
}

/** Whoever knew the old password is signed out. */
export async function setPassword(tx: Transaction, email: string, passwordHash: string): Promise<void> {
  await tx.operator.upsert({ where: { email }, create: { email, passwordHash }, update: { passwordHash } });
  await tx.operatorSession.deleteMany({ where: { email } });
}

export async function changePassword(platform: Platform, email: string, old: string, next: string): Promise<string> {
  const passwordHash = await hashPassword(next);
  return withPassword(platform, email, old, async (tx) => {
    await setPassword(tx, email, passwordHash);
    return startSession(tx, email);
  });
}
