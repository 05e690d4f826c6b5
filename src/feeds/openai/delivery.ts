import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { randomHex } from '../../platform/ids.ts';
import type { Targets } from '../../platform/targets.ts';
import type { SftpSettings } from '../../shops/feed-settings.ts';
import { DeliveryError, type Pass } from '../context.ts';
import type { SftpFolder } from './sftp.ts';
import { isShardOf } from './shard-names.ts';
import { Snapshot } from './snapshot.ts';

const UNFINISHED = /^\.(.+)\.[\da-f]{8}\.part$/;

/** Shards go through a local file, from which many parts can be in flight at once. */
async function uploadShards(pass: Pass, folder: SftpFolder, unfinished: (name: string) => string): Promise<void> {
  const { format } = pass.shop.feeds.openai;
  const snapshot = new Snapshot(pass);
  const scratch = await mkdtemp(join(tmpdir(), 'tillgate-feed-'));
  try {
    while (!snapshot.ended) {
      const name = snapshot.nextName(format);
      await writeFile(join(scratch, 'shard'), snapshot.nextShard(format));
      if (pass.report.items === 0) {
        throw new DeliveryError('No product is fit for the feed, so nothing was sent. Run: tillgate feed check');
      }
      await folder.upload(join(scratch, 'shard'), unfinished(name));
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** No shard takes its real name until all of them have arrived whole. */
export async function deliverSnapshot(pass: Pass, settings: SftpSettings, targets: Targets): Promise<void> {
  const { shop, report } = pass;
  const folder = new (await import('./sftp.ts')).SftpFolder(settings, pass.signal);
  const tag = randomHex().slice(0, 8);
  const unfinished = (name: string) => `.${name}.${tag}.part`;
  try {
    await folder.connect(targets);
    const before = await folder.names();
    for (const name of before) if (isShardOf(shop.id, UNFINISHED.exec(name)?.[1] ?? '')) await folder.remove(name);
    await uploadShards(pass, folder, unfinished);
    const names = report.shards.map(({ name }) => name);
    for (const name of names) await folder.replace(unfinished(name), name);
    // A shard from a larger catalogue, or in another format, would go on listing its old prices.
    for (const name of before) if (isShardOf(shop.id, name) && !names.includes(name)) await folder.remove(name);
    report.sent = report.items;
  } finally {
    folder.close();
  }
}
