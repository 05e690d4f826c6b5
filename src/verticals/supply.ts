import type { Good } from '../core/pricing.ts';
import { Refusal } from '../core/refusal.ts';
import { EXEMPT_CLASS } from '../core/tax.ts';
import type { Platform } from '../platform/platform.ts';
import { counted } from '../shops/outside-errors.ts';
import { onlySearches, type Shop } from '../shops/shop.ts';
import type { Reply, Supplier } from '../suppliers/port.ts';

// What every vertical that sells a supplier's stock has in common.

export const ABSENCES = ['slow', 'down', 'declined'] as const;

/** A supplier whose results an answer lacks. */
export interface Unavailable {
  supplier: string;
  reason: (typeof ABSENCES)[number];
  message: string;
}

interface Canvass<T> {
  answers: { supplierId: string; supplier: Supplier; reply: T }[];
  unavailable: Unavailable[];
}

/** Undefined for a supplier that sells no such thing. */
type Question<T> = (supplier: Supplier, timeoutMs: number) => Promise<Reply<T>> | undefined;

type Late = { status: 'late'; cause: string };

export const anySupplier = ({ suppliers }: Shop, has: (supplier: Supplier) => unknown): boolean =>
  [...suppliers.values()].some(has);

/** An adapter is told the limit, but the search does not depend on its keeping to it. */
async function within<T>(timeoutMs: number, asked: Promise<Reply<T>>): Promise<Reply<T> | Late> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<Late>((resolve) => {
    timer = setTimeout(resolve, timeoutMs, { status: 'late', cause: `no answer in ${timeoutMs} ms` });
  });
  const failed = (error: unknown) => ({ status: 'not_sent', cause: String(error) }) as const;
  return Promise.race([asked.catch(failed), late]).finally(() => clearTimeout(timer));
}

function absenceOf({ title }: Supplier, outcome: Exclude<Reply<never> | Late, { status: 'answered' }>, slow: boolean) {
  if (outcome.status === 'declined') return { reason: 'declined', message: `${title}: ${outcome.reason}` } as const;
  const what = slow ? 'did not answer in time' : 'could not be reached';
  return { reason: slow ? 'slow' : 'down', message: `${title} ${what}, so its offers are missing.` } as const;
}

/** Asks all of a shop's suppliers at once. One that is slow or down costs its own results, and never the search. */
export async function askAll<T>({ log }: Pick<Platform, 'log'>, shop: Shop, ask: Question<T>): Promise<Canvass<T>> {
  const { searchMs } = shop;
  // Timers are coarse, so an adapter that gives up at the limit may seem to have done so just before it.
  const slowFromMs = performance.now() + searchMs * 0.95;
  const asking = [...shop.suppliers].flatMap(([supplierId, supplier]) => {
    const asked = ask(supplier, searchMs);
    if (!asked) return [];
    return within(searchMs, asked).then((outcome) => ({ supplierId, supplier, outcome, atMs: performance.now() }));
  });
  const canvass: Canvass<T> = { answers: [], unavailable: [] };
  for (const { supplierId, supplier, outcome, atMs } of await Promise.all(asking)) {
    if (outcome.status === 'answered') canvass.answers.push({ supplierId, supplier, reply: outcome.reply });
    else {
      counted('supplier', shop.id, supplierId, outcome);
      log.warn({ shop: shop.id, supplier: supplierId, cause: outcome.cause }, 'A search went without a supplier');
      canvass.unavailable.push({ supplier: supplierId, ...absenceOf(supplier, outcome, atMs >= slowFromMs) });
    }
  }
  return canvass;
}

export const NONE_ANSWERED = 'No supplier gave an answer. See unavailable, and try again.';

/** For a supplier's no to a question about an offer. */
export const offerGone =
  (field: string) =>
  (reason: string): Refusal =>
    new Refusal('conflict', 'offer_unavailable', reason.replace(/( Search again\.)?$/, ' Search again.'), field);

/** Puts a question that a request cannot do without. `refuse` words a no, and silence can be retried. */
export async function askOne<T>(
  { log }: Pick<Platform, 'log'>,
  shop: Shop,
  supplierId: string,
  ask: (supplier: Supplier) => Promise<Reply<T>> | undefined,
  refuse: (reason: string) => Refusal,
): Promise<T> {
  const supplier = shop.suppliers.get(supplierId);
  const outcome = supplier && counted('supplier', shop.id, supplierId, await ask(supplier));
  if (!outcome) throw refuse(supplier ? `${supplier.title} does not offer that.` : 'This shop no longer sells that.');
  if (outcome.status === 'answered') return outcome.reply;
  log.warn({ shop: shop.id, supplier: supplierId, cause: outcome.cause }, `A supplier's reply was ${outcome.status}`);
  if (outcome.status === 'declined') throw refuse(outcome.reason);
  const message = `${supplier.title} did not answer, so nothing was changed or charged. Try again.`;
  throw new Refusal('unavailable', 'supplier_unavailable', message);
}

/** A line at a supplier's price, with the taxes that it says are in it. The shop adds none. */
export const suppliedGood = (itemId: string, part: string, title: string, totalMinor: number, taxMinor = 0): Good => ({
  itemId,
  part,
  title,
  quantity: 1,
  unitMinor: totalMinor - taxMinor,
  digital: true,
  withdrawn: false,
  localTax: {
    components: [],
    stated: taxMinor > 0 ? [{ name: 'Taxes and fees', ratePpm: 0, amountMinor: taxMinor }] : [],
    gst: { followsBuyer: false, eInvoiced: false, rateAt: () => ({ taxClass: EXEMPT_CLASS, ratePpm: 0 }) },
  },
});

export const isForeign = ({ priceList }: Shop, currency: string): boolean => currency !== priceList.currency;

/** Whether a search's limit on price can be held against this currency. A shop that sells nothing has none of its own. */
export const takesLimit = (shop: Shop, currency: string): boolean => onlySearches(shop) || !isForeign(shop, currency);

/**
 * Why the shop cannot sell what a supplier prices in this currency, if it cannot. A search shows the message beside the
 * offer, and a checkout throws it. Nothing is converted, and taxes that come as one sum are not split.
 */
export function barToSale(
  shop: Shop,
  currency: string,
  { field = 'items[0].id', statesGst = false } = {},
): Refusal | undefined {
  // It sells nothing at all, so no one offer calls for a remark.
  if (onlySearches(shop)) return undefined;
  if (isForeign(shop, currency)) {
    const [theirs, ours] = [currency, shop.priceList.currency].map((code) => code.toUpperCase());
    const message = `It cannot be booked here: it is priced in ${theirs}, and this shop takes only ${ours}.`;
    return new Refusal('conflict', 'foreign_currency', message, field);
  }
  if (!shop.priceList.tax.gst || statesGst) return undefined;
  const message =
    "It cannot be booked here: this shop issues GST invoices, and the supplier's price does not state GST.";
  return new Refusal('conflict', 'gst_unsupported', message, field);
}
