import pg from 'pg';
import { measure } from '../load.ts';
import { residentMegabytes } from '../processes.ts';
import { newKey } from '../shop.ts';
import { type Rig, warmTillgate } from './rig.ts';

/** Flat out, with an order event for every sale. One row for each minute. */
export async function soak(rig: Rig) {
  const tillgate = await warmTillgate(rig);
  const key = await newKey(tillgate, 'bench', { webhook: { url: `${tillgate.providerUrl}/events`, secret: 'bench' } });
  const client = new pg.Client(tillgate.databaseUrl);
  await client.connect();
  const rows = [];
  for (let minute = 1; minute <= rig.soakMinutes; minute++) {
    const rate = await measure({ ...tillgate, key }, { ...rig.load, seconds: 60 });
    const outbox = await client.query('SELECT count(*)::int AS "events waiting" FROM outbox WHERE lane IS NOT NULL');
    rows.push({
      minute,
      'a second': Math.round(rate),
      MB: Math.round(residentMegabytes(tillgate.pid)),
      ...outbox.rows[0],
    });
  }
  await client.end();
  return rows;
}
