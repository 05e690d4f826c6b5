import { execFile } from 'node:child_process';
import { ADMIN_KEY } from '../../../support/installation.ts';
import { admin } from '../../../support/shop.ts';
import { acknowledged, authority, quoted } from './clients.ts';
import { money } from './money.ts';
import { once } from './once.ts';
import { scarcity } from './scarcity.ts';

/** In the order of docs/architecture.md. */
const PROMISES = [once, money, scarcity, quoted, authority, acknowledged];

/** Each as `[promise, what]`. */
export const breachesIn = (books, stage) =>
  PROMISES.flatMap((check, index) => Array.from(check(books, stage), (what) => [index + 1, what]));

/** The merchant's own check must agree: by the command for the last market's goods, and by its route for every shop. */
export async function disagreements(world) {
  const server = world.liveServer();
  const found = [];
  for (const { id } of world.shops) {
    const { body, text } = await admin(server, 'GET', `/shops/${id}/reconciliation?exclusive=true`);
    if (body.finding_count !== 0) found.push(`${id}: ${body.findings ? JSON.stringify(body.findings) : text}`);
  }
  const env = { TILLGATE_URL: server.url, TILLGATE_ADMIN_KEY: ADMIN_KEY };
  await new Promise((resolve) =>
    execFile(process.execPath, [world.cli, 'reconcile', '--shop', world.market.goods.id], { env }, (error, out) =>
      resolve(error && found.push(`${error.message} ${out}`)),
    ),
  );
  return found.map((what) => ['reconcile', what]);
}
