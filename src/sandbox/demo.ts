import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import type { Caller } from '../authority/callers.ts';
import { putTravellers } from '../authority/directory-editing.ts';
import { keptKey, keySettings } from '../authority/keys.ts';
import type { Context } from '../checkout/context.ts';
import { perform } from '../checkout/perform.ts';
import { newMethod, storeMethod } from '../checkout/policy/storing.ts';
import { openSession } from '../checkout/sessions.ts';
import { Refusal } from '../core/refusal.ts';
import type { Item, Session } from '../core/session.ts';
import { readTravellers } from '../doors/admin/traveller-file.ts';
import { readNote, writeNote } from '../platform/data-dir.ts';
import { shipped } from '../platform/shipped.ts';
import { shopDocument } from '../shops/document.ts';
import { namedPolicy, promote, saveVersion } from '../shops/policy-releases.ts';
import type { Shop } from '../shops/shop.ts';
import { parseShopFile } from '../shops/shop-file.ts';
import { airlineDocument } from '../verticals/flights/catalogue/document.ts';
import { importSchedule, saveAirline } from '../verticals/flights/catalogue/loading.ts';
import { FLIGHTS, SCHEDULE } from '../verticals/flights/catalogue/shelves.ts';
import type { FlightQuery } from '../verticals/flights/search/query.ts';
import { findFlights } from '../verticals/flights/search/searching.ts';
import { addDays, localDay } from '../verticals/places/local-time.ts';
import { importProducts } from '../verticals/retail/import/importing.ts';
import { staysDocument } from '../verticals/stays/document.ts';
import { saveStays } from '../verticals/stays/editing.ts';
import { STAYS } from '../verticals/stays/inventory.ts';

/** Each demo shop, and what its sample checkout holds. One without products holds a flight. */
const DEMO_SHOPS: Record<string, Item[]> = {
  acme: [
    { id: 'daypack', quantity: 1 },
    { id: 'mug', quantity: 2 },
  ],
  skyway: [
    { id: 'model-plane', quantity: 1 },
    { id: 'luggage-tag', quantity: 2 },
  ],
  corp: [],
};

const ACTS_FOR: Record<string, string> = { corp: 'traveller@corp.example' };

const asset = (shopId: string, name: string) => shipped(`assets/demo/${shopId}/${name}`);

const yamlAt = async (file: URL): Promise<unknown> => parse(await readFile(file, 'utf8'));

const asDemo = (operation: string) => ({ actor: 'demo', operation });

/** Each part is loaded as a merchant would load it, and only once, so that what was changed or sold stays so. */
async function stock(context: Context, shopId: string): Promise<void> {
  const { prisma, shops } = context;
  if (!(await prisma.shop.findUnique({ where: { id: shopId }, select: { id: true } }))) {
    await shops.save(shopId, shopDocument.parse(parseShopFile(await readFile(asset(shopId, 'shop.yaml'), 'utf8'), {})));
  }
  const { shelves } = await shops.read(shopId);
  const load = async (name: string, loaded: unknown, how: (file: URL, shop: Shop) => Promise<unknown>) => {
    if (!loaded && existsSync(asset(shopId, name))) await how(asset(shopId, name), await shops.read(shopId));
  };
  await load('stays.yaml', shelves.has(STAYS), async (file) =>
    saveStays(context, shopId, staysDocument.parse(await yamlAt(file))),
  );
  await load('airline.yaml', shelves.has(FLIGHTS), async (file) =>
    saveAirline(context, shopId, asDemo('save_airline'), airlineDocument.parse(await yamlAt(file))),
  );
  await load('schedule.csv', shelves.has(SCHEDULE), (file, shop) =>
    importSchedule(context, shop, readFileSync(file), () => asDemo('import_schedule')),
  );
  await load(
    'products.csv',
    await prisma.product.findFirst({ where: { shopId }, select: { id: true } }),
    (file, shop) => importProducts(context, shop, createReadStream(file), () => asDemo('import_products')),
  );
  await load('travellers.csv', await prisma.traveller.findFirst({ where: { shopId } }), async (file) => {
    const { travellers } = await readTravellers(await readFile(file), context.clock.nowMs());
    await prisma.$transaction((tx) => putTravellers(tx, shopId, travellers));
  });
  await load('policy.yaml', await prisma.policy.findFirst({ where: { shopId } }), async (file) => {
    const [named, document] = [{ shopId, id: 'travel' }, namedPolicy.parse(await yamlAt(file))];
    await prisma.$transaction(async (tx) => promote(tx, named, await saveVersion(context, tx, named, document)));
  });
  await load('card.yaml', await prisma.paymentMethod.findFirst({ where: { shopId } }), async (file) =>
    storeMethod(context, shopId, asDemo('store_payment_method'), newMethod.parse(await yamlAt(file))),
  );
}

/** Makes the demo shops, and answers a key for each. The keys stay the same from one start to the next. */
export async function openDemoShops(context: Context, dataDir: string): Promise<Record<string, string>> {
  const keys: Record<string, string> = JSON.parse(readNote(dataDir, 'demo-keys') ?? '{}');
  for (const shopId of Object.keys(DEMO_SHOPS)) {
    await stock(context, shopId);
    const settings = keySettings.parse({ name: 'Demo agent', traveller: ACTS_FOR[shopId] });
    keys[shopId] = await keptKey(context, shopId, settings, keys[shopId]);
  }
  writeNote(dataDir, 'demo-keys', JSON.stringify(keys));
  return keys;
}

async function sampleFlight(context: Context, caller: Caller): Promise<Item[]> {
  const day = addDays(localDay('UTC', context.clock.nowMs()), 21);
  const query: FlightQuery = {
    legs: [{ origin: 'SFO', destination: 'SEA', day, fields: { origin: '', destination: '', day: '' } }],
    party: { adults: 1, childAges: [], infants: 0 },
    cabin: 'economy',
    filters: {},
    sort: 'best',
  };
  const { value } = await perform(context, { caller, operation: 'search_flights', readOnly: true }, (turn) =>
    findFlights(context, turn, query, { skip: 0, limit: 1 }),
  );
  return value.offers.map(({ id }) => ({ id, quantity: 1 }));
}

/** A session as an agent might leave it for the buyer to finish. Undefined if the shop no longer sells its items. */
export async function openSampleSession(context: Context, key: string): Promise<Session | undefined> {
  const caller = await context.callers.identify(key);
  const products = DEMO_SHOPS[caller.shop.id] ?? [];
  try {
    const items = products.length > 0 ? products : await sampleFlight(context, caller);
    const opening = { items, agent: { interventions: [] } };
    return (await openSession(context, { caller, operation: 'create' }, opening)).value;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
