// Every byte of the tool list is paid for in each conversation, and some clients break on `$ref`.
import type { Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;
type ToolSchema = Tool['inputSchema'];

/** Bounds that a model meets without being told. They still hold, and a refusal states them. */
const UNSAID = new Set(['$schema', '$defs', 'id', 'minLength', 'maxLength', 'minItems', 'maxItems', 'propertyNames']);

function isWorthSaying(schema: Schema, keyword: string): boolean {
  if (keyword === 'pattern') return !schema.format;
  const value = schema[keyword];
  if (keyword === 'additionalProperties') return Boolean(value);
  return !UNSAID.has(keyword) && (typeof value !== 'number' || Math.abs(value) < Number.MAX_SAFE_INTEGER);
}

const mapValues = (schemas: object, change: (schema: Schema) => Schema) =>
  Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, change(schema)]));

function compact({ $ref, ...own }: Schema, definitions: Schema['$defs']): Schema {
  const inner = (schema: Schema) => compact(schema, definitions);
  if ($ref) return inner({ ...definitions?.[$ref.replace('#/$defs/', '')], ...own });
  const said = Object.entries(own).filter(([keyword]) => isWorthSaying(own, keyword));
  return Object.fromEntries(
    said.map(([keyword, value]) => {
      if (keyword === 'properties') return [keyword, mapValues(value as object, inner)];
      if (['anyOf', 'oneOf', 'allOf'].includes(keyword)) return [keyword, (value as Schema[]).map(inner)];
      const nested = ['items', 'additionalProperties'].includes(keyword) && typeof value === 'object';
      return [keyword, nested ? inner(value as Schema) : value];
    }),
  );
}

const jsonOf = (schema: z.ZodObject): Schema => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });

/** That there may be no other field is said once, at the top. */
export function inputSchemaOf(input: z.ZodObject): ToolSchema {
  const json = jsonOf(input);
  const closed = json.additionalProperties === false && { additionalProperties: false };
  return { ...compact(json, json.$defs), ...closed } as ToolSchema;
}

/** Fields that many answers repeat, and that no later call takes anything from. */
const FOR_SHOW = /_display$|^(totals|lines|messages|links)$/;

/**
 * The top-level fields of every success, and its receipt; the OpenAPI file has the rest. None is listed as required,
 * since 1.x clients hold an error result to this schema too.
 */
export function outputSchemaOf(output: z.ZodObject): ToolSchema {
  const json = jsonOf(output);
  const { properties = {}, required = [] } = compact(json, json.$defs);
  const listed = Object.entries(properties).filter(
    ([name]) => name === 'order' || (required.includes(name) && !FOR_SHOW.test(name)),
  );
  return {
    type: 'object',
    properties: mapValues(Object.fromEntries(listed), ({ type }) => (type ? { type } : {})),
  } as ToolSchema;
}
