import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { parse } from 'yaml';

export const VERSIONS = ['2025-09-29', '2025-12-12', '2026-01-16', '2026-01-30', '2026-04-17'];
export const NEWEST = '2026-04-17';

export const SPEC_DIR = resolve(process.env.ACP_SPEC_DIR ?? '../shared/reference/acp');
export const specIsPresent = existsSync(join(SPEC_DIR, 'spec'));

export const readSpecFile = (...path) => JSON.parse(readFileSync(join(SPEC_DIR, ...path), 'utf8'));

const ajv = addFormats(new Ajv({ strict: false }));

/** Two errata of 2025-09-29: a keyword that its JSON Schema draft forbids, and a base that forbids `order`. */
function patched(version, schema) {
  const { Item, CheckoutSessionBase } = schema.$defs;
  if (version === '2025-09-29' && Item) {
    delete Item.properties.quantity.exclusiveMinimum;
    CheckoutSessionBase.properties.order = { $ref: '#/$defs/Order' };
  }
  return { ...schema, $id: undefined };
}

/** What is wrong with a value, by the official schema of that version. Empty when nothing is. */
export function faultsIn(value, version, definition, file = 'agentic_checkout') {
  // Under their own names, so that a cart can refer to the checkout's file.
  const keyOf = (name) => `https://acp.example/${version}/schema.${name}.json`;
  for (const name of new Set([file, 'agentic_checkout'])) {
    if (keyOf(name) in ajv.schemas) continue;
    ajv.addSchema(patched(version, readSpecFile('spec', version, 'json-schema', `schema.${name}.json`)), keyOf(name));
  }
  const validate = ajv.getSchema(`${keyOf(file)}#/$defs/${definition}`);
  return validate(value) ? [] : validate.errors;
}

/** Only the OpenAPI files describe events. The newest refers to the checkout file for its order. */
export function faultsInEvent(value, version) {
  const keyOf = (file) => `https://acp.example/${version}/openapi.${file}.yaml`;
  for (const file of ['agentic_checkout_webhook', ...(version === NEWEST ? ['agentic_checkout'] : [])]) {
    if (keyOf(file) in ajv.schemas) continue;
    const path = join(SPEC_DIR, 'spec', version, 'openapi', `openapi.${file}.yaml`);
    ajv.addSchema({ components: parse(readFileSync(path, 'utf8')).components }, keyOf(file));
  }
  const validate = ajv.getSchema(`${keyOf('agentic_checkout_webhook')}#/components/schemas/WebhookEvent`);
  return validate(value) ? [] : validate.errors;
}
