import type { Platform } from '../../platform/platform.ts';
import { DAY_MS } from '../../platform/time.ts';
import { type PolicyDocument, type SavedPolicy, savedPolicy } from '../../shops/policy-document.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Credential } from '../callers.ts';
import { type GrantTerms, inPlaceOfSecret, keySettings } from '../keys.ts';
import { findRecord, recordKey, saveRecord } from './records.ts';

export const GRANT_MS = 365 * DAY_MS;
const REQUESTS_PER_MINUTE = 600;
const DISCONNECTION = 'Disconnection';

export type Caps = Pick<PolicyDocument, 'per_order_max' | 'per_day_max' | 'per_month_max' | 'approval_above'>;

/** A person's own limits on one assistant. An Indian shop's days are India's, as on its invoices. */
export function personalPolicy(shop: Shop, email: string, caps: Caps, nowMs: number): SavedPolicy | undefined {
  if (Object.keys(caps).length === 0) return undefined;
  const document = { ...caps, approver: email, time_zone: shop.country === 'IN' ? 'Asia/Kolkata' : undefined };
  return { ...savedPolicy(document, shop.priceList.currency, nowMs), personal: true };
}

interface NewGrant extends GrantTerms {
  policy?: SavedPolicy;
  id: string;
  shopId: string;
  clientName: string;
}

/** A grant is a row of `keys`, so whatever holds for a key holds for it. Made twice under one id, it is made once. */
export async function createGrant(
  { prisma, secrets, clock }: Platform,
  { id, shopId, clientName, policy, ...grant }: NewGrant,
): Promise<void> {
  const settings = keySettings.parse({ name: clientName, rate_limit_per_minute: REQUESTS_PER_MINUTE });
  await prisma.key.createMany({
    data: {
      id,
      shopId,
      kind: 'grant',
      personId: grant.person.id,
      secretHash: inPlaceOfSecret(id),
      sealedSettings: secrets.seal({ ...settings, policy, grant }),
      createdAt: clock.now(),
    },
    skipDuplicates: true,
  });
  // A registered client lasts as long as its latest grant.
  await prisma.oauthRecord.updateMany({
    where: recordKey('Client', grant.clientId),
    data: { expiresAt: new Date(clock.nowMs() + GRANT_MS) },
  });
}

export const isInForce = async ({ prisma }: Platform, id: string): Promise<boolean> =>
  (await prisma.key.count({ where: { id, revokedAt: null } })) > 0;

export async function revokeGrant({ prisma, clock }: Platform, id: string): Promise<void> {
  await prisma.key.updateMany({ where: { id, revokedAt: null }, data: { revokedAt: clock.now() } });
}

/** Its own client gives it up, as clients do before they connect again. Nothing is suspected of what it opened. */
export async function disconnectGrant(platform: Platform, id: string): Promise<void> {
  if (await isInForce(platform, id)) await saveRecord(platform, DISCONNECTION, id, {}, GRANT_MS);
  await revokeGrant(platform, id);
}

/** The person's newest grant in force, if this one was given up by its client. One revoked for a cause has no successor. */
export async function successorOf(
  platform: Platform,
  { id, shopId, person }: Credential,
): Promise<{ secretHash: string } | null> {
  if (!person || !(await findRecord(platform, DISCONNECTION, id))) return null;
  return platform.prisma.key.findFirst({
    where: { shopId, personId: person.id, revokedAt: null },
    orderBy: { createdAt: 'desc' },
    select: { secretHash: true },
  });
}
