// Turns a good request into one with a single thing wrong.
import * as fc from 'fast-check';
import { slotsOf } from './slots.ts';
import { spoilersOf } from './values.ts';
import { DAMAGE } from './wire.ts';

/** Any route may be sent these. */
const HEADERS = [
  'request-id',
  'agent-session-id',
  'user-agent',
  'accept',
  'cookie',
  'origin',
  'host',
  'content-type',
  'x-forwarded-for',
];

function slotsIn(request, part, schema = {}, mock) {
  const good =
    part === 'headers'
      ? { ...Object.fromEntries(HEADERS.map((name) => [name, 'a=1'])), ...request.headers }
      : request[part];
  const slots = good === undefined ? [] : slotsOf(schema, good, part, mock);
  const named = slots.filter(({ path, name }) => part === 'body' || (path && (name !== undefined || part === 'query')));
  return named.map((slot) =>
    spoilersOf(slot).map((odd) => ({
      request: {
        ...request,
        [part]: part === 'headers' ? { ...request.headers, [slot.name]: odd } : slot.filledWith(odd),
      },
      spoilt: `${part}${slot.path} = ${JSON.stringify(odd)?.slice(0, 80)}`,
    })),
  );
}

/** Answers how many places the request has, and an arbitrary of its spoilt forms. Most are spoilt in the body or the query. */
export function spoiling({ method, path }, schemas, given, mock) {
  const params = Object.fromEntries(Object.entries(given.params ?? {}).filter(([name]) => path.includes(`{${name}}`)));
  const request = { query: {}, ...given, params, body: method === 'GET' ? undefined : given.body };
  const [inPath, inQuery, inHeaders, inBody] = ['params', 'query', 'headers', 'body'].map((part) =>
    slotsIn(request, part, schemas[part], mock),
  );
  const damaged = Object.keys(inBody.length > 0 ? DAMAGE : {}).map((damage) =>
    fc.constant({ request: { ...request, damage }, spoilt: `a body ${damage}` }),
  );
  const fields = [...inQuery, ...inBody];
  const choices = [
    [fields, Math.min(4 * fields.length, 40)],
    [inPath, 4],
    [inHeaders, 4],
    [damaged, 2],
  ].filter(([slots]) => slots.length > 0);
  return {
    places: fields.length,
    arbitrary: fc.oneof(...choices.map(([slots, weight]) => ({ arbitrary: fc.oneof(...slots), weight }))),
  };
}
