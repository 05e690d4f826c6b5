import { createArea } from '../core/address.ts';
import type { Benefit, Discount } from '../core/discounts.ts';
import type { PriceList } from '../core/pricing.ts';
import type { Terms } from '../core/session.ts';
import type { ShippingOption } from '../core/shipping.ts';
import type { NotSent, PaymentProvider, TaxService } from '../payments/port.ts';
import type { Account } from '../payments/providers.ts';
import { MINUTE_MS } from '../platform/time.ts';
import type { Supplier } from '../suppliers/port.ts';
import type { PublicDocument, ShopDocument } from './document.ts';
import { toPpm } from './fields.ts';
import { counted } from './outside-errors.ts';
import type { ShopPolicy } from './policies.ts';
import { taxRules } from './tax-settings.ts';
import { getTimeZone } from './time-zone.ts';

/** A shop document, ready for use. */
export interface Shop extends Pick<ShopDocument, 'name' | 'country' | 'seller' | 'brand' | 'webhooks'> {
  id: string;
  version: number;
  feeds: ShopDocument['feeds'];
  signIn: ShopDocument['sign_in'];
  mcp: ShopDocument['mcp'];
  /** An IANA name or a UTC offset. */
  timeZone: string;
  sessionMs: number;
  /** How long a search waits for each supplier. */
  searchMs: number;
  priceList: PriceList;
  /** The lowest total that any of its providers charges. */
  minChargeMinor: number;
  terms: Terms;
  takesCardNumbers: boolean;
  providers: ReadonlyMap<string, PaymentProvider>;
  /** By the shop's own name for each. */
  suppliers: ReadonlyMap<string, Supplier>;
  /** The supplier that takes the orders for goods, and whether it prices them too. */
  backend?: { supplierId: string; quotes: boolean };
  /** Present when tax comes from a provider in place of the price list's rates. */
  taxService?: TaxService;
  /** For each provider and supplier. It changes whenever our keys may be reaching another account. */
  fingerprints: ReadonlyMap<string, string>;
  /** The version of each part of its catalogue that is kept on a shelf. */
  shelves: ReadonlyMap<string, number>;
  policies: ReadonlyMap<string, ShopPolicy>;
}

const toMs = (instant: string | undefined) => (instant === undefined ? undefined : Date.parse(instant));

function shippingOption({ amount, countries, states, ...option }: ShopDocument['shipping'][number]): ShippingOption {
  const areas = countries?.flatMap(
    (country) => states?.map((state) => createArea(country, state)) ?? [createArea(country)],
  );
  return { ...option, amountMinor: amount, areas };
}

function parseBenefit({ percent, amount, shipping_ids }: ShopDocument['discounts'][number]): Benefit {
  if (percent !== undefined) return { ratePpm: toPpm(percent) };
  return amount === undefined ? { freeShipping: true, shippingIds: shipping_ids } : { amountMinor: amount };
}

export const discountsOf = (document: PublicDocument): Discount[] =>
  document.discounts.map((entry, index) => ({
    id: entry.id ?? entry.code ?? `automatic ${index + 1}`,
    name: entry.name ?? entry.code ?? (entry.free_shipping ? 'Free shipping' : 'Discount'),
    code: entry.code,
    benefit: parseBenefit(entry),
    products: entry.products,
    minSubtotalMinor: entry.min_subtotal ?? 0,
    startsAtMs: toMs(entry.starts_at),
    endsAtMs: toMs(entry.ends_at),
    maxUses: entry.max_uses,
    combinable: entry.combinable,
  }));

function termsOf(
  { name, links, marketing_consent, three_d_secure }: PublicDocument,
  accounts: Account[],
  takesTokens: boolean,
): Terms {
  return {
    links,
    consents: marketing_consent,
    takesTokens,
    live: accounts.some((account) => account.live),
    acquirer:
      !takesTokens || !three_d_secure
        ? undefined
        : {
            bin: three_d_secure.acquirer_bin,
            country: three_d_secure.acquirer_country,
            merchantId: three_d_secure.acquirer_merchant_id,
            merchantName: [...name].slice(0, 40).join(''),
          },
  };
}

function backendAmong(suppliers: Shop['suppliers']): Shop['backend'] {
  const [supplierId, supplier] = [...suppliers].find(([, { goods }]) => goods) ?? [];
  return supplierId === undefined ? undefined : { supplierId, quotes: supplier?.goods?.price !== undefined };
}

export function toShop(
  row: Pick<Shop, 'id' | 'version' | 'fingerprints' | 'shelves' | 'policies' | 'suppliers'>,
  document: ShopDocument,
  accounts: Account[],
): Shop {
  const providers = new Map(accounts.map((account) => [account.name, account.open()]));
  const steps = Array.from(providers.values(), (provider) => provider.stepMinor(document.currency));
  const minimums = Array.from(providers.values(), (provider) => provider.getMinChargeMinor?.(document.currency) ?? 0);
  const takesTokens = [...providers.values()].some((provider) => provider.cards);
  const terms = termsOf(document, accounts, takesTokens);
  return {
    ...row,
    name: document.name,
    country: document.country,
    timeZone: getTimeZone(document),
    seller: document.seller,
    brand: document.brand,
    webhooks: document.webhooks,
    feeds: document.feeds,
    signIn: document.sign_in,
    mcp: document.mcp,
    backend: backendAmong(row.suppliers),
    taxService: document.tax.source === 'rates' ? undefined : providers.get(document.tax.source)?.tax,
    sessionMs: document.session_minutes * MINUTE_MS,
    searchMs: Math.round(document.search_seconds * 1000),
    priceList: {
      currency: document.currency,
      stepMinor: Math.max(1, ...steps),
      tax: taxRules(document),
      shipping: document.shipping.map(shippingOption),
      discounts: discountsOf(document),
    },
    minChargeMinor: Math.min(...minimums),
    terms,
    takesCardNumbers: takesTokens && (document.accept_card_numbers ?? !terms.live),
    providers,
  };
}

/** A shop that has suppliers and takes no payments shows what they have, and sells nothing. */
export const onlySearches = ({ providers }: Shop): boolean => providers.size === 0;

const gone = (name: string): NotSent => ({ status: 'not_sent', cause: `the shop no longer has ${name}` });

/** Calls one of the shop's providers, if the shop still has it. */
export async function ask<T>(
  shop: Shop,
  name: string,
  call: (provider: PaymentProvider) => Promise<T>,
): Promise<T | NotSent> {
  const provider = shop.providers.get(name);
  return counted('provider', shop.id, name, provider ? await call(provider) : gone(name));
}

/** Calls one of the shop's suppliers, if the shop still has it. */
export async function askSupplier<T>(
  shop: Shop,
  id: string,
  call: (supplier: Supplier) => Promise<T>,
): Promise<T | NotSent> {
  const supplier = shop.suppliers.get(id);
  return counted('supplier', shop.id, id, supplier ? await call(supplier) : gone(id));
}
