import type { PublicDocument } from '../../shops/document.ts';
import { AdminClient, type List, type Options } from '../admin-client.ts';
import { list } from '../listing.ts';
import { printJson } from '../output.ts';
import { addressServedBy, samplePurchase } from '../sample-purchase.ts';
import type { Product } from './products.ts';

export const listKeys = (options: Options) =>
  list<{
    id: string;
    kind: string;
    name: string;
    person?: { email: string };
    profile: string;
    revoked_at: string | null;
  }>('/keys', options, ({ id, kind, name, person, profile, revoked_at }) => ({
    id,
    kind,
    profile,
    status: revoked_at ? 'revoked' : 'active',
    name: person ? `${name}, for ${person.email}` : name,
  }));

interface KeyOptions extends Options {
  profile?: string;
  rateLimit?: string;
  allow?: string[];
  tools?: string[];
  signingSecret?: string;
  strictHeaders?: boolean;
  webhookUrl?: string;
  webhookSecret?: string;
  webhookApiVersion?: string;
  policy?: string;
  traveller?: string;
  try?: boolean;
}

export async function createKey(name: string, options: KeyOptions): Promise<void> {
  const client = new AdminClient(options);
  const webhook = { url: options.webhookUrl, secret: options.webhookSecret, api_version: options.webhookApiVersion };
  const key = await client.inShop<{ id: string; secret: string }>('POST', '/keys', {
    name,
    profile: options.profile,
    rate_limit_per_minute: options.rateLimit === undefined ? undefined : Number(options.rateLimit),
    allowed_cidrs: options.allow,
    tools: options.tools,
    policy: options.policy,
    traveller: options.traveller,
    signing_secret: options.signingSecret,
    strict_headers: options.strictHeaders,
    webhook: Object.values(webhook).some((value) => value !== undefined) ? webhook : undefined,
  });
  if (options.json) return printJson(key);
  console.log(`Created ${key.id} for ${options.shop}. Its secret is shown this once:\n\n  ${key.secret}\n`);
  if (options.try) await printPurchase(client, key.secret);
}

async function printPurchase(client: AdminClient, key: string): Promise<void> {
  const { data } = await client.inShop<List<Product>>('GET', '/products?limit=1000');
  const product = data.find(({ active, stock }) => active && stock !== 0);
  if (!product) return console.log('Import a product that is in stock, and it can be bought with this key.');
  const address = addressServedBy(await client.inShop<PublicDocument>('GET', ''));
  console.log(
    `In the sandbox, paste this to buy one of your products:\n\n${samplePurchase(client.url, key, product.id, address)}`,
  );
}

export async function revokeKey(id: string, options: Options): Promise<void> {
  await new AdminClient(options).inShop('DELETE', `/keys/${encodeURIComponent(id)}`);
  console.log(`Revoked ${id}.`);
}

export async function rotateKey(id: string, options: Options & { overlap: string }): Promise<void> {
  const path = `/keys/${encodeURIComponent(id)}/rotate`;
  const key = await new AdminClient(options).inShop<{ secret: string; old_secret_expires_at: string }>('POST', path, {
    overlap_minutes: Number(options.overlap),
  });
  if (options.json) return printJson(key);
  const old = Number(options.overlap) > 0 ? `works until ${key.old_secret_expires_at}` : 'has stopped working';
  console.log(`The old secret of ${id} ${old}. The new one is shown this once:\n\n  ${key.secret}\n`);
}
