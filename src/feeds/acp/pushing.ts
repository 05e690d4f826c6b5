import { sum } from '../../core/money.ts';
import { shortHash } from '../../platform/secrets.ts';
import type { Targets } from '../../platform/targets.ts';
import type { AcpReceiverSettings } from '../../shops/feed-settings.ts';
import { DeliveryError, type Pass } from '../context.ts';
import { entriesAfter } from '../entries.ts';
import type { Entry } from '../entry.ts';
import { leaveOut, note } from '../report.ts';
import { productIdOf, productWriter } from './product.ts';
import { IN_DOUBT, Published } from './published.ts';
import { Receiver } from './receiver.ts';

const MAX_VARIANTS = 2048;
const BATCH_PRODUCTS = 500;
const BATCH_CHARS = 500_000;
/** A receiver that refuses this many products and takes none is refusing something else. */
const MAX_REFUSED_IN_A_ROW = 100;

type Family = [Entry, ...Entry[]];

interface Upsert {
  id: string;
  json: string;
  variants: number;
}

const fingerprintOf = ({ json }: Upsert): string => shortHash(json);

/** Whole products, since an upsert replaces all of a product's variants. */
async function* families(pass: Pass): AsyncGenerator<Family[]> {
  const { report } = pass;
  let open: Family | undefined;
  for await (const entries of entriesAfter(pass)) {
    const closed: Family[] = [];
    for (const entry of entries) {
      if (!open || productIdOf(open[0]) !== productIdOf(entry)) {
        if (open) closed.push(open);
        open = [entry];
      } else if (open.length < MAX_VARIANTS) open.push(entry);
      else {
        leaveOut(report, 'too_many_variants', entry.id);
        continue;
      }
      report.read++;
      report.items++;
      if (entry.availability === 'withdrawn') report.withdrawn++;
    }
    yield closed;
  }
  if (open) yield [open];
}

/** Brings one feed at a receiver up to date. What has been taken is recorded as it goes, so a retry resumes. */
class Push {
  #batch: Upsert[] = [];
  #batchChars = 0;
  #refusedInARow = 0;
  readonly #pass: Pass;
  readonly #published: Published;
  readonly #upsert: (products: string[]) => Promise<string | undefined>;

  constructor(pass: Pass, published: Published, upsert: (products: string[]) => Promise<string | undefined>) {
    this.#pass = pass;
    this.#published = published;
    this.#upsert = upsert;
  }

  async run(): Promise<void> {
    const write = productWriter(this.#pass.shop);
    const showpieces = new Set<string>();
    for await (const page of families(this.#pass)) {
      for (const [first] of page) if (first.kind === 'showpiece') showpieces.add(productIdOf(first));
      const upserts = page.map((family) => ({
        id: productIdOf(family[0]),
        json: write(family),
        variants: family.length,
      }));
      const held = await this.#published.fingerprintsOf(upserts.map(({ id }) => id));
      for (const upsert of upserts) if (held.get(upsert.id) !== fingerprintOf(upsert)) await this.#add(upsert);
    }
    await this.#flush();
    await this.#emptyOrphans(showpieces);
  }

  /** ACP cannot delete a product, so one that has gone is sent with no variants. */
  async #emptyOrphans(showpieces: Set<string>): Promise<void> {
    for (let after: string | undefined = ''; after !== undefined;) {
      const ids = await this.#published.orphansAfter(after, BATCH_PRODUCTS);
      for (const id of ids) {
        if (!showpieces.has(id)) await this.#add({ id, json: JSON.stringify({ id, variants: [] }), variants: 0 });
      }
      await this.#flush();
      after = ids[BATCH_PRODUCTS - 1];
    }
  }

  async #add(upsert: Upsert): Promise<void> {
    if (this.#batch.length === BATCH_PRODUCTS || this.#batchChars + upsert.json.length > BATCH_CHARS)
      await this.#flush();
    this.#batch.push(upsert);
    this.#batchChars += upsert.json.length;
  }

  async #flush(): Promise<void> {
    const batch = this.#batch.splice(0);
    this.#batchChars = 0;
    if (batch.length === 0) return;
    await this.#published.record(
      batch.map(({ id }) => id),
      batch.map(() => IN_DOUBT),
    );
    await this.#send(batch);
  }

  /** A refused batch is halved until the product at fault is alone. */
  async #send(batch: Upsert[]): Promise<void> {
    const { report, signal } = this.#pass;
    signal.throwIfAborted();
    const refusal = await this.#upsert(batch.map(({ json }) => json));
    if (refusal === undefined) return this.#taken(batch);
    if (batch.length > 1) {
      await this.#send(batch.slice(0, batch.length >> 1));
      return this.#send(batch.slice(batch.length >> 1));
    }
    const [{ id, variants }] = batch as [Upsert];
    note(report, 'refused', id, refusal);
    report.items -= variants;
    report.leftOut += variants;
    if (++this.#refusedInARow === MAX_REFUSED_IN_A_ROW) throw new DeliveryError(refusal);
  }

  async #taken(batch: Upsert[]): Promise<void> {
    const ids = batch.map(({ id }) => id);
    const variants = sum(batch, (upsert) => upsert.variants);
    await (variants === 0 ? this.#published.forget(ids) : this.#published.record(ids, batch.map(fingerprintOf)));
    this.#pass.report.sent += variants;
    this.#refusedInARow = 0;
  }
}

/** The receiver's id for the feed. A feed that is new, or at a new address, holds nothing and gets a full load. */
async function openFeed(
  { context: { prisma, secrets }, shop }: Pass,
  { id, url, feed_id }: AcpReceiverSettings,
  receiver: Receiver,
  published: Published,
): Promise<string> {
  const where = { shopId_id: { shopId: shop.id, id } };
  const country = shop.feeds.target_countries?.[0] ?? shop.country;
  const remoteAddress = `${url} ${feed_id ?? country}`;
  const known = await prisma.feed.findUniqueOrThrow({ where });
  const expectedId = known.remoteAddress === remoteAddress ? known.remoteId : null;
  const knownId = feed_id ?? expectedId;
  const found = knownId !== null && (await receiver.hasFeed(knownId));
  if (found && expectedId) return expectedId;
  if (feed_id && !found) throw new DeliveryError(`The receiver has no feed ${feed_id}. Check its url and feed_id.`);
  // The key stays the same until a feed is recorded, so a lost reply does not leave a second one behind.
  const key = secrets.keyedHash([shop.id, id, remoteAddress, known.remoteId].join(' '));
  const remoteId = feed_id ?? (await receiver.createFeed(country, key));
  await published.forget();
  await prisma.feed.update({ where, data: { remoteAddress, remoteId } });
  return remoteId;
}

/** Sends the products whose fingerprints differ from what the receiver last took: at first, all of them. */
export async function pushChanges(pass: Pass, settings: AcpReceiverSettings, targets: Targets): Promise<void> {
  const receiver = new Receiver(settings, targets);
  const published = new Published(pass, settings.id);
  const remoteId = await openFeed(pass, settings, receiver, published);
  await new Push(pass, published, (products) => receiver.upsert(remoteId, products)).run();
}
