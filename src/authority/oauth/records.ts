import type { AdapterPayload } from 'oidc-provider';
import type { Platform } from '../../platform/platform.ts';
import { sha256 } from '../../platform/secrets.ts';
import { DAY_MS } from '../../platform/time.ts';

/** Anyone may register a client, so one that nobody has consented to is kept only so long, and only so many are. */
export const UNUSED_CLIENT_MS = 7 * DAY_MS;
const MAX_UNUSED_CLIENTS = 10_000;

export const recordKey = (model: string, id: string) => ({ model, idHash: sha256(id) });

/** A record that has not expired, by business time. */
export async function findRecord(
  { prisma, secrets, clock }: Platform,
  model: string,
  id: string,
): Promise<AdapterPayload | undefined> {
  const row = await prisma.oauthRecord.findUnique({ where: { model_idHash: recordKey(model, id) } });
  if (!row || row.expiresAt <= clock.now()) return undefined;
  const payload = secrets.unseal<AdapterPayload>(row.sealedPayload);
  return model === 'Client' ? payload : { ...payload, jti: id, consumed: row.consumedAt ?? undefined };
}

/** A token is its own `jti`, which is why that is left out. */
export async function saveRecord(
  { prisma, secrets, clock }: Platform,
  model: string,
  id: string,
  { jti: _, ...payload }: AdapterPayload,
  lifetimeMs: number,
): Promise<void> {
  const key = recordKey(model, id);
  const expiresAt = new Date(clock.nowMs() + lifetimeMs);
  const data = { grantId: payload.grantId, sealedPayload: secrets.seal(payload), expiresAt };
  await prisma.oauthRecord.upsert({ where: { model_idHash: key }, create: { ...key, ...data }, update: data });
}

export async function deleteStaleRecords({ prisma, clock }: Platform): Promise<void> {
  await prisma.oauthRecord.deleteMany({ where: { expiresAt: { lte: clock.now() } } });
  const clientsEndingBy = (lte: Date) => ({ model: 'Client', expiresAt: { lte } });
  const surplus = await prisma.oauthRecord.findFirst({
    where: clientsEndingBy(new Date(clock.nowMs() + UNUSED_CLIENT_MS)),
    orderBy: { expiresAt: 'desc' },
    skip: MAX_UNUSED_CLIENTS,
  });
  if (surplus) await prisma.oauthRecord.deleteMany({ where: clientsEndingBy(surplus.expiresAt) });
}
