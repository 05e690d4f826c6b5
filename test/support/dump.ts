import { listTables } from '../../src/platform/database/tables.ts';

export const SEALED = /~[\w-]{8}~[\w-]+/g;

/** Every row of every table as text, by table. `query` answers a statement's rows. */
export async function dumpThrough(query) {
  const dump = {};
  for (const { name } of await listTables(query))
    dump[name] = (await query(`SELECT whole::text AS text FROM ${name} whole`)).map(({ text }) => text);
  return dump;
}

/** That of a server in this process. With `opened`, sealed values are replaced by what they hold. */
export async function dumpOf({ services: { prisma, secrets } }, { opened = false } = {}) {
  const open = (text) => text.replace(SEALED, (sealed) => open(JSON.stringify(secrets.unseal(sealed))));
  const dump = await dumpThrough((sql) => prisma.$queryRawUnsafe(sql));
  return opened ? Object.fromEntries(Object.entries(dump).map(([name, rows]) => [name, rows.map(open)])) : dump;
}

/** The tables that have a row which matches. */
export const tablesWith = (dump, pattern) =>
  Object.keys(dump).filter((name) => dump[name].some((row) => pattern.test(row)));
