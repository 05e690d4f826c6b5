import { isUtf8 } from 'node:buffer';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Refusal } from '../../core/refusal.ts';
import { isStorable } from '../../platform/storable.ts';
import { jsonPath } from './validation.ts';

export const MAX_BODY_BYTES = 1024 * 1024;
const MAX_DEPTH = 16;
/** Validation describes every wrong value before the first is reported, and a megabyte can hold half a million. */
const MAX_VALUES_PER_MIB = 50_000;
const UNSTORABLE = 'may not hold a NUL or half of a surrogate pair.';

declare module 'fastify' {
  interface FastifyRequest {
    /** The bytes of a JSON body, which is what a signature covers. */
    rawBody?: Buffer;
    /** How many values a JSON body holds. */
    bodyValues: number;
  }
}

/** Answers how many there are. */
function checkValues(body: unknown, maxValues: number): number {
  const path: PropertyKey[] = [];
  const refuse = (message: string) => new Refusal('invalid', 'invalid', message, jsonPath(path));
  let count = 0;

  function visit(value: unknown): void {
    if (++count > maxValues) throw refuse(`A body may hold ${maxValues} values at most.`);
    if (typeof value === 'string' && !isStorable(value)) throw refuse(`Text ${UNSTORABLE}`);
    if (typeof value !== 'object' || value === null) return;
    if (path.length >= MAX_DEPTH) throw refuse(`JSON may be nested ${MAX_DEPTH} deep at most.`);
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      path.push(key);
      if (typeof key === 'string' && !isStorable(key)) throw refuse(`A field's name ${UNSTORABLE}`);
      visit(Reflect.get(value, key));
      path.pop();
    }
  }
  visit(body);
  return count;
}

function parse(bytes: Buffer, encoding = 'identity'): unknown {
  try {
    return JSON.parse(isUtf8(bytes) ? bytes.toString() : '');
  } catch {
    // The parser's own message quotes the body, which may hold a card number.
    const advice = encoding === 'identity' ? '' : ' Send it as it is, with no Content-Encoding.';
    throw new Refusal('invalid', 'invalid_json', `The body is not valid JSON in UTF-8.${advice}`);
  }
}

/** JSON is the only body that the APIs take. An empty one counts as none. */
export function acceptJson(app: FastifyInstance): void {
  app.decorateRequest('rawBody', undefined);
  app.decorateRequest('bodyValues', 0);
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(
    'application/json',
    { parseAs: 'buffer' },
    async (request: FastifyRequest, bytes: Buffer) => {
      request.rawBody = bytes;
      if (bytes.length === 0) return undefined;
      const body = parse(bytes, request.headers['content-encoding']);
      request.bodyValues = checkValues(body, (MAX_VALUES_PER_MIB * request.routeOptions.bodyLimit) / 2 ** 20);
      return body;
    },
  );
}
