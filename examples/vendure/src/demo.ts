// A small Vendure shop with the connector, for trying it out. It fills an empty database with three products.
import { join } from 'node:path';
import type { INestApplication } from '@nestjs/common';
import {
  bootstrap,
  DefaultLogger,
  LanguageCode,
  LogLevel,
  Populator,
  ProductService,
  RequestContextService,
} from '@vendure/core';
import { importProductsFromCsv } from '@vendure/core/cli';
import { tillgatePlugin } from './plugin';

process.env.VENDURE_DISABLE_TELEMETRY ??= 'true';

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}.`);
  return value;
}

async function fill(app: INestApplication): Promise<void> {
  const ctx = await app.get(RequestContextService).create({ apiType: 'admin' });
  if ((await app.get(ProductService).findAll(ctx, { take: 1 })).totalItems > 0) return;
  await app.get(Populator).populateInitialData({
    defaultLanguage: LanguageCode.en,
    defaultZone: 'Americas',
    countries: [{ code: 'US', name: 'United States', zone: 'Americas' }],
    taxRates: [{ name: 'Standard Tax', percentage: 8.25 }],
    shippingMethods: [
      { name: 'Standard', price: 500 },
      { name: 'Express', price: 1500, taxRate: 8.25 },
    ],
    paymentMethods: [],
    collections: [],
  });
  await importProductsFromCsv(app, join(__dirname, '../products.csv'), LanguageCode.en);
}

async function main(): Promise<void> {
  const app = await bootstrap({
    apiOptions: { hostname: '127.0.0.1', port: Number(process.env.PORT ?? 3000) },
    authOptions: {
      tokenMethod: 'bearer',
      superadminCredentials: { identifier: 'superadmin', password: setting('SUPERADMIN_PASSWORD') },
    },
    // A real shop generates a migration for the connector's one table.
    dbConnectionOptions: { type: 'postgres', url: setting('VENDURE_DATABASE_URL'), synchronize: true },
    paymentOptions: { paymentMethodHandlers: [] },
    logger: new DefaultLogger({ level: LogLevel.Warn }),
    plugins: [tillgatePlugin({ secret: setting('BACKEND_SECRET') })],
  });
  await fill(app);
  console.log(`Ready at ${await app.getUrl()}`);
}

void main();
