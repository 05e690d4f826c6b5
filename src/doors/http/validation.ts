import type { FastifySchemaCompiler } from 'fastify';
import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { plainWords } from './plain-words.ts';

function step(key: PropertyKey): string {
  if (typeof key === 'number') return `[${key}]`;
  const name = String(key);
  return /^[A-Za-z_]\w*$/.test(name) ? `.${name}` : `[${JSON.stringify(name.slice(0, 100))}]`;
}

export const jsonPath = (path: readonly PropertyKey[]): string => `$${path.map(step).join('')}`;

const valueAt = (input: unknown, path: readonly PropertyKey[]): unknown =>
  path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], input);

/** Whether `schema` reports no issue at `path` once that property is removed from `input`. */
function canOmitProperty(schema: z.ZodType, input: unknown, path: readonly PropertyKey[]): boolean {
  const propertyName = path.at(-1);
  if (typeof propertyName !== 'string') return false;
  const copy = structuredClone(input);
  Reflect.deleteProperty(valueAt(copy, path.slice(0, -1)) as object, propertyName);
  return !schema.safeParse(copy).error?.issues.some((issue) => jsonPath(issue.path) === jsonPath(path));
}

/** Names the first field that is wrong. It never quotes the value, which may be a secret. */
function buildRefusal(schema: z.ZodType, issue: z.core.$ZodIssue, input: unknown): Refusal {
  const unknown = issue.code === 'unrecognized_keys';
  const path = unknown ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  const param = jsonPath(path);
  const name = param.replace(/^\$\.?/, '') || 'The body';
  if (unknown) return new Refusal('invalid', 'invalid', `${name} is not a known field. Check its spelling.`, param);
  if (issue.code !== 'custom' && valueAt(input, path) === undefined) {
    return new Refusal('invalid', 'missing', `${name} is required.`, param);
  }
  if (issue.code === 'invalid_type' && path.length > 0 && valueAt(input, path) === null) {
    const advice = canOmitProperty(schema, input, path) ? 'Give a value, or leave it out.' : 'Give a value.';
    return new Refusal('invalid', 'invalid', `${name} may not be null. ${advice}`, param);
  }
  const joint = /^[a-z]/.test(issue.message) ? ' ' : ': ';
  const code = (issue.code === 'custom' && issue.params?.code) || 'invalid';
  return new Refusal('invalid', code, `${name}${joint}${issue.message.replace(/\.?$/, '.')}`, param);
}

/** Each is compiled when it is first needed, so that starting up pays for none. */
const compiled = new WeakMap<z.ZodType, z.ZodType>();

export function check<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> | Refusal {
  if (!compiled.has(schema)) compiled.set(schema, z.compile(schema));
  // The compiled parser stops at the first fault. Only then does zod read its options, and describe what is wrong.
  const result = (compiled.get(schema) as Schema).safeParse(input, { error: plainWords });
  return result.success ? result.data : buildRefusal(schema, result.error.issues[0] as z.core.$ZodIssue, input);
}

export const validatorCompiler: FastifySchemaCompiler<z.ZodType> =
  ({ schema }) =>
  (input) => {
    const checked = check(schema, input ?? {});
    return checked instanceof Refusal ? { error: checked } : { value: checked };
  };
