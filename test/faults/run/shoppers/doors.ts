import { VERSIONS } from '../../../support/acp-spec.ts';
import { totalOf } from '../../../support/agent.ts';
import { send } from '../../../support/http.ts';

// A door turns one call of a tool into one request, and answers `{ body, code }`. Only a refusal has a code.

const refusalIn = ({ status, body }) => ({ body, code: status < 400 ? undefined : body.code });

const authorised = (agent, headers) => ({ authorization: `Bearer ${agent.key}`, ...headers });

/** ACP's binding keeps the key in `meta`, and other tools beside their input. */
function argumentsOf(tool, input, key) {
  if (tool.endsWith('_checkout_session')) return { ...input, meta: { idempotency_key: key } };
  return /^(search|get|check)_/.test(tool) ? input : { ...input, idempotency_key: key };
}

async function rest(agent, tool, input, { key, ...headers }) {
  const request = { body: argumentsOf(tool, input, key), headers: authorised(agent, headers) };
  return refusalIn(await send('POST', `${agent.server.url}/v1/${tool}`, request));
}

async function mcp(agent, tool, input, { key, ...headers }) {
  const params = { name: tool, arguments: argumentsOf(tool, input, key) };
  const { status, body } = await send('POST', `${agent.server.url}/mcp`, {
    body: { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
    headers: authorised(agent, headers),
  });
  const content = body.result?.structuredContent;
  if (!content)
    return {
      body,
      code: body.error?.data?.code ?? { 500: 'internal_error', 503: 'database_unavailable' }[status] ?? `mcp_${status}`,
    };
  // A commit that came to nothing is an error too, but shows its checkout.
  return { body: content, code: body.result.isError && !content.status ? content.code : undefined };
}

async function acp(agent, tool, { id, payload }, options) {
  const [verb] = tool.split('_');
  const path = { create: '', get: `/${id}`, update: `/${id}` }[verb] ?? `/${id}/${verb}`;
  return refusalIn(await agent.call(verb === 'get' ? 'GET' : 'POST', `/checkout_sessions${path}`, payload, options));
}

export const TOOL_DOORS = [
  { name: 'REST', call: rest },
  { name: 'MCP', call: mcp },
];

export const ACP_DOORS = VERSIONS.map((version) => ({ name: `ACP ${version}`, version, call: acp }));

export const DOORS = [...ACP_DOORS, ...TOOL_DOORS];

/** A checkout in the same words, whichever door showed it. Undefined for any other answer. */
export function checkoutIn(answer) {
  const body = answer.pending ?? answer;
  if (!body.totals || answer.confirmed) return undefined;
  return {
    id: body.checkout_session_id ?? body.id,
    status: body.status,
    total: totalOf(body),
    quoteId: body.quote_id,
    orderId: body.order?.id ?? body.order?.order_id,
    approvalId: body.approvals?.find(({ status }) => status === 'pending')?.approval_id,
    page: /\/checkout\/cs_\w+\/\w+/.exec(body.continue_url ?? body.payment_url ?? JSON.stringify(body.messages))?.[0],
  };
}
