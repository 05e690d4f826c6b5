import type pg from 'pg';
import type { Secrets } from '../src/platform/secrets.ts';
import { DAY_MS, HOUR_MS } from '../src/platform/time.ts';
import { LAGS_MS } from '../src/reports/catching-up.ts';
import { termsIn } from '../src/reports/terms.ts';

/** An id as `newId` would have made it at that time. */
const idAt = (prefix: string) => `'${prefix}_' || lpad(to_hex(ms), 12, '0') || left(md5('${prefix}' || n), 20)`;

/** One value in the JSON of a real session, replaced wherever it occurs. */
const swapped = (text: string, swaps: [from: string, to: string][]) =>
  swaps.reduce((sql, [from, to]) => `replace(${sql}, ${from}, ${to})`, text);

const SESSION = swapped('t.sale', [
  ['t.session_id', 's.session_id'],
  ['t.key_id', 's.key_id'],
  [`'"name":"Bench Buyer"'`, `'"name":"First' || n % 2000 || ' Last' || n % 30011 || '"'`],
  [`'"intent":{'`, `'"intent":{"buyer":{"email":"buyer' || n || '@mail' || n % 5 || '.example"},'`],
  ['t.created', `'"createdAtMs":' || ms`],
  ['t.updated', `'"updatedAtMs":' || ms`],
  ['t.expires', `'"expiresAtMs":' || ms + 900000`],
]);

const STATE = `CASE WHEN sold THEN replace(${SESSION}, t.id, order_id)
  ELSE ${swapped(SESSION, [
    [`'"status":"completed"'`, `'"status":"ready_for_payment"'`],
    [`',"orderId":"' || t.id || '"'`, `''`],
  ])} END`;

const HISTORY = `CASE WHEN n % 50 = 1 THEN '{"fulfillments":[],"disputes":[],"canceledAtMs":' || ms || ',"refunds":[{"id":"re_'
  || n || '","amountMinor":500,"status":"succeeded","shares":[],"source":"tillgate","atMs":' || ms || '}]}' END`;

const YEAR_MS = 364 * DAY_MS;

/** The newest sessions are left for the server to summarise. */
export const LEFT_TO_SERVER = 12_000;

const sources = (sessions: number) => `
  CREATE TEMP TABLE template AS SELECT *, sale::json->>'keyId' AS key_id, (sale::json->>'revision')::int AS last,
    substring(sale FROM '"createdAtMs":\\d+') AS created, substring(sale FROM '"updatedAtMs":\\d+') AS updated,
    substring(sale FROM '"expiresAtMs":\\d+') AS expires FROM orders LIMIT 1;
  CREATE TEMP TABLE seeds AS
    SELECT n, ms, to_timestamp(ms / 1000.0) AS at, n % 6 <> 0 AS sold, n <= ${sessions - LEFT_TO_SERVER} AS old,
      ${idAt('cs')} AS session_id, ${idAt('ord')} AS order_id,
      (SELECT array_agg(id ORDER BY id) FROM keys)[1 + (n % 7 = 0)::int + (n % 7007 = 0)::int] AS key_id
    FROM generate_series(1, ${sessions}) n, LATERAL (
      SELECT ${Date.now() - HOUR_MS} - (${sessions} - n) * ${Math.floor(YEAR_MS / sessions)}::bigint AS ms) moment;
  INSERT INTO journal (key, session_id, revision, shop_id, actor, operation, kind, state, created_at)
    SELECT md5(n::text), s.session_id, last, 'bench', s.key_id, 'create', 'session', ${STATE}, at
    FROM seeds s, template t WHERE NOT (old AND sold);
  INSERT INTO orders (id, shop_id, session_id, total_minor, currency, provider, payment_reference, sale, history, created_at)
    SELECT order_id, 'bench', s.session_id, total_minor, currency, provider, 'pi_' || n, ${STATE}, ${HISTORY}, at
    FROM seeds s, template t WHERE sold;
  INSERT INTO deliveries (id, shop_id, order_id, payload, status, tries, last_status, tried_at)
    SELECT ${idAt('evt')}, 'bench', order_id,
      json_build_object('atMs', ms, 'urlHash', 'gone', 'version', '2026-04-17', 'body', '{"type":"order_create"}'),
      CASE WHEN n % 10007 = 0 THEN 'failed' ELSE 'delivered' END, 1, 200, at
    FROM seeds WHERE sold AND at > now() - interval '30 days';
  INSERT INTO audit_entries (id, shop_id, actor, route, summary, subject_id, status, created_at)
    SELECT ${idAt('aud')}, 'bench', 'operator' || n % 20 || '@shop.example', 'POST', 'Fulfil', order_id, 201, at
    FROM seeds WHERE n % 6 = 1`;

