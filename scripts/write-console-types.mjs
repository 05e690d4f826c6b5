// Writes the console's types for the admin API from the OpenAPI file, which is made from the routes' zod schemas.
import { readFile, writeFile } from 'node:fs/promises';
import { compile } from 'json-schema-to-typescript';

const source = process.argv[2] ?? new URL('../openapi/tillgate.json', import.meta.url);
const { paths, components } = JSON.parse(await readFile(source, 'utf8'));

const object = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });
const schemaOf = (part) => part?.content?.['application/json']?.schema ?? {};

function describe({ parameters = [], requestBody, responses }) {
  const query = parameters.filter((parameter) => parameter.in === 'query').map(({ name, schema }) => [name, schema]);
  return object({
    query: object(Object.fromEntries(query), []),
    body: schemaOf(requestBody),
    answer: schemaOf(responses[200] ?? responses[201]),
  });
}

// A route is named as the docs name it: GET {s}/orders/{id}.
const routes = Object.entries(paths)
  .filter(([path]) => path.startsWith('/admin/v1/'))
  .flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [
      `${method.toUpperCase()} ${path.replace('/admin/v1', '').replace('/shops/{shop}', '{s}')}`,
      describe(operation),
    ]),
  );

const options = { additionalProperties: false, ignoreMinAndMaxItems: true, format: false };
const types = await compile({ ...object(Object.fromEntries(routes)), components }, 'Routes', options);
await writeFile(new URL('../console/api/generated.d.ts', import.meta.url), types);
