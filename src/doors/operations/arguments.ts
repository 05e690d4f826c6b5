import { z } from 'zod';

type Schema = z.core.$ZodType;
type Definition = z.core.$ZodTypes['_zod']['def'];

/** An integer's text has no decimal point: "5.00" for an amount in minor units must not become 5. */
const INTEGER_TEXT = /^\s*[-+]?\d+\s*$/;
const NUMBER_TEXT = /^\s*[-+]?\d+(\.\d+)?\s*$/;
const BOOLEAN_TEXTS = new Map([
  ['true', true],
  ['false', false],
]);

const getDefinition = (schema: Schema): Definition => (schema as z.core.$ZodTypes)._zod.def;

/** Returns the schema that decides the JSON type of `schema`, inside any optional, default, preprocess or pipe. */
function unwrapSchema(schema: Schema): Schema {
  const definition = getDefinition(schema);
  if ('innerType' in definition) return unwrapSchema(definition.innerType);
  if (definition.type !== 'pipe') return schema;
  return unwrapSchema(getDefinition(definition.in).type === 'transform' ? definition.out : definition.in);
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function coerceText(schema: Schema, text: string): unknown {
  if (schema instanceof z.ZodBoolean) return BOOLEAN_TEXTS.get(text.trim().toLowerCase()) ?? text;
  if (!(schema instanceof z.ZodNumber)) return text;
  return (schema.format?.includes('int') ? INTEGER_TEXT : NUMBER_TEXT).test(text) ? Number(text) : text;
}

/**
 * Returns `given` in the form that `inputSchema` expects. An optional field is removed if it is `null`, `""`, `[]` or
 * an object of only such values, except for `[]` at one of the JSONPaths in `emptyListPaths`. Text becomes a number or a
 * boolean where the schema expects one. Any other value is left for validation to report.
 */
export function normaliseArguments(inputSchema: Schema, given: unknown, emptyListPaths: string[] = []): unknown {
  function isEmpty(value: unknown, path: string): boolean {
    if (Array.isArray(value)) return value.length === 0 && !emptyListPaths.includes(path);
    if (isRecord(value)) return Object.entries(value).every(([name, field]) => isEmpty(field, `${path}.${name}`));
    return value === null || value === '';
  }

  function normaliseValue(wrappedSchema: Schema, value: unknown, path: string): unknown {
    const schema = unwrapSchema(wrappedSchema);
    if (typeof value === 'string') return coerceText(schema, value);
    if (schema instanceof z.ZodArray && Array.isArray(value))
      return value.map((element) => normaliseValue(schema.element, element, path));
    if (!(schema instanceof z.ZodObject && isRecord(value))) return value;
    const entries = Object.entries(value).flatMap(([name, field]): [string, unknown][] => {
      if (!Object.hasOwn(schema.shape, name)) return [[name, field]];
      const [fieldSchema, fieldPath] = [schema.shape[name], `${path}.${name}`];
      if (isEmpty(field, fieldPath) && z.safeParse(fieldSchema, undefined).success) return [];
      return [[name, normaliseValue(fieldSchema, field, fieldPath)]];
    });
    return Object.fromEntries(entries);
  }

  return normaliseValue(inputSchema, given, '$');
}
