// The desk's lists and figures over very many cases, a tenth of them open, each with a run.
import { parseArgs } from 'node:util';
import pg from 'pg';
import { median } from './load.ts';
import { Servers } from './servers.ts';

const { values } = parseArgs({ options: { cases: { type: 'string', default: '1000000' } } });
const { DATABASE_URL } = process.env;
if (!DATABASE_URL) throw new Error('Set DATABASE_URL to a Postgres in which databases can be made.');

const ROUNDS = 9;
const QUERIES = [
  '',
  '?kind=tax_record',
  '?cursor=case_000000005000',
  '?status=closed',
  '?status=closed&kind=tax_record',
  '/figures',
];

const proposal = { action: { type: 'close' }, summary: 'Close it', costMinor: 0, currency: 'usd', costNote: 'Free' };
const PROPOSALS = JSON.stringify([1, 2, 3].map((rank) => ({ ...proposal, id: `prop_0_${rank}`, rank })));

const SEED = `
  WITH made AS (
    INSERT INTO cases (id, shop_id, kind, subject_id, summary, applied_rank, created_at, closed_at)
    SELECT 'case_' || lpad(n::text, 12, '0'), 'bench', CASE WHEN n % 9973 = 0 THEN 'tax_record' ELSE 'flight_disrupted' END,
      n, 'A flight has been canceled.', n % 3 + 1, at - interval '1 hour', CASE WHEN n % 10 > 0 THEN at END
    FROM generate_series(1, $1::int) n, LATERAL (SELECT now() - ($1::int - n) * interval '1 second' AS at) t
    RETURNING id, created_at)
  INSERT INTO advisor_runs (id, shop_id, case_id, round, proposals, record, created_at)
  SELECT id, 'bench', id, 1, $2, '{}', created_at FROM made`;

const servers = await Servers.on(DATABASE_URL);
try {
  const { url, adminKey, database } = await servers.tillgate(await servers.provider(), []);
  const client = new pg.Client(Object.assign(new URL(DATABASE_URL), { pathname: database }).href);
  await client.connect();
  await client.query(SEED, [values.cases, PROPOSALS]);
  await client.query('VACUUM ANALYZE cases, advisor_runs').finally(() => client.end());
  for (const query of QUERIES) {
    const timesMs: number[] = [];
    while (timesMs.length < ROUNDS) {
      const sentMs = performance.now();
      const response = await fetch(`${url}/admin/v1/shops/bench/cases${query}`, {
        headers: { authorization: `Bearer ${adminKey}` },
      });
      const text = await response.text();
      if (!response.ok) throw new Error(text);
      timesMs.push(performance.now() - sentMs);
    }
    console.log(`median ${median(timesMs).toFixed(0).padStart(4)} ms  /cases${query}`);
  }
} finally {
  await servers.stop();
}
