import { unsealKey } from '../../authority/keys.ts';
import type { Context } from '../../checkout/context.ts';
import type { Order } from '../../core/order.ts';
import type { Session } from '../../core/session.ts';
import { readSources, type Source } from '../../reports/sources.ts';

/** One person, and what is theirs in one shop. */
export interface Subject {
  shopId: string;
  /** In lower case. */
  email: string;
  /** Their grants, and the keys that act for them. */
  keyIds: string[];
  /** Those keys, and their id as someone who signs in. */
  holderIds: string[];
  /** With the sessions that changed their orders. */
  sessions: Session[];
  orders: Order[];
}

export const idsOf = (records: readonly { id: string }[]): string[] => records.map(({ id }) => id);

export const isAddressedTo = (email: string, { intent }: Partial<Session>): boolean =>
  [intent?.buyer?.email, intent?.recipient?.email].some((given) => given?.trim().toLowerCase() === email);

async function credentialsOf(context: Context, shopId: string, email: string) {
  const { prisma } = context;
  const person = await prisma.person.findUnique({ where: { shopId_email: { shopId, email } } });
  const grants = person ? await prisma.key.findMany({ where: { personId: person.id } }) : [];
  const keys = await prisma.key.findMany({ where: { shopId, kind: 'key' } });
  const keyIds = idsOf([...grants, ...keys.filter((key) => unsealKey(context, key).settings.traveller === email)]);
  return { keyIds, holderIds: person ? [...keyIds, person.id] : keyIds };
}

async function sourcesOf({ prisma }: Context, found: Promise<{ id: string }[]>): Promise<Source[]> {
  return readSources(prisma, idsOf(await found));
}

/** It reads the shop's whole journal: an index by email would cost every checkout, and be one more copy to erase. */
export async function findSubject(context: Context, shopId: string, email: string): Promise<Subject> {
  const { prisma } = context;
  const { keyIds, holderIds } = await credentialsOf(context, shopId, email);
  const candidates = await sourcesOf(
    context,
    prisma.$queryRaw`
      SELECT session_id AS id FROM journal WHERE shop_id = ${shopId} AND revision IS NOT NULL
        AND (actor = ANY (${keyIds}::text[]) OR strpos(lower(state), ${email}) > 0)
      UNION SELECT session_id FROM orders WHERE shop_id = ${shopId} AND strpos(lower(sale), ${email}) > 0
      UNION SELECT id FROM summaries WHERE key_id = ANY (${keyIds}::text[])`,
  );
  const theirs = candidates.filter(({ session }) => isAddressedTo(email, session) || keyIds.includes(session.keyId));
  const orders = theirs.flatMap(({ order }) => order ?? []);
  const changes = await sourcesOf(
    context,
    prisma.$queryRaw`SELECT DISTINCT session_id AS id FROM journal
      WHERE order_id = ANY (${idsOf(orders)}::text[]) AND revision IS NOT NULL`,
  );
  const sessions = new Map([...theirs, ...changes].map(({ session }) => [session.id, session]));
  return { shopId, email, keyIds, holderIds, sessions: [...sessions.values()], orders };
}
