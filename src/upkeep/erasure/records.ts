import type { Transaction } from '../../platform/database/database.ts';
import { Prisma } from '../../platform/database/generated/client.ts';
import type { Secrets } from '../../platform/secrets.ts';
import { phrasePattern, scrub, withoutEmail } from './scrubbing.ts';
import { idsOf, isAddressedTo, type Subject } from './subject.ts';

const { sql, raw, join } = Prisma;

/** A table whose rows stay, without the person. */
interface Place {
  table: string;
  /** Those that hold JSON. */
  documents: string[];
  sentences?: string[];
  theirs: Prisma.Sql;
}

interface Row {
  /** Where it is, which holds while it is locked. */
  ctid: string;
  theirs: boolean;
  cells: Record<string, string | null>;
}

function placesOf({ sessions, orders, holderIds }: Subject): Place[] {
  const ofSession = sql`session_id = ANY (${idsOf(sessions)}::text[])`;
  const ofOrder = sql`order_id = ANY (${idsOf(orders)}::text[])`;
  const theirCase = sql`${ofSession} OR ${ofOrder} OR holder_id = ANY (${holderIds}::text[])`;
  const ofCase = sql`case_id IN (SELECT id FROM cases WHERE ${theirCase})`;
  const patterns = idsOf([...sessions, ...orders]).map((id) => `%${id}%`);
  return [
    { table: 'orders', documents: ['sale', 'history'], theirs: ofSession },
    { table: 'journal', documents: ['state', 'trace'], theirs: sql`${ofSession} OR ${ofOrder}` },
    { table: 'approvals', documents: ['content'], theirs: ofSession },
    { table: 'outbox', documents: ['payload'], theirs: sql`payload LIKE ANY (${patterns}::text[])` },
    { table: 'deliveries', documents: ['payload'], theirs: ofOrder },
    { table: 'cases', documents: ['matter'], sentences: ['summary', 'note'], theirs: theirCase },
    { table: 'advisor_runs', documents: ['proposals', 'record'], theirs: ofCase },
    { table: 'case_applications', documents: ['proposal', 'outcome'], sentences: ['note'], theirs: ofCase },
  ];
}

/** Their own rows, and any that name them, as an approver say. */
function lockRows(tx: Transaction, { shopId, email }: Subject, { table, documents, sentences = [], theirs }: Place) {
  const columns = [...documents, ...sentences];
  return tx.$queryRaw<Row[]>`
    SELECT ctid::text, coalesce(${theirs}, false) AS theirs,
      json_build_object(${raw(columns.map((column) => `'${column}', ${column}`).join())}) AS cells
    FROM ${raw(table)}
    WHERE shop_id = ${shopId} AND (${theirs} OR strpos(lower(concat(${raw(columns.join())})), ${email}) > 0) FOR UPDATE`;
}

/** A session that went on to be someone else's may have been theirs at some revision, or in a refused request. */
function wasTheirs(email: string, { cells: { state, trace } }: Row): boolean {
  const stored = JSON.parse(state ?? '{}') ?? {};
  // A revision that only mentions them, in a gift note say, is what its own buyer's order will be made from.
  if (stored.intent) return isAddressedTo(email, stored);
  const input = JSON.stringify(JSON.parse(trace ?? '{}').input ?? null);
  return withoutEmail(input, email) !== input;
}

function scrubDocument(secrets: Secrets, email: string, column: string, text: string, phrases?: RegExp): string {
  const stored = JSON.parse(text);
  const cleaned = (value: unknown) => withoutEmail(JSON.stringify(scrub(value, phrases)), email);
  // An admin call's answer, which may be the whole order.
  if (column === 'state' && typeof stored === 'string')
    return JSON.stringify(secrets.seal(JSON.parse(cleaned(secrets.unseal(stored)))));
  // A request may be in any door's words, so none of it is kept.
  return cleaned(column === 'trace' ? { ...stored, input: null } : stored);
}

/** Rewrites the records that outlast the person: orders, traces, events and cases. */
export async function scrubRecords(tx: Transaction, secrets: Secrets, subject: Subject): Promise<void> {
  const { email } = subject;
  const found: (Row & Pick<Place, 'table' | 'documents'>)[] = [];
  for (const place of placesOf(subject)) {
    for (const row of await lockRows(tx, subject, place))
      found.push({ ...place, ...row, theirs: row.theirs || wasTheirs(email, row) });
  }
  const phrases = phrasePattern(
    found.flatMap(({ theirs, documents, cells }) =>
      theirs ? documents.map((at) => JSON.parse(cells[at] ?? '{}')) : [],
    ),
  );
  for (const { table, documents, ctid, theirs, cells } of found) {
    const rewritten = (column: string, text: string): string => {
      if (theirs && documents.includes(column)) return scrubDocument(secrets, email, column, text, phrases);
      return withoutEmail(theirs ? String(scrub(text, phrases)) : text, email);
    };
    const sets = Object.entries(cells).map(
      ([column, text]) => sql`${raw(column)} = ${text && rewritten(column, text)}`,
    );
    // A writer that read the order before this would bring its travellers back.
    if (table === 'orders') sets.push(sql`revision = revision + 1`);
    await tx.$executeRaw`UPDATE ${raw(table)} SET ${join(sets)} WHERE ctid = ${ctid}::text::tid`;
  }
}
