import type { Config } from '../config.ts';
import { Sealer } from '../sealing.ts';
import { newSecret, Secrets } from '../secrets.ts';
import { SetupError } from '../setup-error.ts';
import type { Prisma } from './database.ts';

/** Stamps a new database, refuses one made in the other mode or under another secret, and answers its secrets. */
export async function openInstallation(
  prisma: Prisma,
  { sandbox, oldSecret }: Pick<Config, 'sandbox' | 'oldSecret'>,
  secret: string,
): Promise<Secrets> {
  if (oldSecret === secret)
    throw new SetupError('TILLGATE_OLD_SECRET is the same as TILLGATE_SECRET. Set TILLGATE_SECRET to a new one.');
  const sealer = new Sealer(secret, oldSecret);
  const sealedHashingKey = sealer.seal(newSecret('tgh'));
  await prisma.installation.createMany({ data: { id: 1, sandbox, sealedHashingKey }, skipDuplicates: true });
  const stamp = await prisma.installation.findFirstOrThrow();
  if (stamp.sandbox !== sandbox) {
    throw new SetupError(
      stamp.sandbox
        ? 'This database belongs to a sandbox. Set TILLGATE_SANDBOX=1, or use another database.'
        : 'This database is not a sandbox. Unset TILLGATE_SANDBOX, or use another database.',
    );
  }
  if (!sealer.sealLike(stamp.sealedHashingKey)) {
    throw new SetupError(
      'TILLGATE_SECRET is not the one that this database is sealed with. Set it to that one, or give that one as TILLGATE_OLD_SECRET to change it.',
    );
  }
  if (stamp.oldMark && stamp.oldMark !== sealer.oldMark) {
    throw new SetupError(
      'A rotation has not finished. Keep TILLGATE_SECRET and TILLGATE_OLD_SECRET as they were when it began, until the log says that it has.',
    );
  }
  return new Secrets(stamp.sealedHashingKey, secret, oldSecret);
}