/** As the server would have written them, but that the terms for an email and a payment are made up. */
const SUMMARIES = `
  INSERT INTO summaries (id, shop_id, key_id, revision, status, platform, stage, reason, terms, watched, created_at,
      order_status, ordered_at, takings)
    SELECT s.session_id, 'bench', s.key_id, last, CASE WHEN sold THEN 'completed' ELSE 'expired' END, s.key_id,
      CASE WHEN sold THEN 'ordered' ELSE 'ready' END, CASE WHEN sold THEN '' ELSE 'expired' END,
      ARRAY[left(md5('email' || n), 8), left(md5('payment' || n), 8), given.term, family.term, host.term], false, at,
      CASE WHEN n % 50 = 1 THEN 'canceled' WHEN sold THEN 'confirmed' END, CASE WHEN sold THEN at END,
      jsonb_build_array(jsonb_build_object('day', at::date, 'currency', currency, 'orders', 1, 'gross', total_minor))
    FROM template t, seeds s
      JOIN words given ON given.word = 'First' || n % 2000 JOIN words family ON family.word = 'Last' || n % 30011
      JOIN words host ON host.word = 'mail' || n % 5 || '.example'
    WHERE old ORDER BY n;
  INSERT INTO daily_sales SELECT 'bench', 'usd', at::date, count(*), sum(total_minor), 0
    FROM seeds, template WHERE old AND sold GROUP BY 3 ON CONFLICT DO NOTHING;
  INSERT INTO daily_sessions SELECT 'bench', at::date, 'Platform ' || n % 7, CASE WHEN sold THEN 'ordered' ELSE 'ready' END,
    CASE WHEN sold THEN '' ELSE 'reason ' || n % 11 END, count(*) FROM seeds WHERE old GROUP BY 2, 3, 4, 5;
  DELETE FROM summary_sweeps;
  INSERT INTO summary_sweeps SELECT unnest(ARRAY[${LAGS_MS}]), (SELECT max(session_id) FROM seeds WHERE old)`;

const numbered = (count: number, word: (n: number) => string) => Array.from({ length: count }, (_, n) => word(n));

/** Copies the shop's one real order over the past year, with one abandoned session for every five orders. */
export async function seed(db: pg.Client, secrets: Secrets, orders: number): Promise<void> {
  const words = [
    ...numbered(2000, (n) => `First${n}`),
    ...numbered(30_011, (n) => `Last${n}`),
    ...numbered(5, (n) => `mail${n}.example`),
  ];
  await db.query('CREATE TEMP TABLE words AS SELECT * FROM unnest($1::text[], $2::text[]) AS t (word, term)', [
    words,
    words.flatMap((word) => termsIn(secrets, 'bench', word)),
  ]);
  await db.query(`SET gin_pending_list_limit = '256MB'; SET work_mem = '256MB';
    ${sources(Math.round(orders * 1.2))}; ANALYZE words, seeds; ${SUMMARIES};
    SELECT gin_clean_pending_list('summaries_terms_idx')`);
}
