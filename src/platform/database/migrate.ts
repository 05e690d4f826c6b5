import { hash, randomUUID } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import type pg from 'pg';
import { SetupError } from '../setup-error.ts';
import { shipped } from '../shipped.ts';

const MIGRATIONS = shipped('prisma/migrations/');
const LOCK_ID = 0x74_69_6c_6c;

// Prisma's own ledger, so that `prisma migrate status` agrees with us.
const LEDGER = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz,
  migration_name varchar(255) NOT NULL, logs text, rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`;

async function readMigrations(): Promise<{ name: string; sql: string; checksum: string }[]> {
  const folders = (await readdir(MIGRATIONS, { withFileTypes: true })).filter((entry) => entry.isDirectory());
  const names = folders.map(({ name }) => name).sort();
  return Promise.all(
    names.map(async (name) => {
      const sql = await readFile(new URL(`${name}/migration.sql`, MIGRATIONS), 'utf8');
      return { name, sql, checksum: hash('sha256', sql) };
    }),
  );
}

/** Applies what is missing, all or nothing. Processes that start together take turns. */
export async function migrate(client: pg.ClientBase): Promise<void> {
  const migrations = await readMigrations();
  await client.query('BEGIN');
  await client.query('SELECT pg_advisory_xact_lock($1)', [LOCK_ID]);
  await client.query(LEDGER);
  const { rows: applied } = await client.query<{ name: string; checksum: string }>(
    'SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL',
  );
  const stranger = applied.find((row) => !migrations.some(({ checksum }) => checksum === row.checksum));
  if (stranger) {
    throw new SetupError(
      `The database has a migration that this version lacks (${stranger.name}). Run the version that made it, or a later one.`,
    );
  }
  for (const { name, sql, checksum } of migrations) {
    if (applied.some((row) => row.name === name)) continue;
    await client.query(sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), checksum, name],
    );
  }
  await client.query('COMMIT');
}
