// MCP Apps: pages that a host shows in a frame beside a tool's result. Every flow also works without them.
import { readFileSync } from 'node:fs';
import { type Resource, ResourceNotFoundError, type TextResourceContents } from '@modelcontextprotocol/server';
import escapeHtml from 'escape-html';
import type { Tool } from '../../authority/tools.ts';
import { exponentOf } from '../../core/money.ts';
import { shipped } from '../../platform/shipped.ts';
import { onlySearches, type Shop } from '../../shops/shop.ts';
import { paletteOf } from '../pages/palette.ts';

const MIME_TYPE = 'text/html;profile=mcp-app';

const asset = (name: string) => readFileSync(shipped(`assets/mcp/${name}`), 'utf8');

/** A view is one document, so its modules are joined into one scope, each after those that it imports. */
const scriptOf = (modules: string[]) =>
  modules.map((name) => asset(`${name}.js`).replace(/^import [^;]+;\n/gm, '')).join('\n');

const defineView = (name: string, title: string, imports: string[], tools: Tool[]) => ({
  resource: { uri: `ui://tillgate/${name}`, name, title, mimeType: MIME_TYPE },
  tools,
  script: scriptOf(['host', ...imports, name]),
});

const STYLESHEET = asset('view.css');

const VIEWS = [
  defineView('offers', 'Offers', ['travel'], ['search_flights', 'search_multi_city_flights', 'search_stays']),
  defineView('seats', 'Seat map', ['travel'], ['get_available_seats']),
  defineView(
    'checkout',
    'Checkout summary',
    ['travel', 'payment-sheet'],
    [
      'create_checkout_session',
      'update_checkout_session',
      'create_booking_checkout',
      'update_booking_checkout',
      'select_seats',
      'hold_itinerary',
    ],
  ),
];

export const viewOf = (tool: Tool): string | undefined => VIEWS.find(({ tools }) => tools.includes(tool))?.resource.uri;

export const listViews = (): Resource[] => VIEWS.map(({ resource }) => resource);

/** A view loads nothing, so it declares no origin and the host's strictest policy holds. */
export function readView(uri: string, shop: Shop): TextResourceContents {
  const view = VIEWS.find(({ resource }) => resource.uri === uri);
  if (!view) throw new ResourceNotFoundError(uri);
  const { brand, ink } = paletteOf(shop.brand.color);
  const { currency } = shop.priceList;
  const text = `<!doctype html>
<html lang="en" style="--brand: ${brand}; --ink: ${ink}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${view.resource.title}</title>
<style>${STYLESHEET}</style>
<main data-shop="${escapeHtml(shop.name)}" data-currency="${currency}" data-exponent="${exponentOf(currency)}"${onlySearches(shop) ? ' data-search-only' : ''}></main>
<script type="module">${view.script}</script>
</html>`;
  return { uri, mimeType: MIME_TYPE, text, _meta: { ui: { prefersBorder: true, csp: {} } } };
}
