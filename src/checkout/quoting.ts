import { candidates, discountCounterId } from '../core/discounts.ts';
import type { Need } from '../core/needs.ts';
import { type Basket, needsOf, priceQuote } from '../core/pricing.ts';
import { checkMinimumCharge, type Problem, type Quote, sessionIdOf } from '../core/quote.ts';
import { Refusal } from '../core/refusal.ts';
import { contactOf, type Intent } from '../core/session.ts';
import { quoteAsStated } from '../core/stated-prices.ts';
import { onlySearches } from '../shops/shop.ts';
import type { Vertical } from '../verticals/port.ts';
import { quoteExchange } from './changes/exchanging.ts';
import type { Context } from './context.ts';
import type { Turn } from './perform.ts';
import { taxOutside } from './taxing.ts';

interface Quoted {
  quote: Quote;
  /** What the session should hold meanwhile. */
  holds: Need[];
}

const NO_EMAIL: Problem = {
  code: 'missing',
  field: 'buyer.email',
  message: "The buyer's email is needed, to send the booking to.",
};

async function basketFor({ verticals }: Context, turn: Turn, intent: Intent): Promise<Basket> {
  // The last vertical recognises every id, and says which it does not have.
  const vertical = verticals.find((each) => intent.items.some(({ id }) => each.recognises(id))) ?? verticals.at(-1);
  const basket = await (vertical as Vertical).basketFor(intent, turn);
  if (!intent.held || !basket.booking) return basket;
  return { ...basket, goods: basket.goods.map((good) => ({ ...good, held: true })) };
}

async function quotePurchase(context: Context, turn: Turn, intent: Intent, quoteId: string): Promise<Quoted> {
  const { id: shopId, priceList, taxService: service } = turn.shop;
  const { address, shippingId, codes } = intent;
  const basket = await basketFor(context, turn, intent);
  const { goods, taxIncluded, problems = [], notice, booking, supplied, stated } = basket;
  if (stated) {
    const { currency, stepMinor } = priceList;
    const frame = { id: quoteId, pricedAtMs: turn.nowMs, currency, stepMinor, codes, supplied };
    return { quote: quoteAsStated(stated, frame), holds: [] };
  }
  const uses = candidates(priceList.discounts, codes).map(({ id }) => ({
    counterId: discountCounterId(id),
    quantity: 1,
  }));
  const stocked = needsOf(goods).filter(({ limit }) => limit === undefined);
  const quote = priceQuote(priceList, {
    quoteId,
    nowMs: turn.nowMs,
    goods,
    taxIncluded,
    problems: booking && !contactOf({ intent }).email ? [...problems, NO_EMAIL] : problems,
    notice,
    booking,
    supplied,
    address,
    taxId: intent.buyer?.company?.taxId,
    shippingId,
    codes,
    short: await context.counters.shortOf(shopId, stocked.concat(uses), turn),
  });
  const holds = needsOf(goods.filter(({ held, withdrawn }) => held && !withdrawn));
  // Places that a supplier holds count towards the credential's cap like our own.
  if (supplied && booking && (intent.held || basket.placesKept)) {
    const quantity = booking.travellers.length;
    holds.push({ counterId: `supplied:${turn.sessionId}`, quantity, limit: quantity });
  }
  // A quote that cannot be paid as it stands is not worth asking about.
  if (!service || !address || quote.problems.length > 0 || goods[0]?.localTax) return { quote, holds };
  return { quote: await taxOutside(context, turn, { service, untaxed: quote, goods, address }), holds };
}

/** Prices an intent as things stand. The turn's commit fails if any price or stock level behind it has moved. */
export async function buildQuote(context: Context, turn: Turn, intent: Intent, quoteId: string): Promise<Quoted> {
  if (onlySearches(turn.shop))
    throw new Refusal('forbidden', 'search_only', 'This shop only searches, and sells nothing.');
  turn.sessionId = sessionIdOf(quoteId);
  if (intent.amends) return { quote: await quoteExchange(context, turn, intent, intent.amends, quoteId), holds: [] };
  const { quote, holds } = await quotePurchase(context, turn, intent, quoteId);
  return { quote: checkMinimumCharge(quote, turn.shop.minChargeMinor), holds };
}
