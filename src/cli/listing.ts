import { AdminClient, type List, type Options, type Query, queryOf } from './admin-client.ts';
import { printJson, table } from './output.ts';

type PageOptions = Options & { limit?: string; cursor?: string };

/** Prints one page as a table, and how to get the next. */
export async function list<T>(
  path: string,
  options: PageOptions,
  toRow: (item: T) => Record<string, unknown>,
  filters: Query = {},
  none?: string,
): Promise<void> {
  const query = queryOf({ ...filters, limit: options.limit, cursor: options.cursor });
  const page = await new AdminClient(options).inShop<List<T>>('GET', `${path}?${query}`);
  if (options.json) return printJson(page);
  console.log(
    page.data.length > 0 ? table(page.data.map(toRow)) : (none ?? `No ${path.split('/').at(-1)} in ${options.shop}.`),
  );
  if (page.next_cursor) console.log(`More: add --cursor ${JSON.stringify(page.next_cursor)}`);
}
