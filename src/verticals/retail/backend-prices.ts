import { resolveDestination } from '../../core/destination.ts';
import type { Basket } from '../../core/pricing.ts';
import type { Problem } from '../../core/quote.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Intent } from '../../core/session.ts';
import type { StatedPrices } from '../../core/stated-prices.ts';
import type { Supplied } from '../../core/supplied.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Inquiry } from '../port.ts';
import { askOne } from '../supply.ts';
import { mergeItems, noSuchItem } from './items.ts';

const UNSERVED: Problem = {
  code: 'region_restricted',
  field: 'address',
  message: 'This shop does not ship to that address.',
};

/** Goods that are shipped cannot be paid for without a way to ship them, whatever the backend has left unsaid. */
function problemsOf({ lines, shippingId, problems }: StatedPrices, unusable: Problem | undefined): Problem[] {
  const aboutAddress = ({ field }: Problem) => field.startsWith('address');
  const stranded = shippingId === undefined && lines.some((line) => !line.digital);
  if (unusable && (stranded || problems.some(aboutAddress))) {
    return [unusable, ...problems.filter((problem) => !aboutAddress(problem))];
  }
  // A backend may not get as far as shipping for a basket that it cannot sell.
  const unsellable = problems.length > 0 || lines.some(({ quantity, unitsLeft = Infinity }) => unitsLeft < quantity);
  return stranded && !unsellable ? [UNSERVED] : problems;
}

/** Goods whose prices, stock, shipping, discounts and tax all come from the merchant's backend. */
export async function basketFromBackend(
  platform: Pick<Platform, 'log'>,
  supplied: Supplied,
  intent: Intent,
  inquiry: Inquiry,
): Promise<Basket> {
  inquiry.insistOnFresh();
  const { problem: unusable } = resolveDestination(intent.address, [], { pricedExternally: true });
  const request = {
    sessionId: inquiry.sessionId ?? '',
    intent: { ...intent, items: mergeItems(intent.items), address: unusable ? undefined : intent.address },
  };
  const prices = await askOne(
    platform,
    inquiry.shop,
    supplied.supplierId,
    (supplier) => supplier.goods?.price?.(request),
    (reason) => new Refusal('invalid', 'invalid', reason, 'items'),
  );
  if ('unknownItemId' in prices) throw noSuchItem(intent.items, prices.unknownItemId);
  return { goods: [], stated: { ...prices, problems: problemsOf(prices, unusable) }, supplied };
}
