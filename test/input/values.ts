// The values that spoil a request. None is a URL or a host that the server could call, but for the test's own mock.
import * as fc from 'fast-check';
import { inDays } from '../support/airline.ts';

const base64 = (text) => Buffer.from(text).toString('base64url');

const UNSTORABLE = ['\0', 'a\0b', '\ud800', 'a\udc00b'];

const ODD_NAMES = ['__proto__', 'constructor', 'toString', '', ' ', '0', 'n'.repeat(3000), ...UNSTORABLE];

const TEXTS = [
  ...ODD_NAMES,
  ...['%', '%zz', '\\', "'", '"', '{', '<b>&', '(*[', 'a & !b | *', '=1+1', '$1$&', '..', '../..', 'a\r\nb', '\t'],
  ...[
    '😀',
    'ÿ',
    'İß',
    '李',
    'अ',
    '\u202e',
    '\u200b',
    '\u0301',
    '\uffff',
    '\x7f',
    'null',
    'NaN',
    '-1',
    '1e999',
    '0.001',
  ],
  ...['99999', '9'.repeat(30), '2027-02-30', '2027-13-01T25:61:00Z'],
  // A cursor or an offer's id may be decoded.
  ...['\0', 'null', '[]', '{}', '[null,1e99]', '["\\u0000"]', '"a"', '-1', '9'.repeat(30)].map(base64),
];

const NUMBERS = [
  0,
  1,
  2,
  -1,
  0.5,
  1e-7,
  99,
  2 ** 15,
  2 ** 31 - 1,
  2 ** 31,
  999_999_999_999,
  2 ** 53 - 1,
  -(2 ** 53 - 1),
];

const WRONG_TYPES = [
  null,
  true,
  7,
  -1,
  1e21,
  -1e308,
  [],
  [null],
  [[]],
  {},
  { toString: 1 },
  { ['__proto__']: { a: 1 } },
];

const DAYS = [
  '0000-01-01',
  '0001-01-01',
  '1969-12-31',
  '2028-02-29',
  '2999-01-01',
  '9999-12-31',
  ...[-1, 0, 1, 365].map(inDays),
];

const TIMES = ['00:00:00Z', '00:00:00+23:59', '23:59:59-23:59', `12:00:00.${'9'.repeat(30)}Z`, '02:30'];

const NOWHERE = ['ht tp://[', 'http://[', '/ /', '\0', '\ud800 ', 'a b'.repeat(1000)];

const ADDRESS_NAMES = /(^|_)(url|uris?|host|port|issuer|base|resource|client_id)$/;

/** Whether the server might connect to what this field holds. */
export const isAddress = (name, { format, pattern }) =>
  ADDRESS_NAMES.test(name) || ['uri', 'hostname'].includes(format) || Boolean(pattern?.includes('~:/?#@'));

const patterns = new Map();

/** Nothing, for a pattern that looks ahead. */
export function matching(pattern) {
  try {
    if (!patterns.has(pattern)) patterns.set(pattern, fc.stringMatching(new RegExp(pattern)));
  } catch {
    patterns.set(pattern, undefined);
  }
  return patterns.get(pattern);
}

const mutationsOf = (text) =>
  fc.nat(text.length).chain((at) => {
    const [head, tail] = [text.slice(0, at), text.slice(at)];
    const changed = ['0', '9', 'z', '-'].map((letter) => head + letter + tail.slice(1));
    const numbers = ['0', '9'.repeat(12)].map((digits) => head + tail.replace(/\d+/, digits));
    return fc.constantFrom(head, text.toUpperCase(), text + text, ` ${text} `, ...changed, ...numbers);
  });

function edgeTexts({ format, pattern, maxLength = 300 }, good) {
  if (format === 'date') return fc.constantFrom(...DAYS);
  if (format === 'date-time' || /^\d{4}-\d\d-\d\dT/.test(good))
    return fc.tuple(fc.constantFrom(...DAYS), fc.constantFrom(...TIMES)).map((parts) => parts.join('T'));
  // Mail goes no further than the sandbox's inbox.
  if (format === 'email' || good.includes('@'))
    return fc.constantFrom('A', "o'+_", 'constructor', 'a'.repeat(240)).map((name) => `${name}@example.com`);
  const longest = ['a', '9', '李', 'ß', 'a ', '😀'].map((unit) => unit.repeat(maxLength / unit.length));
  const free = fc.oneof(fc.constantFrom(...TEXTS), fc.constantFrom(...longest), fc.string({ unit: 'binary' }));
  return fc.oneof((pattern && matching(pattern)) || free, mutationsOf(good));
}

/** Values that the schema allows, or nearly, so that they reach what lies behind it. */
function edges(schema, good) {
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (typeof good === 'string') return edgeTexts(schema, good);
  if (typeof good === 'boolean') return fc.boolean();
  if (typeof good === 'number') {
    const { minimum = -Infinity, maximum = Infinity } = schema;
    const allowed = (number) => number >= minimum && number <= maximum && Number.isFinite(number);
    return fc.constantFrom(good, ...[minimum, maximum, ...NUMBERS].filter(allowed));
  }
  if (!Array.isArray(good)) return fc.constantFrom(good, undefined, {});
  return fc.constantFrom([], [...good, ...good], Array(Math.min(schema.maxItems ?? 50, 500)).fill(good[0]));
}

const anything = fc.oneof(
  fc.constantFrom(...UNSTORABLE, undefined, '', 'a'.repeat(9000)),
  fc.constantFrom(...TEXTS),
  fc.constantFrom(...WRONG_TYPES),
);

/** An address is never left out, since its default might lead elsewhere. */
function addresses(good) {
  const paths = ['/%00', '/%zz', '/\0', '/😀', '/?a=1#b', '/{id}', `/${'a'.repeat(2000)}`];
  const onTheMock = /^http:\/\/127\.0\.0\.1:\d+/.test(good) ? paths.map((path) => good + path) : [];
  return fc.constantFrom(...NOWHERE, ...onTheMock);
}

export function spoilersOf({ name, schema, good }) {
  if (name === undefined) return fc.constantFrom(...ODD_NAMES);
  if (isAddress(name, schema) || (typeof good === 'string' && good.includes('://')))
    return Array.isArray(good) ? fc.constantFrom([], [null], {}) : addresses(good);
  return fc.oneof({ arbitrary: edges(schema, good), weight: 2 }, anything);
}
