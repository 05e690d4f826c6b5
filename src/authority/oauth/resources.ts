import type { Platform } from '../../platform/platform.ts';
import { isLoopback } from '../../platform/targets.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Shops } from '../../shops/shops.ts';
import type { Callers } from '../callers.ts';
import { SCOPES, type Scope } from './scopes.ts';

export interface Authority extends Platform {
  shops: Shops;
  callers: Callers;
  sandbox: boolean;
  publicUrl(): string;
}

/** An MCP endpoint, which is what a token is made out to (RFC 8707). */
export interface Resource {
  /** The public URL, or a shop's own host in its place. */
  base: string;
  shopId?: string;
  readOnly: boolean;
}

const RESOURCE_URL = /^(?<base>https?:\/\/[^?#]+?)(?:\/shops\/(?<shopId>[\w.-]+))?\/mcp(?<narrowed>\/read-only)?\/?$/;

export const urlOf = ({ base, shopId, readOnly }: Resource): string =>
  `${base}${shopId ? `/shops/${shopId}` : ''}/mcp${readOnly ? '/read-only' : ''}`;

export const scopesAt = ({ readOnly }: Resource): readonly Scope[] => (readOnly ? ['read'] : SCOPES);

/** Our address as a client that came to this host knows it. A host that is not ours is not believed. */
export async function baseAt({ prisma, publicUrl }: Authority, host: string): Promise<string> {
  const home = new URL(publicUrl());
  const asked = URL.parse(`${home.protocol}//${host}`);
  if (!asked || asked.host === home.host || ![home.port, ''].includes(asked.port)) return publicUrl();
  const ours =
    (isLoopback(home) && isLoopback(asked) && asked.port === home.port) ||
    (await prisma.shop.findUnique({ where: { host: asked.hostname }, select: { id: true } }));
  return ours ? asked.origin : publicUrl();
}

/** Reads the form of a URL, and does not ask whose it is. */
export function parseResource(url: string): Resource | undefined {
  const { base, shopId, narrowed } = RESOURCE_URL.exec(URL.parse(url)?.href ?? '')?.groups ?? {};
  return base === undefined ? undefined : { base, shopId, readOnly: narrowed !== undefined };
}

export async function ownResource(authority: Authority, url: string): Promise<Resource | undefined> {
  const resource = parseResource(url);
  return resource && resource.base === (await baseAt(authority, new URL(url).host)) ? resource : undefined;
}

export const shopOf = ({ shops }: Authority, { base, shopId }: Resource): Promise<Shop> =>
  shopId ? shops.read(shopId) : shops.atHost(new URL(base).hostname);

/** A token for an endpoint is also good at its read-only twin, and not the other way round. */
export const covers = (audience: Resource, asked: Resource): boolean =>
  audience.base === asked.base && audience.shopId === asked.shopId && (asked.readOnly || !audience.readOnly);
