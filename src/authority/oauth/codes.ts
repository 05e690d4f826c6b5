import { randomInt } from 'node:crypto';
import type { Transaction } from '../../platform/database/database.ts';
import { lockName } from '../../platform/database/locking.ts';
import { newId } from '../../platform/ids.ts';
import { job, type Topic } from '../../platform/outbox.ts';
import type { Platform } from '../../platform/platform.ts';
import { sameSecret, sha256 } from '../../platform/secrets.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../platform/time.ts';
import type { Shop } from '../../shops/shop.ts';
import { admissible, type Person, personWith, SignInFailure } from './people.ts';

export const CODE_DIGITS = 6;
export const CODE_MINUTES = 10;
const MAX_TRIES = 5;
/** These spare the mailbox, and leave a guesser 75 tries a day at a million codes. */
const SEND_LIMITS = [
  { withinMs: DAY_MS, codes: 15, wait: 'tomorrow' },
  { withinMs: HOUR_MS, codes: 5, wait: 'in an hour' },
];

export const SEND_CODE: Topic<{ id: string; sealed: string }> = 'sign_in.send_code';

export interface CodeMail {
  email: string;
  code: string;
}

async function checkSends(tx: Transaction, shopId: string, email: string, nowMs: number): Promise<void> {
  // Requests for one address take turns, or a burst of them would all count none.
  await lockName(tx, `sign-in ${shopId} ${email}`);
  const sent = await tx.signInCode.findMany({ where: { shopId, email }, select: { createdAt: true } });
  for (const { withinMs, codes, wait } of SEND_LIMITS) {
    if (sent.filter(({ createdAt }) => nowMs - createdAt.getTime() < withinMs).length >= codes) {
      throw new SignInFailure(`Too many codes have been sent to this address. Try again ${wait}.`);
    }
  }
}

/** Mails a code that only this sign-in can use, in place of any that it asked for before. */
export async function sendCode(platform: Platform, shop: Shop, signInId: string, typedEmail: string): Promise<void> {
  const { prisma, secrets, clock, outbox } = platform;
  const email = admissible(shop, typedEmail);
  const id = newId('code');
  const code = String(randomInt(10 ** CODE_DIGITS)).padStart(CODE_DIGITS, '0');
  const row = { id, shopId: shop.id, signIn: sha256(signInId), email, codeHash: secrets.keyedHash(`${id} ${code}`) };
  const sealed = secrets.seal({ email, code } satisfies CodeMail);
  await prisma.$transaction(async (tx) => {
    await checkSends(tx, shop.id, email, clock.nowMs());
    await tx.signInCode.create({ data: { ...row, createdAt: clock.now() } });
    await outbox.stageIn(tx, shop.id, [job(SEND_CODE, { id, sealed }, { party: 'sign-in mail' })]);
  });
  void outbox.sweep();
}

export const latestCode = ({ prisma }: Platform, signInId: string) =>
  prisma.signInCode.findFirst({ where: { signIn: sha256(signInId) }, orderBy: { id: 'desc' } });

export async function personWithCode(platform: Platform, shop: Shop, signInId: string, code: string): Promise<Person> {
  const { prisma, secrets, clock } = platform;
  const spent = () => new SignInFailure('This code no longer works. Ask for a new one.');
  const sent = await latestCode(platform, signInId);
  if (!sent || clock.nowMs() - sent.createdAt.getTime() >= CODE_MINUTES * MINUTE_MS) throw spent();

  const right = sameSecret(secrets.keyedHash(`${sent.id} ${code}`), sent.codeHash);
  // One statement counts the try and uses the code up, so that tries sent at once get no more than their share.
  const { count } = await prisma.signInCode.updateMany({
    where: { id: sent.id, usedAt: null, tries: { lt: MAX_TRIES } },
    data: { tries: { increment: 1 }, usedAt: right ? clock.now() : null },
  });
  if (count === 0) throw spent();
  if (!right) throw new SignInFailure('That is not the code in our latest mail. Check it and try again.');
  return personWith(platform, shop, sent.email);
}

export async function deleteOldCodes({ prisma, clock }: Platform): Promise<void> {
  await prisma.signInCode.deleteMany({ where: { createdAt: { lt: new Date(clock.nowMs() - DAY_MS) } } });
}
