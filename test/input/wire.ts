// Writes a request out and sends it, without the tidying that a client would do.
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

export const textOf = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

/** Half a surrogate pair goes as the bytes that UTF-8 forbids, and an escape that is broken stays so. */
const escaped = (value) =>
  Array.from(textOf(value ?? ''), (letter) => {
    if (!letter.isWellFormed()) return '%ED%A0%80';
    return letter === '%' ? letter : encodeURIComponent(letter);
  }).join('');

const given = (fields) => Object.entries(fields ?? {}).filter(([, value]) => value !== undefined);

const formOf = (fields) =>
  given(fields)
    .flatMap(([name, value]) => [value].flat().map((each) => `${escaped(name)}=${escaped(each)}`))
    .join('&');

const cell = (value) => `"${textOf(value ?? '').replaceAll('"', '""')}"`;
const csvOf = (row) => [Object.keys(row ?? {}), Object.values(row ?? {})].map((line) => line.map(cell)).join('\n');

const ENCODINGS = {
  json: ['application/json', (body) => JSON.stringify(body) ?? ''],
  form: ['application/x-www-form-urlencoded', formOf],
  csv: ['application/octet-stream', csvOf],
};

const inserted = (bytes) => (body) => {
  const at = body.indexOf('"') + 1;
  return Buffer.concat([body.subarray(0, at), Buffer.from(bytes), body.subarray(at)]);
};

/** What can be wrong with a body's bytes, whatever they say. */
export const DAMAGE = {
  'cut short': (body) => body.subarray(0, body.length / 2),
  'left out': () => Buffer.alloc(0),
  'not UTF-8': inserted([0xff, 0xc3]),
  'with a surrogate in UTF-8': inserted([0xed, 0xa0, 0x80]),
  'with a NUL': inserted([0]),
  'in UTF-16': (body) => Buffer.from(`\ufeff${body}`, 'utf16le'),
  'with an endless number': (body) => Buffer.from(String(body).replace(/":\d+/, '":1e999')),
};

/** Node refuses to send what HTTP cannot carry. */
const headerOf = (value) =>
  Buffer.from(textOf(value))
    .toString('latin1')
    .replace(/[^\t -~\x80-\xff]/g, '');

/** Idempotency keys are made as a request leaves, so that a good one can be used again. */
export const NEW_KEY = 'a-new-key';

export async function transmit(server, route, { params, query, headers, body, damage }) {
  const { method, encoding = 'json', wrap = (same) => same, sign } = route;
  const fresh = (written) => written.replaceAll(NEW_KEY, randomUUID());
  const [type, encode] = ENCODINGS[encoding];
  const whole = method === 'GET' ? undefined : Buffer.from(fresh(encode(wrap(body))));
  const bytes = damage ? DAMAGE[damage](whole) : whole;
  const all = {
    // Limits go by address.
    'x-forwarded-for': `10.${randomBytes(3).join('.')}`,
    ...(bytes && { 'content-type': type, 'content-length': bytes.length, ...sign?.(bytes) }),
  };
  for (const [name, value] of given(headers)) all[name] = fresh(headerOf(value));
  const path = `${route.path.replace(/\{(.+?)\}/g, (_, name) => escaped(params[name]))}?${formOf(query)}`;
  const [response] = await once(request(server.url, { method, path, headers: all }).end(bytes), 'response');
  return { status: response.statusCode, text: await text(response) };
}
