import { z } from 'zod';
import { CONTRACT, MAX_REPLY_BYTES } from './contract.ts';

const ABOUT = `Tillgate POSTs every call to the one URL in the shop's settings, and the body's \`type\` says which it is. \
Only \`commit\` is required. Each request is signed as in Standard Webhooks (https://www.standardwebhooks.com): verify \
the raw bytes, and refuse a timestamp more than five minutes off. Every decision, yes or no, is a 200 of at most \
${MAX_REPLY_BYTES} bytes. Ignore fields that you do not know.`;

const header = (name: string, description: string) => ({
  name,
  in: 'header',
  required: true,
  description,
  schema: { type: 'string' },
});

const PARAMETERS = {
  Id: header('webhook-id', 'New for each request, a repeated one too. Tell repeats by their `reference`.'),
  Timestamp: header('webhook-timestamp', 'Unix seconds.'),
  Signature: header('webhook-signature', '`v1,` and the base64 HMAC-SHA256 of `{id}.{timestamp}.{body}`.'),
};

const FAILURES = {
  401: { description: 'The signature is wrong or stale, and nothing was done. So too with 403 and 429.' },
  501: { description: 'This call is not implemented.' },
  default: { description: 'It may or may not have taken effect.' },
};

/** The contract as openapi/backend.json publishes it. The calls go out from Tillgate, so OpenAPI has them as webhooks. */
export function backendOpenApi(): object {
  const schemas = {};
  const content = (schema: z.ZodType) => {
    const { $schema: _, $defs, ...rest } = z.toJSONSchema(schema, { io: 'input' });
    Object.assign(schemas, $defs);
    return { 'application/json': { schema: rest } };
  };
  const webhooks = Object.entries(CONTRACT).map(([name, { request, reply, ...words }]) => {
    const post = {
      operationId: name,
      ...words,
      parameters: Object.keys(PARAMETERS).map((key) => ({ $ref: `#/components/parameters/${key}` })),
      requestBody: { required: true, content: content(request) },
      responses: { 200: { description: 'The answer.', content: content(reply) }, ...FAILURES },
    };
    return [name, { post }];
  });
  const document = {
    openapi: '3.1.0',
    info: { title: "A merchant's backend for Tillgate", version: '1', description: ABOUT },
    webhooks: Object.fromEntries(webhooks),
    components: { parameters: PARAMETERS, schemas },
  };
  return JSON.parse(JSON.stringify(document).replaceAll('"#/$defs/', '"#/components/schemas/'));
}
