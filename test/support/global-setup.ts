import { randomBytes } from 'node:crypto';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startEmbedded } from '../../src/platform/database/embedded.ts';
import { migrate } from '../../src/platform/database/migrate.ts';
import { SPEC_DIR, specIsPresent } from './acp-spec.ts';
import { connectClient, getDatabaseUrl, onCluster } from './postgres.ts';

/** An embedded database takes seconds to create and milliseconds to copy. */
async function createEmbeddedTemplates(scratch) {
  await (await startEmbedded(join(scratch, 'empty'))).stop();
  await cp(join(scratch, 'empty'), join(scratch, 'migrated'), { recursive: true });
  const database = await startEmbedded(join(scratch, 'migrated'));
  const client = await database.pool.connect();
  await migrate(client).finally(() => client.release());
  await database.stop();
}

async function createPostgresTemplate(name) {
  await onCluster(`CREATE DATABASE ${name}`);
  const client = await connectClient(getDatabaseUrl(name));
  await migrate(client).finally(() => client.end());
}

/** Drops the template and its remaining copies, whose names start with the template's. */
async function dropDatabases(templateName) {
  const rows = await onCluster(`SELECT datname FROM pg_database WHERE starts_with(datname, '${templateName}')`);
  for (const { datname } of rows) await onCluster(`DROP DATABASE ${datname} WITH (FORCE)`);
}

export default async function setUpTemplates({ provide }) {
  if (!specIsPresent) {
    console.warn(
      `No ACP specification at ${SPEC_DIR}: the conformance checks are skipped. Set ACP_SPEC_DIR to run them.`,
    );
  }
  const scratch = await mkdtemp(join(tmpdir(), 'tillgate-test-'));
  const templateName = `tillgate_test_${randomBytes(4).toString('hex')}`;
  const onPostgres = Boolean(process.env.TEST_DATABASE_URL);
  await Promise.all([createEmbeddedTemplates(scratch), onPostgres && createPostgresTemplate(templateName)]);
  provide('scratch', scratch);
  provide('templateName', templateName);
  return () => Promise.all([rm(scratch, { recursive: true, force: true }), onPostgres && dropDatabases(templateName)]);
}
