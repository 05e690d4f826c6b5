import { Redis } from 'ioredis';
import { Sealer } from '../../src/platform/sealing.ts';
import { SEALED } from './dump.ts';

/** What the tests use, and so what a leak would look like. A test that brings a new kind of secret adds it here. */
const SHAPES = {
  // Not the digits of a longer id, nor those of a fraction.
  'a card number': /(?<![\da-f.])(?:4242|4000|4111|5555)(?:[ -]?\d{4}){3}(?![\da-f])/,
  'a passport number': /\b(?:ZQ|[XYZ])\d{3} ?\d{4}\b/i,
  "a provider's secret": /(?:[sr]k|duffel)_(?:test|live)_\w|whsec_\w|_secret_[a-zA-Z\d]{16}|PRIVATE KEY-/,
  'a key or a token of ours': /tg[achls]?_[\da-f]{48}|Bearer [\w-]{20}/,
  'a password':
    /password for the tests|another long password|test-(?:password|secret)|the-(?:webhook|client)-secret|hush-hush|p(?:@|%40)ss\b/,
};

/** Those of `randomHex`, which only the field that holds one tells from an id. */
const RANDOM = /(?<![\da-f])[\da-f]{30}(?![\da-f])/g;
const RANDOM_CREDENTIAL = /(?<=(?:secret|password|salt|api_key)":")[\da-f]{30}(?=")/g;
const LINK_SECRET = /(?<=linkSecret"{1,2}:"{1,2})[\da-f]{30}/g;

const AROUND_CHARS = 80;

function credentialsSealedIn(rows, secret) {
  const sealer = new Sealer(secret);
  const ours = [...new Set(rows.match(SEALED))].filter((sealed) => sealer.sealLike(sealed));
  return ours.flatMap((sealed) => JSON.stringify(sealer.unseal(sealed)).match(RANDOM_CREDENTIAL) ?? []);
}

/** Every key's name, and each value that is text. The queue's jobs hold nothing. */
export async function redisContents(url) {
  const redis = new Redis(url);
  try {
    const keys = await redis.keys('tillgate:*');
    return keys.length === 0 ? [] : [...keys, ...(await redis.mget(keys))];
  } finally {
    redis.disconnect();
  }
}

/** One line for each kind of secret in each place that has it. `envs` are those that the servers ran with. */
export function leaksIn({ logs, stderr, dump, redis }, envs) {
  const tables = Object.entries(dump).map(([name, rows]) => [`table ${name}`, rows.join('\n')]);
  const textOf = (place) => tables.find(([name]) => name === `table ${place}`)?.[1] ?? '';
  const secrets = [...new Set(envs.flatMap(({ TILLGATE_SECRET }) => TILLGATE_SECRET ?? []))];
  const settings = new Set([...secrets, ...envs.flatMap(({ TILLGATE_ADMIN_KEY }) => TILLGATE_ADMIN_KEY ?? [])]);
  const credentials = new Set(secrets.flatMap((secret) => credentialsSealedIn(textOf('shops'), secret)));
  const links = new Set((textOf('journal') + textOf('orders')).match(LINK_SECRET));

  const places = Object.entries({ 'the log': logs, stderr, Redis: redis }).map(([name, lines]) => [
    name,
    lines.join('\n'),
  ]);
  return [...places, ...tables].flatMap(([place, text]) => {
    const randoms = text.match(RANDOM) ?? [];
    const first = (values) => values.find((value) => text.includes(value));
    const found = {
      ...Object.fromEntries(Object.entries(SHAPES).map(([kind, shape]) => [kind, shape.exec(text)?.[0]])),
      "a server's secret": first([...settings]),
      'a sealed credential': randoms.find((random) => credentials.has(random)),
      // Sessions keep theirs, to show the link again.
      "a link's secret": place.startsWith('table') ? undefined : randoms.find((random) => links.has(random)),
    };
    return Object.entries(found).flatMap(([kind, value]) => {
      if (!value) return [];
      const at = text.indexOf(value);
      return `${place} has ${kind}: ${text.slice(Math.max(0, at - AROUND_CHARS), at + AROUND_CHARS)}`;
    });
  });
}
