import { Refusal } from '../../core/refusal.ts';
import type { Transaction } from '../../platform/database/database.ts';
import type { OperatorLink } from '../../platform/database/generated/client.ts';
import { job, type Topic } from '../../platform/outbox.ts';
import type { Platform } from '../../platform/platform.ts';
import { newSecret, sha256 } from '../../platform/secrets.ts';
import { DAY_MS } from '../../platform/time.ts';
import { hashPassword } from './passwords.ts';
import type { Role, Staff } from './roles.ts';
import { setPassword, startSession, withPassword } from './sessions.ts';
import { giveRole, listTeam, lockTeam } from './team.ts';

const LINK_MS = 3 * DAY_MS;
const DEMO_OPERATOR = 'demo@sandbox.example';

export const MAIL_INVITATION: Topic<{ sealedToken: string }> = 'operators.mail_invitation';

const deadLink = () =>
  new Refusal('expired', 'link_expired', 'This link has been used, or has expired. Ask an owner for a new one.');

async function newLink(tx: Transaction, link: Omit<OperatorLink, 'tokenHash' | 'expiresAt'>) {
  const [token, expiresAt] = [newSecret('tgl'), new Date(Date.now() + LINK_MS)];
  const earlier = { shopId: link.shopId, email: link.email };
  await tx.operatorLink.deleteMany({ where: { OR: [earlier, { expiresAt: { lt: new Date() } }] } });
  await tx.operatorLink.create({ data: { ...link, tokenHash: sha256(token), expiresAt } });
  return { token, expiresAt: expiresAt.toISOString() };
}

/** A member keeps their role. Anyone else gets `requestedRole`, or else the role of their open invitation. */
async function resolveRole(tx: Transaction, shopId: string, email: string, requestedRole?: Role): Promise<Role> {
  const listed = (await listTeam(tx, shopId)).find((member) => member.email === email);
  const role = listed && !listed.invitedUntil ? listed.role : (requestedRole ?? listed?.role);
  if (!role) throw new Refusal('invalid', 'missing', 'role is required to invite someone new to this shop.', '$.role');
  return role;
}

/** Gives nothing until the link is used, and replaces any earlier link. It is also how a password is reset. */
export async function invite(
  { outbox, secrets, sendsMail }: Platform & { sendsMail: boolean },
  tx: Transaction,
  by: Staff,
  shopId: string,
  { email, role: requestedRole }: { email: string; role?: Role },
): Promise<{ token: string; expiresAt: string; role: Role }> {
  await lockTeam(tx, by, shopId, email);
  const role = await resolveRole(tx, shopId, email, requestedRole);
  const link = await newLink(tx, { shopId, email, role, invitedBy: by === 'admin' ? null : by.email });
  const mail = job(MAIL_INVITATION, { sealedToken: secrets.seal(link.token) }, { party: 'sign-in mail' });
  if (sendsMail) await outbox.stageIn(tx, shopId, [mail]);
  return { ...link, role };
}

/** The token of a link that signs in as an owner of these shops, with no password, as often as it is opened. */
export const demoToken = ({ prisma }: Platform, shopIds: string[]): Promise<string> =>
  prisma.$transaction(async (tx) => {
    await tx.operator.createMany({ data: { email: DEMO_OPERATOR }, skipDuplicates: true });
    for (const shopId of shopIds) await giveRole(tx, shopId, DEMO_OPERATOR, 'owner');
    return (await newLink(tx, { shopId: null, email: DEMO_OPERATOR, role: 'owner', invitedBy: null })).token;
  });

export const findLink = ({ prisma }: Platform, token: string): Promise<OperatorLink | null> =>
  prisma.operatorLink.findFirst({ where: { tokenHash: sha256(token), expiresAt: { gt: new Date() } } });

/**
 * Whoever invites sees the link. So it sets a password only if they own every shop that the password opens:
 * otherwise one shop's owner could take over an account in another.
 */
async function setsPassword(tx: Transaction, { email, shopId, invitedBy }: OperatorLink): Promise<boolean> {
  if (!invitedBy) return true;
  const owned = (await tx.operatorRole.findMany({ where: { email: invitedBy, role: 'owner' } })).map((of) => of.shopId);
  if (!shopId || !owned.includes(shopId)) throw deadLink();
  return (await tx.operatorRole.count({ where: { email, shopId: { notIn: owned } } })) === 0;
}

function askForPassword({ email }: OperatorLink, isNew: boolean): Refusal {
  const message = isNew ? 'Choose a password.' : 'You already have an account here. Enter its password to accept.';
  const refusal = new Refusal('invalid', 'password_required', message, '$.password');
  return Object.assign(refusal, { details: { email, new_password: isNew } });
}

/** Uses the link up and answers a session's token. Without a password it only says which kind it wants. */
export async function redeemLink(platform: Platform, token: string, password: string | undefined): Promise<string> {
  const { prisma } = platform;
  const link = await findLink(platform, token);
  if (!link) throw deadLink();
  const { email, shopId, role, tokenHash } = link;
  if (!shopId) {
    if (!(await prisma.operator.findUnique({ where: { email } }))) throw deadLink();
    return startSession(prisma, email);
  }
  const isNew = await setsPassword(prisma, link);
  if (password === undefined) throw askForPassword(link, isNew);

  const accept = async (tx: Transaction) => {
    if ((await tx.operatorLink.deleteMany({ where: { tokenHash } })).count === 0) throw deadLink();
    // For an existing member the link only resets the password.
    await tx.operatorRole.createMany({ data: { shopId, email, role }, skipDuplicates: true });
    return startSession(tx, email);
  };
  if (!isNew) return withPassword(platform, email, password, accept);
  const passwordHash = await hashPassword(password);
  return prisma.$transaction(async (tx) => {
    // This locks the account, so the check that follows sees any shop that they joined meanwhile.
    await setPassword(tx, email, passwordHash);
    if (!(await setsPassword(tx, link))) throw askForPassword(link, false);
    return accept(tx);
  });
}
