import { BlockList, isIP, isIPv6 } from 'node:net';
import { LRUCache } from 'lru-cache';
import { denial } from '../core/denial.ts';
import { houseRule, type Policy } from '../core/policy.ts';
import { Refusal } from '../core/refusal.ts';
import type { Session } from '../core/session.ts';
import { type Change, defineChange } from '../platform/database/change.ts';
import type { Key } from '../platform/database/generated/client.ts';
import type { Platform } from '../platform/platform.ts';
import { sha256 } from '../platform/secrets.ts';
import { HOUR_MS } from '../platform/time.ts';
import { UnderWay } from '../platform/under-way.ts';
import { toPolicy } from '../shops/policy-document.ts';
import type { Shop } from '../shops/shop.ts';
import type { Shops } from '../shops/shops.ts';
import { idInPlaceOf, inPlaceOfSecret, type KeySettings, unsealKey } from './keys.ts';
import type { Tool } from './tools.ts';

/** A key's settings never change. Only whether it is revoked does. */
export interface Credential {
  id: string;
  shopId: string;
  /** Of the secret that was shown for it, if one was. */
  secretHash: string;
  settings: KeySettings;
  networks?: BlockList;
  /** Shared by everyone who calls with no credential, at a shop that lets them read. */
  anonymous: boolean;
  /** Present for an OAuth grant. */
  person?: { id: string; email: string };
  /** The one written into its settings. */
  policy?: Policy;
}

export interface Caller {
  key: Credential;
  shop: Shop;
}

/** A person is the same buyer through any of their grants. */
export const holderOf = ({ id, person }: Credential): string => person?.id ?? id;

export const owns = (key: Credential, { keyId, personId }: Session): boolean => holderOf(key) === (personId ?? keyId);

/** A refusal at the door, of a credential that we know. */
export class Barred extends Refusal {
  readonly key: Pick<Credential, 'id' | 'shopId'>;
  readonly tool?: Tool;

  constructor({ kind, code, message, details }: Refusal, key: Pick<Credential, 'id' | 'shopId'>, tool?: Tool) {
    super(kind, code, message);
    this.key = key;
    this.tool = tool;
    this.details = details;
  }
}

const callerGuard = defineChange({
  name: 'callers',
  columns: { key_id: 'text', shop_version: 'int' },
  failsIf: `SELECT FROM (SELECT DISTINCT * FROM callers) c WHERE c.shop_version IS DISTINCT FROM (
    SELECT (SELECT version FROM shops WHERE id = keys.shop_id) FROM keys WHERE id = c.key_id AND revoked_at IS NULL)`,
});

/** Fails a commit if the key has been revoked, or the shop changed, since this process read them. */
export const stillCurrent = ({ key, shop }: Caller): Change =>
  callerGuard({ key_id: key.id, shop_version: shop.version });

const familyOf = (address: string) => (isIPv6(address) ? 'ipv6' : 'ipv4');

function toNetworks(ranges: readonly string[]): BlockList {
  const networks = new BlockList();
  for (const [address = '', prefix] of ranges.map((range) => range.split('/'))) {
    if (prefix === undefined) networks.addAddress(address, familyOf(address));
    else networks.addSubnet(address, Number(prefix), familyOf(address));
  }
  return networks;
}

export function checkAddress({ networks }: Credential, addressOf: () => string): void {
  if (!networks) return;
  const address = addressOf();
  if (!isIP(address) || !networks.check(address, familyOf(address))) {
    throw new Refusal('forbidden', 'address_not_allowed', `This key may not be used from ${address}.`);
  }
}

const mayUse = ({ settings }: Credential, tool: Tool): boolean => settings.tools?.includes(tool) ?? true;

/** Refuses what the key's own settings rule out. */
export function authorise(key: Credential, tool: Tool, addressOf: () => string): void {
  checkAddress(key, addressOf);
  if (!mayUse(key, tool)) {
    const message = `This key may not use ${tool}.`;
    const rule = houseRule('tools', 'A credential has only the tools that it was given.');
    throw new Barred(
      denial([{ code: 'tool_not_allowed', effect: 'deny', message, proposed: [tool], rule }]),
      key,
      tool,
    );
  }
}

