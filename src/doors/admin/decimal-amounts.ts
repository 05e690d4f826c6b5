import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { NOT_MINOR_UNITS } from '../../shops/fields.ts';
import { jsonPath } from '../http/validation.ts';

/** Matches `5.00`. It does not match `500.0`, which is how Python and Java serialise the float 500. */
const DECIMAL_INTEGER = /\d\.00+(?!\d)/;

/** A reviver that replaces a number which matches `DECIMAL_INTEGER` with its source text. */
const keepDecimalSource = (_key: string, value: unknown, { source = '' }: { source?: string } = {}): unknown =>
  typeof value === 'number' && DECIMAL_INTEGER.test(source) ? source : value;

/** Returns the path of the first minor-unit amount that `issues` rejects for being text that matches `DECIMAL_INTEGER`. */
function findDecimalAmount(issues: z.core.$ZodIssue[]): PropertyKey[] | undefined {
  for (const issue of issues) {
    if (issue.message === NOT_MINOR_UNITS && DECIMAL_INTEGER.test(JSON.stringify(issue.input ?? null)))
      return issue.path;
    const nestedPath = issue.code === 'invalid_union' ? findDecimalAmount(issue.errors.flat()) : undefined;
    if (nestedPath) return [...issue.path, ...nestedPath];
  }
  return undefined;
}

/** Throws if the JSON body has `5.00` where `schema` expects minor units. Parsed, it would be 5 cents. */
export function rejectDecimalAmounts({ rawBody }: FastifyRequest, schema: z.ZodType | undefined): void {
  const text = rawBody?.toString() ?? '';
  if (!schema || !DECIMAL_INTEGER.test(text)) return;
  const { error } = schema.safeParse(JSON.parse(text, keepDecimalSource), { reportInput: true });
  const path = error && findDecimalAmount(error.issues);
  if (!path) return;
  const param = jsonPath(path);
  throw new Refusal('invalid', 'invalid', `${param.slice(2)} has a decimal point. It ${NOT_MINOR_UNITS}.`, param);
}
