// A Fastify app with Tillgate under /shop. docs/embedding.md says how to run it.
import Fastify from 'fastify';
import { type BookingOutcome, mountTillgate } from 'tillgate';
import { storeCredit } from './store-credit.js';
import { warehouse } from './warehouse.js';

const balances = new Map([['WELCOME', 5000]]);
const shipments = new Map<string, BookingOutcome>();
// Made once, since `adapters` is called whenever a shop is read.
const provider = storeCredit(balances);
const port = Number(process.env.PORT ?? 3000);

const app = Fastify({ logger: true });
app.get('/books', async () => ({ credit: [...balances.values()], shipments: [...shipments.values()] }));

await mountTillgate(app, {
  prefix: '/shop',
  env: { TILLGATE_PUBLIC_URL: `http://127.0.0.1:${port}/shop`, ...process.env },
  adapters: () => ({
    providers: [{ provider, live: false, account: 'credit' }],
    suppliers: { warehouse: { open: () => warehouse(shipments), live: false, account: 'warehouse' } },
  }),
});

process.once('SIGTERM', () => app.close());
await app.listen({ host: '127.0.0.1', port });