const MAX_REMEMBERED = 20_000;

type Row = Pick<Key, 'id' | 'shopId' | 'kind' | 'sealedSettings'>;

/** How long a secret may be believed: until its overlap ends, or the shop's version moves, as it does with a rotation. */
interface Standing {
  shopVersion: number;
  until: Date | null;
}

export class Callers {
  readonly #secrets = new LRUCache<string, Standing & { key: Credential }>({ max: MAX_REMEMBERED });
  /** Only for so long, since erasing a person rewrites their revoked keys. */
  readonly #credentials = new LRUCache<string, Credential>({ max: MAX_REMEMBERED, ttl: HOUR_MS });
  /** A crowd that meets a new process shares one read. With one each, it would outwait the pool of connections. */
  readonly #reading = new UnderWay<Caller>();
  readonly #platform: Platform;
  readonly #shops: Shops;

  constructor(platform: Platform, shops: Shops) {
    this.#platform = platform;
    this.#shops = shops;
  }

  /** May answer from memory, so nothing is said or done on its word without `stillCurrent` in a commit. */
  async identify(secret: string): Promise<Caller> {
    const secretHash = sha256(secret);
    const known = this.#secrets.get(secretHash);
    const shop = known && this.#shops.guess(known.key.shopId);
    return known && shop?.version === known.shopVersion && !this.#hasLapsed(known.until)
      ? { key: known.key, shop }
      : this.#reading.join(secretHash, () => this.read(secretHash));
  }

  async read(secretHash: string): Promise<Caller> {
    const [row] = await this.#platform.prisma.$queryRaw<(Row & Standing & Pick<Key, 'revokedAt'>)[]>`
      SELECT id, shop_id AS "shopId", kind, sealed_settings AS "sealedSettings", revoked_at AS "revokedAt",
        CASE WHEN former_hash = ${secretHash} THEN former_until END AS until,
        (SELECT version FROM shops WHERE id = keys.shop_id) AS "shopVersion"
      FROM keys WHERE secret_hash = ${secretHash} OR former_hash = ${secretHash} OR id = ${idInPlaceOf(secretHash) ?? ''}`;
    // Reading the shop also brings the sandbox's clock up to date.
    const shop = row && (await this.#shops.read(row.shopId));
    if (!row || !shop || row.revokedAt || this.#hasLapsed(row.until)) {
      this.#secrets.delete(secretHash);
      const refusal = new Refusal('unauthenticated', 'unauthorized', 'The key is unknown or has been revoked.');
      throw row ? new Barred(refusal, row) : refusal;
    }
    const key = Object.assign({}, this.#remember(row), { secretHash });
    this.#secrets.set(secretHash, { key, shopVersion: row.shopVersion, until: row.until });
    return { key, shop };
  }

  #hasLapsed(until: Date | null): boolean {
    return until !== null && this.#platform.clock.nowMs() >= until.getTime();
  }

  /** The settings of a key that is known to exist, revoked or not. */
  async credential(id: string): Promise<Credential> {
    return (
      this.#credentials.get(id) ?? this.#remember(await this.#platform.prisma.key.findUniqueOrThrow({ where: { id } }))
    );
  }

  #remember(row: Row): Credential {
    const { id, shopId, kind } = row;
    const { settings, grant } = unsealKey(this.#platform, row);
    const networks = settings.allowed_cidrs && toNetworks(settings.allowed_cidrs);
    const credential = {
      id,
      shopId,
      secretHash: inPlaceOfSecret(id),
      settings,
      networks,
      anonymous: kind === 'anonymous',
      person: grant?.person,
      policy: typeof settings.policy === 'object' ? toPolicy(id, 1, settings.policy) : undefined,
    };
    this.#credentials.set(id, credential);
    return credential;
  }
}
