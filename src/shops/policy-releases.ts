import type { z } from 'zod';
import { houseRule } from '../core/policy.ts';
import { checkPrecondition, type Precondition } from '../core/precondition.ts';
import { notFound, Refusal } from '../core/refusal.ts';
import type { Transaction } from '../platform/database/database.ts';
import type { Policy as Standing } from '../platform/database/generated/client.ts';
import { type Page, type PageRequest, readPage } from '../platform/paging.ts';
import type { Platform } from '../platform/platform.ts';
import { shortHash } from '../platform/secrets.ts';
import { slug } from './fields.ts';
import { lockShop } from './locking.ts';
import { audience, type PolicyVersion } from './policies.ts';
import { policyDocument, savedPolicy } from './policy-document.ts';
import { raiseVersion } from './raising.ts';

export type { Standing };

/** Citations tell policies apart by their ids, and these are the house rules' and the credentials' own. */
export const policyId = slug.refine(
  (id) => id !== houseRule('', '').policy && !/^(key|grant)_/.test(id),
  'may not be tillgate, or begin with key_ or grant_',
);

export const namedPolicy = policyDocument.extend({
  applies_to: audience.prefault({}).describe('It also binds the keys that name it.'),
});

export interface Named {
  shopId: string;
  id: string;
}

interface SavedVersion {
  version: number;
  document: PolicyVersion;
  createdAt: Date;
}

const NO_TRIAL = { trialVersion: null, trialCredentials: [] };

export async function standingOf(db: Transaction, { shopId, id }: Named): Promise<Standing> {
  const standing = await db.policy.findFirst({ where: { shopId, id } });
  if (!standing) throw notFound('policy');
  return standing;
}

/** Newest first. */
export async function versionsOf(db: Transaction, { shopId, id }: Named, take: number, version?: number) {
  const where = { shopId, policyId: id, version };
  const rows = await db.policyVersion.findMany({ where, orderBy: { version: 'desc' }, take });
  return rows.map((row): SavedVersion => ({ ...row, document: JSON.parse(row.document) }));
}

/** Without a number, the newest. */
export async function versionOf(db: Transaction, named: Named, version?: number): Promise<SavedVersion> {
  const [saved] = await versionsOf(db, named, 1, version);
  if (!saved) throw notFound(version ? 'version of this policy' : 'policy');
  return saved;
}

/** Changes when a version is saved, promoted, put on trial or rolled back. */
export function computePolicyEtag(standing: Standing, newestVersion: number | undefined): string {
  const { id, liveVersion, trialVersion, trialCredentials, earlierVersions } = standing;
  return shortHash(JSON.stringify([id, newestVersion, liveVersion, trialVersion, trialCredentials, earlierVersions]));
}

/** Returns undefined if the policy does not exist. */
export async function readPolicyEtag(db: Transaction, named: Named): Promise<string | undefined> {
  const [newest] = await versionsOf(db, named, 1);
  return newest && computePolicyEtag(await standingOf(db, named), newest.version);
}

/** Blocks the shop's other policy writes until `tx` ends, and then checks `precondition`. */
export async function lockPolicy(tx: Transaction, named: Named, precondition?: Precondition): Promise<void> {
  await lockShop(tx, named.shopId);
  if (precondition) checkPrecondition(precondition, `policy ${named.id}`, await readPolicyEtag(tx, named));
}

export const listPolicies = ({ prisma }: Platform, shopId: string, page: PageRequest): Promise<Page<Standing>> =>
  readPage(page, 'asc', ({ id, ...query }) => prisma.policy.findMany({ where: { shopId, id }, ...query }));

/** A mistyped id would leave the credential that was meant without its limits. */
export async function checkCredentials(db: Transaction, shopId: string, ids: string[], field: string): Promise<void> {
  const rows = await db.key.findMany({ where: { shopId, id: { in: ids } }, select: { id: true } });
  const known = new Set(rows.map(({ id }) => id));
  const index = ids.findIndex((id) => !known.has(id));
  if (index < 0) return;
  const message = `${field}[${index}] is not the id of a key or a grant of this shop. \`tillgate keys\` lists them.`;
  throw new Refusal('invalid', 'invalid', message, `$.${field}[${index}]`);
}

async function move(tx: Transaction, named: Named, decide: (standing: Standing) => Partial<Standing>): Promise<void> {
  await raiseVersion(tx, named.shopId);
  const { shopId, id } = named;
  await tx.policy.update({ where: { shopId_id: { shopId, id } }, data: decide(await standingOf(tx, named)) });
}

/** Saves it as a draft, which binds nobody until it is promoted or put on trial. Answers its number. */
export async function saveVersion(
  { clock }: Platform,
  tx: Transaction,
  named: Named,
  { applies_to, ...given }: z.output<typeof namedPolicy>,
): Promise<number> {
  const { shopId, id } = named;
  const { currency } = await raiseVersion(tx, shopId);
  await checkCredentials(tx, shopId, applies_to.credentials, 'applies_to.credentials');
  await tx.policy.createMany({ data: { shopId, id, ...NO_TRIAL, earlierVersions: [] }, skipDuplicates: true });
  const version = ((await versionsOf(tx, named, 1))[0]?.version ?? 0) + 1;
  const document = JSON.stringify({ ...savedPolicy(given, currency, clock.nowMs()), applies_to });
  await tx.policyVersion.create({ data: { shopId, policyId: id, version, document, createdAt: clock.now() } });
  return version;
}

/** Makes a version live: by default the one on trial, or else the newest. Any trial ends, so that nobody is left behind. */
export async function promote(tx: Transaction, named: Named, asked?: number): Promise<void> {
  const { version } = await versionOf(tx, named, asked);
  await move(tx, named, ({ liveVersion, trialVersion, earlierVersions }) => {
    const next = asked ?? trialVersion ?? version;
    const replaced = liveVersion === null || liveVersion === next ? [] : [liveVersion];
    return { ...NO_TRIAL, liveVersion: next, earlierVersions: [...earlierVersions, ...replaced] };
  });
}

/** Gives these credentials a version in place of the live one. It replaces any trial under way. */
export async function putOnTrial(tx: Transaction, named: Named, credentials: string[], asked?: number): Promise<void> {
  const { version } = await versionOf(tx, named, asked);
  await checkCredentials(tx, named.shopId, credentials, 'trial');
  await move(tx, named, () => ({ trialVersion: version, trialCredentials: credentials }));
}

/** Undoes the last release: ends the trial if there is one, and otherwise brings back the version that was live before. */
export const rollBack = (tx: Transaction, named: Named): Promise<void> =>
  move(tx, named, ({ trialVersion, earlierVersions }) => {
    if (trialVersion !== null) return NO_TRIAL;
    const liveVersion = earlierVersions.at(-1);
    if (liveVersion) return { liveVersion, earlierVersions: earlierVersions.slice(0, -1) };
    const message = 'No version was live before this one. To lift its limits, save a version without them.';
    throw new Refusal('conflict', 'nothing_to_roll_back', message);
  });
