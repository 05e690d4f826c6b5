import { isRead, TOOLS, type Tool } from '../tools.ts';

/** `read` is the tools of the read class, and `book` all the others. */
export const SCOPES = ['read', 'book'] as const;

export type Scope = (typeof SCOPES)[number];

/** Read tools that show nobody's data. A new tool is closed to strangers until it is named here. */
const PUBLIC_READS = new Set([
  'resolve_place',
  'search_products',
  'search_flights',
  'search_multi_city_flights',
  'search_stays',
  'search_cars',
  'get_flight_details',
  'check_flight_availability',
  'get_available_seats',
  'get_addons',
]);

export const PUBLIC_TOOLS: Tool[] = TOOLS.filter((tool) => PUBLIC_READS.has(tool));

export const scopeOf = (tool: Tool): Scope => (isRead(tool) ? 'read' : 'book');

export const toolsIn = (scopes: readonly string[]): Tool[] => TOOLS.filter((tool) => scopes.includes(scopeOf(tool)));
