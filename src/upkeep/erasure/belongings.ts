import { removeTraveller } from '../../authority/directory-editing.ts';
import { BUDGET } from '../../core/needs.ts';
import type { Transaction } from '../../platform/database/database.ts';
import type { Platform } from '../../platform/platform.ts';
import { SEALED_LIKE } from '../../platform/sealing.ts';
import { emailPattern, withoutEmail } from './scrubbing.ts';
import { idsOf, type Subject } from './subject.ts';

/** A key's row stays, revoked, since its orders name it. */
async function dropIdentity({ secrets, clock }: Platform, tx: Transaction, { shopId, email, keyIds }: Subject) {
  for (const { id, sealedSettings, revokedAt } of await tx.key.findMany({ where: { id: { in: keyIds } } })) {
    const settings = JSON.parse(withoutEmail(JSON.stringify(secrets.unseal(sealedSettings)), email));
    const data = { sealedSettings: secrets.seal(settings), revokedAt: revokedAt ?? clock.now(), personId: null };
    await tx.key.update({ where: { id }, data });
  }
  await tx.oauthRecord.deleteMany({ where: { grantId: { in: keyIds } } });
  await tx.person.deleteMany({ where: { shopId, email } });
  await tx.signInCode.deleteMany({ where: { shopId, email } });
  await tx.paymentMethod.deleteMany({ where: { shopId, ownerEmail: email } });
  await tx.$executeRaw`UPDATE audit_entries SET subject_id = NULL WHERE shop_id = ${shopId} AND lower(subject_id) = ${email}
    AND route NOT LIKE '%/operators%'`;
}

/** The answers to requests about no session or order: refused creates, carts, vault tokens, the directory's entries. */
export async function dropLooseRows(
  { secrets }: Platform,
  tx: Transaction,
  { shopId, email, keyIds, sessions }: Subject,
) {
  const rows = await tx.$queryRaw<{ key: string; theirs: boolean; state: string; trace: string | null }[]>`
    SELECT * FROM (
      SELECT key, state, trace, actor = ANY (${keyIds}::text[])
        OR coalesce(trace, '') LIKE ANY (${idsOf(sessions).map((id) => `%${id}%`)}::text[]) AS theirs
      FROM journal WHERE shop_id = ${shopId} AND session_id IS NULL AND order_id IS NULL) loose
    WHERE theirs OR state LIKE ${`"${SEALED_LIKE}`} OR strpos(lower(concat(state, trace)), ${email}) > 0`;
  const gone = rows.filter(({ theirs, state, trace }) => {
    const answer = JSON.parse(state);
    const text = JSON.stringify(typeof answer === 'string' ? secrets.unseal(answer) : answer);
    return theirs || emailPattern(email).test(`${text} ${trace}`);
  });
  await tx.$executeRaw`DELETE FROM journal WHERE key = ANY (${gone.map(({ key }) => key)}::text[])`;
}

async function dropCarts(tx: Transaction, { shopId, email, holderIds }: Subject): Promise<void> {
  await tx.$executeRaw`
    DELETE FROM carts WHERE id IN (
      SELECT id FROM carts WHERE holder_id = ANY (${holderIds}::text[]) OR (strpos(lower(intent), ${`"${email}"`}) > 0
        AND holder_id IN (SELECT coalesce(person_id, id) FROM keys WHERE shop_id = ${shopId})))`;
}

/** What leads from a name to their sessions. The summaries are made again from what is left. */
async function dropIndexes(tx: Transaction, { sessions }: Subject): Promise<void> {
  await tx.$executeRaw`
    WITH theirs AS (SELECT unnest(${idsOf(sessions)}::text[]) AS id),
      journeys_gone AS (DELETE FROM journeys WHERE session_id IN (TABLE theirs)),
      tokens_gone AS (DELETE FROM vault_tokens WHERE session_id IN (TABLE theirs)),
      withdrawn AS (UPDATE approvals SET status = 'withdrawn' WHERE status = 'pending' AND session_id IN (TABLE theirs)),
      unfindable AS (UPDATE summaries SET terms = '{}' WHERE id IN (TABLE theirs))
    INSERT INTO stale_summaries (session_id) TABLE theirs`;
}

/** This locks the shop's row and its counters, which checkouts wait on, so it comes last. */
async function leaveDirectory(tx: Transaction, { shopId, email }: Subject): Promise<void> {
  if (await tx.traveller.count({ where: { shopId, email } })) await removeTraveller(tx, shopId, email);
  await tx.traveller.updateMany({ where: { shopId, managerEmail: email }, data: { managerEmail: null } });
  const budgets = `${BUDGET}${email}:`;
  await tx.$executeRaw`DELETE FROM counters WHERE shop_id = ${shopId} AND starts_with(id, ${budgets})`;
}

/** Deletes what has no use without the person. */
export async function dropBelongings(platform: Platform, tx: Transaction, subject: Subject): Promise<void> {
  await dropCarts(tx, subject);
  await dropIndexes(tx, subject);
  await dropIdentity(platform, tx, subject);
  await leaveDirectory(tx, subject);
}
