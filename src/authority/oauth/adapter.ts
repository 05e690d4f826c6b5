import { type Adapter, errors, Provider } from 'oidc-provider';
import type { Platform } from '../../platform/platform.ts';
import { SECOND_MS } from '../../platform/time.ts';
import { disconnectGrant, isInForce, revokeGrant } from './grants.ts';
import { findRecord, recordKey, saveRecord, UNUSED_CLIENT_MS } from './records.ts';

/** Clients send one refresh twice, on two connections, or again after a lost reply. Neither is a theft. */
const REFRESH_GRACE_MS = 30 * SECOND_MS;

const nothing = async () => undefined;

/** The library checks for reuse before it consumes, so two requests at once would both pass. Only one gets past this. */
async function consume(platform: Platform, model: string, id: string): Promise<void> {
  const { count } = await platform.prisma.oauthRecord.updateMany({
    where: { ...recordKey(model, id), consumedAt: null },
    data: { consumedAt: platform.clock.now() },
  });
  if (count === 1) return;
  const grantId = (await findRecord(platform, model, id))?.grantId;
  if (grantId) await revokeGrant(platform, grantId);
  throw new errors.InvalidGrant(`${model} already used`);
}

async function findRefreshToken(platform: Platform, id: string) {
  const token = await findRecord(platform, 'RefreshToken', id);
  const inGrace = token?.consumed && platform.clock.nowMs() - token.consumed.getTime() < REFRESH_GRACE_MS;
  return inGrace ? { ...token, consumed: undefined } : token;
}

/** A repeat leaves a grant two tokens. Using either uses up both, so a thief cannot keep a line of their own. */
async function consumeRefreshToken(platform: Platform, id: string): Promise<void> {
  const { model, idHash } = recordKey('RefreshToken', id);
  const grantId = (await findRecord(platform, model, id))?.grantId;
  if (!grantId) throw new errors.InvalidGrant('refresh token not found');
  const { oauthRecord } = platform.prisma;
  const where = { model, grantId, consumedAt: null };
  // Named one by one, so that the token which a twin is being given at this moment is not among them.
  const unused = (await oauthRecord.findMany({ where, select: { idHash: true } })).map((row) => row.idHash);
  if (!unused.includes(idHash)) return;
  await oauthRecord.updateMany({
    where: { ...where, idHash: { in: unused } },
    data: { consumedAt: platform.clock.now() },
  });
}

/** The library's storage, in Postgres, so that any process can answer any step. */
export function adapterFor(platform: Platform, model: string): Adapter {
  const { oauthRecord } = platform.prisma;
  const records: Adapter = {
    upsert: (id, payload, seconds) =>
      saveRecord(platform, model, id, payload, seconds === undefined ? UNUSED_CLIENT_MS : seconds * SECOND_MS),
    find: (id) => findRecord(platform, model, id),
    consume: (id) => consume(platform, model, id),
    destroy: async (id) => void (await oauthRecord.deleteMany({ where: recordKey(model, id) })),
    revokeByGrantId: async (grantId) => void (await oauthRecord.deleteMany({ where: { model, grantId } })),
    findByUid: nothing,
    findByUserCode: nothing,
  };
  // Shops share the issuer and its cookies, but not their people. So no browser stays signed in.
  if (model === 'Session') return { ...records, upsert: nothing, find: nothing, destroy: nothing };
  if (model === 'RefreshToken') {
    return {
      ...records,
      find: (id) => findRefreshToken(platform, id),
      consume: (id) => consumeRefreshToken(platform, id),
    };
  }
  if (model !== 'Grant') return records;
  // The grant's row of `keys` decides, whether an operator revokes it or the library does.
  return {
    ...records,
    find: async (id) => ((await isInForce(platform, id)) ? records.find(id) : undefined),
    destroy: (id) => (Provider.ctx?.oidc.route === 'revocation' ? disconnectGrant : revokeGrant)(platform, id),
  };
}
