import { LRUCache } from 'lru-cache';
import stableStringify from 'safe-stable-stringify';
import { discountCounterId } from '../core/discounts.ts';
import { checkPrecondition, type Precondition } from '../core/precondition.ts';
import { notFound } from '../core/refusal.ts';
import { accountsOf } from '../payments/providers.ts';
import type { Transaction } from '../platform/database/database.ts';
import { lockName } from '../platform/database/locking.ts';
import type { Query } from '../platform/database/reads.ts';
import type { Facilities } from '../platform/facilities.ts';
import { job } from '../platform/outbox.ts';
import { type Page, type PageRequest, readPage } from '../platform/paging.ts';
import type { Platform } from '../platform/platform.ts';
import { Targets } from '../platform/targets.ts';
import { contractsOf } from '../suppliers/suppliers.ts';
import type { PublicDocument, SealedParts, ShopDocument } from './document.ts';
import { checkFeeds, PLAN_FEEDS, sendsFeeds, shownFeeds } from './feed-settings.ts';
import { lockShop } from './locking.ts';
import type { OwnAdapters } from './own-adapters.ts';
import { checkParties, type Hosting, invalid, partiesOf } from './parties.ts';
import { readPolicies } from './policies.ts';
import { checkReceiver, withoutSecret } from './receiver-settings.ts';
import { discountsOf, type Shop, toShop } from './shop.ts';
import { checkSignIn, shownSignIn } from './sign-in-settings.ts';

/** The stored document, without its secrets. */
type Description = PublicDocument & { id: string; payments: Record<string, object>; webhooks: object[] };

/** Throws if whoever is saving may not make this change. */
type Permit = (before: PublicDocument, after: PublicDocument) => void;

export interface WriteOptions {
  permit?: Permit;
  precondition?: Precondition;
}

interface ShopRow {
  document: string;
  sealedParts: string;
}

export interface VersionedShop {
  description: Description;
  etag: string;
}

async function checkAgainstStored(
  tx: Transaction,
  id: string,
  row: ShopRow | null,
  document: PublicDocument,
  permit?: Permit,
): Promise<void> {
  const { currency, host } = document;
  const stored: PublicDocument | undefined = row ? JSON.parse(row.document) : undefined;
  if (stored) permit?.(stored, document);
  const before = stored?.currency;
  const anyOf = { where: { shopId: id }, select: { shopId: true } };
  if (before && before !== currency && ((await tx.product.findFirst(anyOf)) ?? (await tx.shelf.findFirst(anyOf)))) {
    throw invalid('currency', `This shop's products are priced in ${before}. Make another shop for ${currency}.`);
  }
  if (host && (await tx.shop.findFirst({ where: { host, id: { not: id } }, select: { id: true } }))) {
    throw invalid('host', `Another shop already has the host ${host}.`);
  }
}

const VERSIONS: Query<{ id: string; version: number }> = {
  name: 'shop_versions',
  text: 'SELECT id, version FROM shops WHERE id = ANY ($1::text[])',
};

export class Shops {
  readonly #remembered = new LRUCache<string, Shop>({ max: 5000 });
  readonly #targets: Targets;
  readonly #platform: Platform;
  readonly #hosting: Hosting;
  readonly #facilitiesOf: (owner: string) => Facilities;

  constructor(platform: Platform, hosting: Hosting, facilitiesOf: (owner: string) => Facilities) {
    this.#platform = platform;
    this.#hosting = hosting;
    this.#facilitiesOf = facilitiesOf;
    this.#targets = new Targets(hosting.simulate !== undefined, hosting.privateBackends);
  }

  /** What this process last read. Whoever uses it must guard its version in their commit. */
  guess(id: string): Shop | undefined {
    return this.#remembered.get(id);
  }

  forget(): void {
    this.#remembered.clear();
  }

