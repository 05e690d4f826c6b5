import { Refusal } from '../core/refusal.ts';
import type { Platform } from '../platform/platform.ts';
import type { Caller, Callers } from './callers.ts';
import { inPlaceOfSecret, keySettings } from './keys.ts';

/** Anyone at all, at a shop that lets them read. They share one row of `keys`, so every commit's guard works as ever. */
export async function anonymousCaller(
  { prisma, secrets, clock, callers }: Platform & { callers: Callers },
  shopId: string,
): Promise<Caller> {
  const id = `anonymous_${shopId}`;
  const secretHash = inPlaceOfSecret(id);
  return callers.read(secretHash).catch(async (error) => {
    if (!(error instanceof Refusal)) throw error;
    const sealedSettings = secrets.seal(keySettings.parse({ name: 'Anonymous' }));
    const data = { id, shopId, kind: 'anonymous', secretHash, sealedSettings, createdAt: clock.now() };
    await prisma.key.createMany({ data, skipDuplicates: true });
    return callers.read(secretHash);
  });
}
