import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { openAirline } from './airline.ts';

const file = (name) => readFileSync(`assets/demo/corp/${name}`);
const yaml = (name) => parse(file(name).toString());

export const CORP_POLICY = yaml('policy.yaml');
export const TRAVELLER = 'traveller@corp.example';

/** The demo's corp, loaded over the admin API. Its agent acts for TRAVELLER. `rules` are added to the policy. */
export async function openCompany(tillgate, { rules = [], key, ...policy } = {}) {
  const shop = await openAirline(tillgate, {
    currency: 'usd',
    country: 'US',
    tax: {},
    seller: undefined,
    airline: yaml('airline.yaml'),
    schedule: file('schedule.csv'),
    key: { traveller: TRAVELLER, ...key },
  });
  const load = async (...request) => {
    const { status, text } = await shop.admin(...request);
    expect(status, text).toBeLessThan(300);
  };
  await load('PUT', '/stays', yaml('stays.yaml'));
  await load('POST', '/travellers/import', file('travellers.csv'), { 'content-type': 'application/octet-stream' });
  await load('POST', '/policies/travel/versions', {
    ...CORP_POLICY,
    ...policy,
    rules: [...CORP_POLICY.rules, ...rules],
  });
  await load('POST', '/payment-methods', yaml('card.yaml'));
  return shop;
}
