import pg from 'pg';

const { TEST_DATABASE_URL } = process.env;

export const getDatabaseUrl = (name) => Object.assign(new URL(TEST_DATABASE_URL), { pathname: name }).href;

export async function connectClient(connectionString) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  return client;
}

/** Runs one statement in the database that TEST_DATABASE_URL names, and returns its rows. */
export async function onCluster(sql) {
  const client = await connectClient(TEST_DATABASE_URL);
  return (await client.query(sql).finally(() => client.end())).rows;
}
