// Every route to be spoilt, with the schema of each part of its request and a way to make a good one.
import { isRead } from '../../src/authority/tools.ts';
import { OPERATIONS } from '../../src/doors/operations/catalogue.ts';
import { mcp, resultOf } from '../oauth/connector.ts';
import { NEWEST } from '../support/acp-spec.ts';
import { ADMIN_KEY } from '../support/installation.ts';
import { DOCUMENTED } from './documented.ts';
import { OPENAPI, sampleOf } from './slots.ts';
import { TOOL_CALLS } from './tool-calls.ts';
import { UNDOCUMENTED } from './undocumented.ts';
import { WEBHOOKS } from './webhooks.ts';
import { NEW_KEY } from './wire.ts';

function objectOf(parameters, place) {
  const here = parameters.filter((parameter) => parameter.in === place);
  const nameOf = ({ name }) => (place === 'header' ? name.toLowerCase() : name);
  return {
    type: 'object',
    properties: Object.fromEntries(here.map((parameter) => [nameOf(parameter), parameter.schema])),
    required: here.filter(({ required }) => required).map(nameOf),
  };
}

function documented(method, path, { parameters = [], requestBody, security = [] }) {
  const name = `${method} ${path.replace('/admin/v1/shops/{shop}', 'S')}`;
  const { good = () => ({}), ...known } = DOCUMENTED[name] ?? {};
  const schemas = {
    params: objectOf(parameters, 'path'),
    query: objectOf(parameters, 'query'),
    headers: objectOf(parameters, 'header'),
    body: requestBody?.content['application/json'].schema,
  };
  async function goodRequest(shop, mock) {
    const { id, params, headers, ...parts } = await good(shop, mock);
    const bearer = security[0]?.key ? shop.agent.key : ADMIN_KEY;
    return {
      query: sampleOf(schemas.query, '', mock),
      body: schemas.body && sampleOf(schemas.body, '', mock),
      ...parts,
      params: { shop: shop.id, id, ...params },
      headers: { authorization: `Bearer ${bearer}`, 'api-version': NEWEST, 'idempotency-key': NEW_KEY, ...headers },
    };
  }
  return { name, method, path, shops: ['goods'], ...known, schemas: () => schemas, good: goodRequest };
}

const overMcp = (name, shops, good, more) => ({
  name: `MCP's ${name}`,
  method: 'POST',
  path: '/shops/{shop}/mcp',
  shops,
  good: async (shop) => ({
    params: { shop: shop.id },
    headers: { authorization: `Bearer ${shop.agent.key}`, 'mcp-protocol-version': '2025-11-25' },
    body: await good(shop),
  }),
  ...more,
});

const message = (method, params) => ({ jsonrpc: '2.0', id: 1, method, params });

const tool = ({ name }) =>
  overMcp(name, ...TOOL_CALLS[name], {
    reads: isRead(name),
    wrap: (input) => message('tools/call', { name, arguments: input }),
    async schemas({ server, agent }) {
      const { tools } = resultOf(await mcp(`${server.url}/mcp`, agent.key));
      return { body: tools.find((listed) => listed.name === name).inputSchema };
    },
  });

const MESSAGES = {
  initialize: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
  'tools/list': { cursor: '1' },
  'tools/call': { name: 'search_products', arguments: {}, _meta: { 'openai/session': 'one', progressToken: 1 } },
  'resources/read': { uri: 'ui://tillgate/checkout' },
};

const operations = Object.entries(OPENAPI.paths)
  .filter(([path]) => !path.startsWith('/webhooks/'))
  .flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, each]) => documented(method.toUpperCase(), path, each)),
  );

const movesTheClock = ({ path }) => path.endsWith('/sandbox/clock');

export const ROUTES = [
  // First, while the inbox that they read is short.
  ...UNDOCUMENTED,
  ...operations.filter((route) => !movesTheClock(route)),
  ...OPERATIONS.map(tool),
  ...Object.entries(MESSAGES).map(([method, params]) => overMcp(method, ['goods'], () => message(method, params))),
  ...WEBHOOKS,
  ...operations.filter(movesTheClock),
];
