import { z } from 'zod';
import { notFound, Refusal } from '../core/refusal.ts';
import { addressRange } from '../platform/config.ts';
import type { Transaction } from '../platform/database/database.ts';
import type { Key } from '../platform/database/generated/client.ts';
import { newId } from '../platform/ids.ts';
import { type Page, type PageRequest, readPage } from '../platform/paging.ts';
import type { Platform } from '../platform/platform.ts';
import { newSecret, sha256 } from '../platform/secrets.ts';
import { label, slug } from '../shops/fields.ts';
import { policyDocument, type SavedPolicy, savedPolicy } from '../shops/policy-document.ts';
import { raiseVersion } from '../shops/raising.ts';
import { checkReceiver, receiverSettings } from '../shops/receiver-settings.ts';
import { PUBLIC_TOOLS, type Scope, toolsIn } from './oauth/scopes.ts';
import { TOOLS } from './tools.ts';

export const keySettings = z.strictObject({
  name: label,
  profile: z.enum(['acp', 'openai']).default('acp').describe("`openai` speaks ChatGPT's dialect of ACP."),
  rate_limit_per_minute: z.int().min(1).optional().describe('Without it, no limit.'),
  allowed_cidrs: z.array(addressRange).min(1).max(1000).optional().describe('Without it, any address.'),
  signing_secret: z.string().min(1).max(256).optional().describe('Requires a Signature and a fresh Timestamp.'),
  strict_headers: z.boolean().default(false),
  webhook: receiverSettings.optional().describe('Gets the events of the orders that this key makes.'),
  max_holds: z.int().min(0).default(60).describe('How many seats and rooms its unpaid checkouts may hold at once.'),
  tools: z.array(z.enum(TOOLS)).optional().describe('Without it, every tool.'),
  traveller: z.email().toLowerCase().optional().describe('The one person whom it acts for, if it acts for one.'),
  policy: z
    .union([slug, policyDocument])
    .optional()
    .describe("The id of one of the shop's policies, or one of its own."),
});

export type NewKey = z.output<typeof keySettings>;

export interface KeySettings extends Omit<NewKey, 'policy'> {
  policy?: string | SavedPolicy;
}

/** What a person has let an OAuth client do. */
export interface GrantTerms {
  person: { id: string; email: string };
  clientId: string;
  scopes: Scope[];
}

export interface KeyRecord {
  id: string;
  settings: KeySettings;
  grant?: GrantTerms;
  createdAt: Date;
  revokedAt: Date | null;
  /** When the secret that it had before it was rotated stops working. */
  formerUntil: Date | null;
}

const LISTED = { kind: { not: 'anonymous' } };

export const isKeySecret = (bearer: string): boolean => /^tg_[\da-f]{48}$/.test(bearer);

/** The `secretHash` of a credential that is not known by a secret. No hash holds a colon, so no bearer leads to it. */
export const inPlaceOfSecret = (id: string): string => `none:${id}`;

/** Undefined for a real hash. */
export const idInPlaceOf = (secretHash: string): string | undefined => /^none:(.*)/.exec(secretHash)?.[1];

/** Only a key stores its tools. The others' are worked out here, so that they gain the tools of later releases. */
export function unsealKey(
  { secrets }: Platform,
  { kind, sealedSettings }: Pick<Key, 'kind' | 'sealedSettings'>,
): Pick<KeyRecord, 'settings' | 'grant'> {
  const { grant, ...settings } = secrets.unseal<KeySettings & { grant?: GrantTerms }>(sealedSettings);
  if (grant) return { grant, settings: { ...settings, tools: toolsIn(grant.scopes) } };
  return { settings: kind === 'anonymous' ? { ...settings, tools: PUBLIC_TOOLS } : settings };
}

/** A key must not start life under a policy that is not there. */
async function withPolicySaved(
  tx: Transaction,
  shopId: string,
  { policy, ...settings }: NewKey,
  nowMs: number,
): Promise<KeySettings> {
  if (typeof policy === 'object') {
    const { document } = await tx.shop.findUniqueOrThrow({ where: { id: shopId }, select: { document: true } });
    return { ...settings, policy: savedPolicy(policy, JSON.parse(document).currency, nowMs) };
  }
  if (policy && !(await tx.policy.findFirst({ where: { shopId, id: policy, liveVersion: { not: null } } }))) {
    throw new Refusal('invalid', 'invalid', `This shop has no live policy "${policy}".`, '$.policy');
  }
  return { ...settings, policy };
}

/** The secret is returned this once. Only its hash is kept. */
export async function createKey(
  { secrets, clock, sandbox = false }: Platform & { sandbox?: boolean },
  tx: Transaction,
  shopId: string,
  given: NewKey,
) {
  const settings = await withPolicySaved(tx, shopId, given, clock.nowMs());
  if (settings.webhook) checkReceiver(settings.webhook, 'webhook', sandbox, settings.profile);
  const id = newId('key');
  const secret = newSecret('tg');
  await tx.key.create({
    data: { id, shopId, secretHash: sha256(secret), sealedSettings: secrets.seal(settings), createdAt: clock.now() },
  });
  return { id, secret };
}

/** The secret that a command kept from its last start, if that key still stands, or else a new key's. */
export async function keptKey(platform: Platform, shopId: string, settings: NewKey, earlier = ''): Promise<string> {
  if (await platform.prisma.key.findFirst({ where: { secretHash: sha256(earlier), revokedAt: null } })) return earlier;
  return (await createKey(platform, platform.prisma, shopId, settings)).secret;
}

export async function revokeKey({ prisma, clock }: Platform, shopId: string, id: string): Promise<void> {
  if (!(await prisma.key.findFirst({ where: { id, shopId, ...LISTED } }))) throw notFound('key');
  await prisma.key.updateMany({ where: { id, revokedAt: null }, data: { revokedAt: clock.now() } });
}

/** The key keeps its id, and so its sessions, orders and budgets. Any secret before the present one stops at once. */
export async function rotateKey({ clock }: Platform, tx: Transaction, shopId: string, id: string, overlapMs: number) {
  const secret = newSecret('tg');
  const formerUntil = new Date(clock.nowMs() + overlapMs);
  // With no overlap the old hash is dropped, so that no process whose clock is behind can honour it.
  const count = await tx.$executeRaw`
    UPDATE keys SET secret_hash = ${sha256(secret)}, former_hash = CASE WHEN ${overlapMs > 0} THEN secret_hash END,
      former_until = ${formerUntil}
    WHERE id = ${id} AND shop_id = ${shopId} AND kind = 'key' AND revoked_at IS NULL`;
  if (count === 0) throw notFound('key in force. A grant or a revoked key cannot be rotated');
  // Every process then reads its secrets again.
  await raiseVersion(tx, shopId);
  return { id, secret, formerUntil: formerUntil.toISOString() };
}

export function listKeys(
  platform: Platform,
  shopId: string,
  kind: string | undefined,
  page: PageRequest,
): Promise<Page<KeyRecord>> {
  return readPage(page, 'desc', async ({ id, ...query }) => {
    const rows = await platform.prisma.key.findMany({ where: { shopId, id, ...(kind ? { kind } : LISTED) }, ...query });
    return rows.map((row) => ({ ...row, ...unsealKey(platform, row) }));
  });
}
