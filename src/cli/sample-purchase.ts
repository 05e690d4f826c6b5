import { createArea } from '../core/address.ts';
import { statesOf } from '../core/places.ts';
import { getPostalPrefix } from '../core/postal-codes.ts';
import type { PublicDocument } from '../shops/document.ts';

const ADDRESS = {
  name: 'Demo Buyer',
  line_one: '1 Market St',
  city: 'San Francisco',
  state: 'CA',
  country: 'US',
  postal_code: '94105',
};

const PAYMENT = {
  handler_id: 'card_tokenized',
  instrument: { type: 'card', credential: { type: 'spt', token: 'spt_ok' } },
};

/** Somewhere that the shop delivers to and can work out the tax for. */
export function addressServedBy({ country: home, shipping: [option], tax }: PublicDocument): typeof ADDRESS {
  const country = option?.countries?.[0] ?? home;
  if (country === ADDRESS.country && !option?.states) return ADDRESS;
  const rates = tax.rates.filter((rate) => rate.country === country);
  const state = option?.states?.[0] ?? rates.find((rate) => rate.state)?.state ?? '';
  const area = createArea(country, state);
  const statePrefix = getPostalPrefix(area.country, statesOf(area.country, area.state ?? '').at(-1) ?? '');
  const prefix = statePrefix ?? rates.find((rate) => rate.postal_code)?.postal_code ?? '';
  const postal_code = prefix.padEnd(area.country === 'US' ? 5 : 6, '0');
  return { ...ADDRESS, city: 'Sample Town', state, country, postal_code };
}

const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** A whole purchase as lines for a POSIX shell. It pays with the sandbox's token. */
export function samplePurchase(url: string, key: string, itemId: string, address = ADDRESS): string {
  const create = { line_items: [{ id: itemId, quantity: 1 }], fulfillment_details: { address } };
  return `acp() { curl -s "${url}$1" -d "$2" -H 'Authorization: Bearer ${key}' \\
  -H 'API-Version: 2026-04-17' -H 'Content-Type: application/json' -H "Idempotency-Key: $(date +%s)-$RANDOM"; }
id=$(acp /checkout_sessions ${quoted(JSON.stringify(create))} | cut -d'"' -f4)
acp "/checkout_sessions/$id/complete" ${quoted(JSON.stringify({ payment_data: PAYMENT }))}; echo`;
}
