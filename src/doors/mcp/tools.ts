import type { Tool as Listing, ToolAnnotations } from '@modelcontextprotocol/server';
import { bindingsFor, toolsUnder } from '../../authority/bindings.ts';
import { PUBLIC_TOOLS, scopeOf } from '../../authority/oauth/scopes.ts';
import { isRead, TOOL_CLASSES, type Tool } from '../../authority/tools.ts';
import { onlySearches } from '../../shops/shop.ts';
import type { Services } from '../door.ts';
import { OPERATIONS } from '../operations/catalogue.ts';
import type { Operation } from '../operations/operation.ts';
import { inputSchemaOf, outputSchemaOf } from './schemas.ts';
import { SEARCH_DESCRIPTIONS } from './search-only.ts';
import { viewOf } from './views.ts';
import { isOffered, type Visit } from './visit.ts';

function annotationsOf(tool: Tool): ToolAnnotations {
  const commits = TOOL_CLASSES[tool] === 'commit';
  return {
    readOnlyHint: isRead(tool),
    destructiveHint: commits || tool === 'cancel_checkout_session',
    idempotentHint: true,
    openWorldHint: commits,
  };
}

function describe({ name, title, description, input, abridged, output }: Operation): Listing {
  const resourceUri = viewOf(name);
  return {
    name,
    title,
    description,
    inputSchema: inputSchemaOf(abridged ?? input),
    outputSchema: outputSchemaOf(output),
    annotations: annotationsOf(name),
    ...(resourceUri && { _meta: { ui: { resourceUri } } }),
  };
}

const LISTINGS = new Map(OPERATIONS.map((operation) => [operation, describe(operation)]));

/** ChatGPT offers a sign-in only for a tool that says it needs one. */
function securitySchemesOf(tool: Tool): object[] {
  const oauth = { type: 'oauth2', scopes: [scopeOf(tool)] };
  return PUBLIC_TOOLS.includes(tool) ? [{ type: 'noauth' }, oauth] : [oauth];
}

/**
 * What the endpoint, the credential, its policies and the shop all have. A stranger is also shown what signing in would
 * give, since calling such a tool is what starts a sign-in.
 */
export async function listTools(services: Services, { caller, operations }: Visit): Promise<Listing[]> {
  const { key, shop } = caller;
  const { bindings } = await bindingsFor(services, [caller]);
  const shown = key.anonymous ? { ...key, settings: { ...key.settings, tools: undefined } } : key;
  const granted = toolsUnder(shown, bindings, services.clock.nowMs());
  const allowed = [...LISTINGS].filter(([{ name }]) => operations.has(name) && granted.includes(name));
  const offered = await Promise.all(allowed.map(([operation]) => isOffered(services, caller, operation)));
  const mixed = shop.mcp?.anonymous_reads && (key.anonymous || key.person);
  return allowed
    .filter((_, index) => offered[index])
    .map(([{ name }, listing]) => ({
      ...listing,
      ...(onlySearches(shop) && { description: SEARCH_DESCRIPTIONS[name] }),
      ...(mixed && { securitySchemes: securitySchemesOf(name) }),
    }));
}
