// The places in a value that its JSON Schema allows, whether or not the value fills them.
import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { xorshift128plus } from 'pure-rand/generator/xorshift128plus';
import { inDays } from '../support/airline.ts';
import { isAddress, matching } from './values.ts';

export const OPENAPI = JSON.parse(readFileSync('openapi/tillgate.json', 'utf8'));

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function branchesOf({ $ref, anyOf, oneOf, allOf, ...schema }) {
  const choices = $ref ? [OPENAPI.components.schemas[$ref.split('/').at(-1)]] : (anyOf ?? oneOf ?? allOf);
  return choices ? choices.filter(({ type }) => type !== 'null').flatMap(branchesOf) : [schema];
}

/** What a name or a format says more of than its schema does. */
const TEXTS = {
  date: inDays(40),
  'date-time': `${inDays(40)}T10:00:00Z`,
  email: 'someone@example.com',
  country: 'US',
  countries: 'US',
  currency: 'usd',
  state: 'CA',
  time_zone: 'UTC',
  percent: '5',
  origin: 'BOM',
  destination: 'DEL',
};

function sampleText(schema, name, mock) {
  if (isAddress(name, schema)) return /host$/.test(name) || schema.format === 'hostname' ? '127.0.0.1' : mock.url;
  const pattern = !schema.format && schema.pattern && matching(schema.pattern);
  if (pattern) return pattern.generate(new fc.Random(xorshift128plus(1)), undefined).value;
  return TEXTS[schema.format] ?? TEXTS[name] ?? 'sample'.padEnd(schema.minLength, 's').slice(0, schema.maxLength);
}

/** The least that the schema asks for. */
export function sampleOf(union, name, mock) {
  const [schema] = branchesOf(union);
  const type = [schema.type].flat()[0];
  if (name === 'port') return mock.port;
  if ('const' in schema || schema.enum) return schema.const ?? schema.enum[0];
  if (type === 'boolean') return true;
  if (type === 'integer' || type === 'number') return Math.max(schema.minimum ?? 1, 1);
  if (type === 'array') return Array(schema.minItems || 1).fill(sampleOf(itemOf(schema), name, mock));
  if (type !== 'object') return sampleText(schema, name, mock);
  const needed = Object.entries(schema.properties ?? {}).filter(
    ([key]) => schema.required?.includes(key) || key === 'port',
  );
  return Object.fromEntries(needed.map(([key, inner]) => [key, sampleOf(inner, key, mock)]));
}

const itemOf = ({ items, prefixItems }) => items || prefixItems?.[0] || {};

const typeOf = (value) => (Array.isArray(value) ? 'array' : typeof value);

function fits({ type, properties = {} }, value) {
  if (type && ![type].flat().some((each) => each.replace('integer', 'number') === typeOf(value))) return false;
  return Object.entries(properties).every(
    ([key, inner]) => !('const' in inner) || [undefined, inner.const].includes(value[key]),
  );
}

function slotsInside(schema, good, name, mock) {
  const under = (key, inner, value, innerName, put) =>
    slotsOf(inner, value, innerName, mock).map((slot) => ({
      ...slot,
      path: `.${key}${slot.path}`,
      filledWith: (odd) => put(slot.filledWith(odd)),
    }));
  if (Array.isArray(good)) return under(0, itemOf(schema), good[0], name, (item) => [item, ...good.slice(1)]);
  if (!isObject(good)) return [];
  const rest = isObject(schema.additionalProperties) ? schema.additionalProperties : {};
  const keys = Object.keys({ ...schema.properties, ...good });
  return [
    { path: '.(a name)', filledWith: (odd) => ({ ...good, [odd]: sampleOf(rest, '', mock) }) },
    ...(keys.length > 0 ? keys : ['other']).flatMap((key) =>
      under(key, schema.properties?.[key] ?? rest, good[key], key, (value) => ({ ...good, [key]: value })),
    ),
  ];
}

/** Each slot's `filledWith` answers the whole value, with that one place changed. A slot with no name is a new key. */
export function slotsOf(union, given, name, mock) {
  return branchesOf(union).flatMap((declared) => {
    const good = given !== undefined && fits(declared, given) ? given : sampleOf(declared, name, mock);
    const schema =
      typeof good === 'string' && /^\d{4}-\d\d-\d\d$/.test(good) ? { format: 'date', ...declared } : declared;
    return [{ path: '', name, schema, good, filledWith: (odd) => odd }, ...slotsInside(schema, good, name, mock)];
  });
}
