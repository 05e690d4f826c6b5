import { exponentOf, toDecimal } from '../core/money.ts';
import { bookingOf, paidMinor, refundedMinor, statusOf } from '../core/order.ts';
import { totalsOf } from '../core/quote.ts';
import { contactOf } from '../core/session.ts';
import type { Platform } from '../platform/platform.ts';
import { isoTime } from '../platform/time.ts';
import { catchUp } from './catching-up.ts';
import { type Found, find, type Search } from './finding.ts';
import { statusAt } from './progress.ts';

const ROWS_AT_ONCE = 250;
/** Without it, Excel reads the file in the machine's own code page. */
const BYTE_ORDER_MARK = '\ufeff';

const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/;
/** Where the list separator is a semicolon, Excel ignores our quotes, and begins a cell after each of these. */
const INNER_FORMULA = /(?<=[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;
/** Text that a spreadsheet would take for a number or a date, and lose part of: 02134, 1E5432, 12-10. */
const MISTAKEN = /^(0\d+|\d{12,}|\d+e[+-]?\d+|\d+[-/:]\d+([-/:]\d+)?)$/i;

const asText = (text = ''): string =>
  `"${FORMULA.test(text) || MISTAKEN.test(text) ? "'" : ''}${text.replace(INNER_FORMULA, "'").replaceAll('"', '""')}"`;

type Columns = Record<string, (found: Found, nowMs: number) => string>;

const text = (pick: (found: Found, nowMs: number) => string | undefined) => (found: Found, nowMs: number) =>
  asText(pick(found, nowMs));

const money = (pick: (found: Found) => number | undefined) => (found: Found) =>
  toDecimal(pick(found) ?? 0, exponentOf(found.session.quote.currency));

const quoted = (kind: 'shipping' | 'tax') =>
  money(({ session }) => totalsOf(session.quote).find((total) => total.kind === kind)?.amountMinor);

export const itemsOf = ({ session: { quote } }: Found): string =>
  quote.exchange?.summary ?? quote.lines.map(({ quantity, title }) => `${quantity} × ${title}`).join(', ');

const SHARED: Columns = {
  platform: text(({ platform }) => platform),
  key_id: text(({ session }) => session.keyId),
  buyer_name: text(({ session }) => contactOf(session).name),
  buyer_email: text(({ session }) => contactOf(session).email),
  country: text(({ session }) => session.intent.address?.country),
  postal_code: text(({ session }) => session.intent.address?.postalCode),
  items: text(itemsOf),
  currency: text(({ session }) => session.quote.currency),
};

const COLUMNS: Record<Search['list'], Columns> = {
  orders: {
    id: text(({ order }) => order?.id),
    created_at: text(({ session }) => isoTime(session.updatedAtMs)),
    status: text(({ order }) => order && statusOf(order)),
    confirmation_code: text(({ order }) => order && bookingOf(order)?.confirmationCode),
    ...SHARED,
    shipping: quoted('shipping'),
    tax: quoted('tax'),
    total: money(({ order }) => order && paidMinor(order)),
    refunded: money(({ order }) => order && refundedMinor(order)),
    payment_provider: text(({ order }) => order?.payment?.provider),
    payment_reference: text(({ order }) => order?.payment?.reference),
    checkout_session_id: text(({ session }) => session.id),
  },
  sessions: {
    id: text(({ session }) => session.id),
    created_at: text(({ session }) => isoTime(session.createdAtMs)),
    status: text(({ session }, nowMs) => statusAt(session, nowMs)),
    abandoned_for: text(({ reason }) => reason),
    ...SHARED,
    total: money(({ session }) => session.quote.totalMinor),
    order_id: text(({ session }) => session.orderId),
  },
};

/** A CSV of all that a search finds, read only as fast as it is taken. No file may lack rows, so it waits for them. */
export async function* csvOf(platform: Platform, search: Search): AsyncGenerator<string> {
  const columns = COLUMNS[search.list];
  const cells = Object.values(columns);
  yield `${BYTE_ORDER_MARK}${Object.keys(columns).join()}\r\n`;
  await catchUp(platform, Infinity);
  let cursor: string | undefined;
  do {
    const { data, nextCursor } = await find(platform, search, { limit: ROWS_AT_ONCE, cursor });
    const nowMs = platform.clock.nowMs();
    yield data.map((found) => `${cells.map((cell) => cell(found, nowMs)).join()}\r\n`).join('');
    cursor = nextCursor ?? undefined;
  } while (cursor);
}