  async read(id: string): Promise<Shop> {
    const { prisma, reads, secrets, clock } = this.#platform;
    const current = await reads.byId(VERSIONS, id);
    if (!current) throw notFound('shop');
    const known = this.guess(id);
    if (known?.version === current.version) return known;

    const row = await prisma.shop.findUniqueOrThrow({ where: { id } });
    await clock.sync();
    const document = this.#documentIn(row);
    const own = this.#hosting.adapters?.(id);
    // The app's code may have changed since the document was saved.
    if (own) checkParties(document, own, this.#hosting);
    const written = partiesOf(document, own);
    const fingerprints = new Map(
      written.accounts.map(({ name, identity }) => [name, secrets.keyedHash(identity).slice(0, 12)]),
    );
    for (const { id: name, identity } of written.contracts) {
      fingerprints.set(`supplier ${name}`, secrets.keyedHash(identity).slice(0, 12));
    }
    const parts = await prisma.shelf.findMany({ where: { shopId: id }, select: { part: true, version: true } });
    const shelves = new Map(parts.map(({ part, version }) => [part, version]));
    const served = this.#asServed(id, document, own);
    const { accounts, contracts } = partiesOf(served, own);
    const client = { shopId: id, currency: document.currency, targets: this.#targets, nowMs: () => clock.nowMs() };
    const suppliers = new Map(
      contracts.map(({ id: name, open }) => [name, open({ ...client, ...this.#facilitiesOf(`${id}/${name}`) })]),
    );
    const policies = await readPolicies(prisma, id);
    const shop = toShop({ id, version: row.version, fingerprints, shelves, policies, suppliers }, served, accounts);
    this.#remembered.set(id, shop);
    return shop;
  }

  /** The sandbox makes up a provider for a shop that names none, which a shop with the app's own has no use for. */
  #asServed(id: string, document: ShopDocument, own: OwnAdapters | undefined): ShopDocument {
    const served = this.#hosting.simulate?.(id, document) ?? document;
    const onlyOwn = own?.providers?.length && Object.keys(document.payments).length === 0;
    return onlyOwn ? { ...served, payments: {} } : served;
  }

  /** The shop that a call without a key belongs to. */
  async atHost(host: string): Promise<Shop> {
    const { shop } = this.#platform.prisma;
    const select = { id: true };
    const row =
      (await shop.findUnique({ where: { host: host.toLowerCase() }, select })) ??
      (await shop.findFirst({ orderBy: { createdAt: 'asc' }, select }));
    if (!row) throw notFound('shop');
    return this.read(row.id);
  }

  async describe(id: string): Promise<Description> {
    return this.#describe(await this.#readRow(id));
  }

  async describeVersioned(id: string): Promise<VersionedShop> {
    return this.#toVersioned(await this.#readRow(id));
  }

  async #readRow(id: string): Promise<ShopRow> {
    const row = await this.#platform.prisma.shop.findUnique({ where: { id } });
    if (!row) throw notFound('shop');
    return row;
  }

  async exists(id: string): Promise<boolean> {
    return (await this.#platform.prisma.shop.count({ where: { id } })) > 0;
  }

  list(page: PageRequest, among?: string[]): Promise<Page<Description>> {
    return readPage(page, 'asc', async ({ id, ...query }) =>
      (await this.#platform.prisma.shop.findMany({ where: { id: { ...id, in: among } }, ...query })).map((row) =>
        this.#describe(row),
      ),
    );
  }

  #describe(row: ShopRow): Description {
    const { payments, suppliers, webhooks, feeds, sign_in } = this.#platform.secrets.unseal<SealedParts>(
      row.sealedParts,
    );
    return {
      ...JSON.parse(row.document),
      payments: Object.fromEntries(accountsOf(payments).map(({ name, shown }) => [name, shown])),
      suppliers: Object.fromEntries(contractsOf(suppliers).map(({ id, shown }) => [id, shown])),
      webhooks: webhooks.map(withoutSecret),
      feeds: shownFeeds(feeds),
      sign_in: sign_in && shownSignIn(sign_in),
    };
  }

  #toVersioned(row: ShopRow): VersionedShop {
    return { description: this.#describe(row), etag: this.#computeEtag(row) };
  }

  /** Hashes the document with its secrets. The row's `version` would not do: keys and policies raise it too. */
  #computeEtag(row: ShopRow): string {
    return this.#platform.secrets.keyedHash(stableStringify(this.#documentIn(row))).slice(0, 22);
  }

  #documentIn(row: ShopRow): ShopDocument {
    return { ...JSON.parse(row.document), ...this.#platform.secrets.unseal<SealedParts>(row.sealedParts) };
  }

  /** Saves what `change` makes of the stored document, secrets and all. */
  edit(id: string, change: (stored: ShopDocument) => ShopDocument, options: WriteOptions): Promise<VersionedShop> {
    return this.#writeLocked(id, options, (row) => {
      if (!row) throw notFound('shop');
      return change(this.#documentIn(row));
    });
  }

  save(id: string, given: ShopDocument, options: WriteOptions = {}): Promise<VersionedShop> {
    return this.#writeLocked(id, options, () => given);
  }

  /** Locks the shop, checks `precondition`, and saves the result of `buildDocument`, all in one transaction. */
  #writeLocked(
    id: string,
    { permit, precondition }: WriteOptions,
    buildDocument: (row: ShopRow | null) => ShopDocument,
  ): Promise<VersionedShop> {
    return this.#platform.prisma.$transaction(async (tx) => {
      // The advisory lock covers a shop that has no row yet.
      await lockName(tx, `shop ${id}`);
      await lockShop(tx, id);
      const row = await tx.shop.findUnique({ where: { id } });
      if (precondition) checkPrecondition(precondition, `shop ${id}`, row ? this.#computeEtag(row) : undefined);
      return this.#toVersioned(await this.#upsertRow(tx, id, row, buildDocument(row), permit));
    });
  }

  async #upsertRow(
    tx: Transaction,
    id: string,
    row: ShopRow | null,
    given: ShopDocument,
    permit?: Permit,
  ): Promise<ShopRow> {
    const { payments, suppliers, webhooks, feeds, sign_in, ...rest } = given;
    if ((rest.id ?? id) !== id) throw invalid('id', `The document is for the shop ${rest.id}, and the path for ${id}.`);
    checkParties(given, this.#hosting.adapters?.(id), this.#hosting);
    const sandbox = this.#hosting.simulate !== undefined;
    for (const [index, receiver] of webhooks.entries()) checkReceiver(receiver, `webhooks[${index}]`, sandbox);
    checkFeeds(feeds, sandbox);
    if (sign_in) checkSignIn(sign_in, sandbox);
    const document = { ...rest, id };
    const data = {
      host: document.host ?? null,
      document: JSON.stringify(document),
      sealedParts: this.#platform.secrets.seal({ payments, suppliers, webhooks, feeds, sign_in } satisfies SealedParts),
    };
    const limits = discountsOf(document).map(({ id, maxUses }) => ({ id: discountCounterId(id), capacity: maxUses }));
    await checkAgainstStored(tx, id, row, document, permit);
    await tx.shop.upsert({ where: { id }, create: { id, ...data }, update: { ...data, version: { increment: 1 } } });
    if (sendsFeeds(feeds)) await this.#platform.outbox.stageIn(tx, id, [job(PLAN_FEEDS, null)]);
    // Uses already made stay counted, whatever happens to the limit.
    await tx.$executeRaw`
      INSERT INTO counters (shop_id, id, capacity)
      SELECT ${id}, id, capacity FROM json_to_recordset(${JSON.stringify(limits)}::json) AS t(id text, capacity bigint)
      ORDER BY id COLLATE "C"
      ON CONFLICT (shop_id, id) DO UPDATE SET capacity = excluded.capacity`;
    return data;
  }
}
