import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { unreachable } from '../platform/database/database.ts';
import { startEmbedded } from '../platform/database/embedded.ts';
import { migrate } from '../platform/database/migrate.ts';
import { listTables } from '../platform/database/tables.ts';
import { SetupError } from '../platform/setup-error.ts';

const ROWS_PER_BATCH = 1000;

/** Rows travel and are compared as text, so both sides must write it alike. */
const SAME_SPELLING = `SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'; SET client_encoding = 'UTF8'`;

interface Moved {
  tables: number;
  rows: number;
  sandbox: boolean;
}

const tablesOf = (db: pg.ClientBase) => listTables(async (sql) => (await db.query(sql)).rows);

/** Empty tables are let be, since that is what a move that was interrupted leaves. */
async function requireEmpty(target: pg.ClientBase): Promise<void> {
  for (const { name } of await tablesOf(target)) {
    if (!(await target.query(`SELECT FROM ${name} LIMIT 1`)).rowCount) continue;
    throw new SetupError(`The database at DATABASE_URL is not empty: its table ${name} has rows. Use a new database.`);
  }
}

async function copyTable(source: pg.ClientBase, target: pg.ClientBase, name: string): Promise<void> {
  await source.query(`DECLARE moving CURSOR FOR SELECT whole::text AS text FROM ${name} whole`);
  for (;;) {
    const { rows } = await source.query<{ text: string }>(`FETCH ${ROWS_PER_BATCH} FROM moving`);
    if (rows.length === 0) break;
    const texts = rows.map(({ text }) => text);
    await target.query(`INSERT INTO ${name} SELECT * FROM unnest($1::text[]::${name}[])`, [texts]);
  }
  await source.query('CLOSE moving');
}

/** A sum of the rows' hashes does not depend on their order. */
async function digestOf(db: pg.ClientBase, name: string): Promise<{ count: string; sum: string | null }> {
  const hash = `('x' || left(encode(sha256(convert_to(whole::text, 'UTF8')), 'hex'), 16))::bit(64)::bigint`;
  return (await db.query(`SELECT count(*)::text, sum(${hash})::text FROM ${name} whole`)).rows[0];
}

async function copySequences(source: pg.ClientBase, target: pg.ClientBase): Promise<void> {
  const { rows } = await source.query(
    'SELECT quote_ident(sequencename) AS name, last_value AS last FROM pg_sequences WHERE last_value IS NOT NULL',
  );
  for (const { name, last } of rows) await target.query('SELECT setval($1, $2)', [name, last]);
}

/** One transaction on the target, which commits only once every table matches its source. */
async function copy(source: pg.ClientBase, target: pg.ClientBase): Promise<Moved> {
  for (const db of [source, target]) {
    await migrate(db);
    await db.query(`${SAME_SPELLING}; BEGIN`);
  }
  const tables = await tablesOf(source);
  let rows = 0;
  for (const { name } of tables) {
    await copyTable(source, target, name);
    const [sent, arrived] = [await digestOf(source, name), await digestOf(target, name)];
    if (sent.count !== arrived.count || sent.sum !== arrived.sum)
      throw new SetupError(`The table ${name} did not arrive as it was, so nothing was moved.`);
    rows += Number(sent.count);
  }
  await copySequences(source, target);
  const sandbox = Boolean((await source.query('SELECT FROM installation WHERE sandbox')).rowCount);
  for (const db of [source, target]) await db.query('COMMIT');
  return { tables: tables.length, rows, sandbox };
}

/** Copies the embedded database to a Postgres server. The folder's lock keeps any server off it meanwhile. */
export async function moveDatabase(dataDir: string, databaseUrl: string): Promise<Moved> {
  if (!existsSync(join(dataDir, 'postgres')))
    throw new SetupError(`There is no embedded database in ${dataDir}. Set TILLGATE_DATA_DIR to its folder.`);
  const target = new pg.Client({ connectionString: databaseUrl, connectionTimeoutMillis: 5000 });
  // The query under way fails too, and that is what is reported.
  target.on('error', () => {});
  await target.connect().catch(unreachable);
  try {
    await requireEmpty(target);
    const embedded = await startEmbedded(dataDir);
    const source = await embedded.pool.connect();
    return await copy(source, target).finally(() => {
      source.release();
      return embedded.stop();
    });
  } catch (error) {
    throw error instanceof pg.DatabaseError ? new SetupError(`Nothing was moved: ${error.message}.`) : error;
  } finally {
    await target.end();
  }
}
