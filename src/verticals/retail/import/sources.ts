import { notFound, Refusal } from '../../../core/refusal.ts';
import type { ImportSource } from '../../../platform/database/generated/client.ts';
import type { Platform } from '../../../platform/platform.ts';
import { faultInTarget } from '../../../platform/targets.ts';
import type { CountType } from '../stock.ts';
import type { Absence } from './apply.ts';
import type { Address } from './download.ts';
import type { ColumnMapping } from './read.ts';

export interface SourceSettings extends Address, Absence {
  everyMinutes: number;
  countType?: CountType;
  columns?: ColumnMapping;
}

export interface Source extends SourceSettings {
  dueAt: Date;
  running: boolean;
}

const toSource = ({ secrets }: Platform, { sealedSettings, dueAt, leasedUntil }: ImportSource): Source => ({
  ...secrets.unseal<SourceSettings>(sealedSettings),
  dueAt,
  running: leasedUntil !== null && leasedUntil > new Date(),
});

export async function getSource(platform: Platform, shopId: string): Promise<Source> {
  const row = await platform.prisma.importSource.findUnique({ where: { shopId } });
  if (!row) throw notFound('import source');
  return toSource(platform, row);
}

/** The first import under new settings is due at once. They are sealed, since a feed's URL is often its password. */
export async function saveSource(
  platform: Platform & { sandbox: boolean },
  shopId: string,
  settings: SourceSettings,
): Promise<Source> {
  const { prisma, secrets, clock, sandbox } = platform;
  const fault = faultInTarget(settings.url, sandbox);
  if (fault) throw new Refusal('invalid', 'invalid', `url ${fault}.`, '$.url');
  const update = { sealedSettings: secrets.seal(settings), dueAt: clock.now(), fileHash: null };
  return toSource(
    platform,
    await prisma.importSource.upsert({ where: { shopId }, create: { shopId, ...update }, update }),
  );
}

/** Brings the next import forward to now. */
export async function hastenSource(platform: Platform, shopId: string): Promise<Source> {
  await platform.prisma.importSource.updateMany({ where: { shopId }, data: { dueAt: platform.clock.now() } });
  return getSource(platform, shopId);
}

export async function removeSource(platform: Platform, shopId: string): Promise<Source> {
  const source = await getSource(platform, shopId);
  await platform.prisma.importSource.deleteMany({ where: { shopId } });
  return source;
}
