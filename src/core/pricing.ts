import type { Address, Area, Place } from './address.ts';
import type { Booking } from './booking.ts';
import { resolveDestination } from './destination.ts';
import { type AppliedDiscount, applyDiscounts, type Discount, discountCounterId } from './discounts.ts';
import { getWaivedOptions, removeUnusedWaivers } from './free-shipping.ts';
import { type Supply, splitGst, supplyTo } from './gst.ts';
import { type LocalTax, localComponents, localSupply, placeOfSupply } from './local-tax.ts';
import { formatMoney, MAX_AMOUNT_MINOR, sum } from './money.ts';
import { mergeNeeds, type Need } from './needs.ts';
import { type Charge, chargeOf, type Line, type Problem, type Quote, totalOf } from './quote.ts';
import { Refusal } from './refusal.ts';
import { chooseOption, optionsServing, type ShippingOption } from './shipping.ts';
import { getShippingShares, mergeShippingParts, type ShippingShare, splitShipping } from './shipping-tax.ts';
import type { StatedPrices } from './stated-prices.ts';
import { shortage } from './stock.ts';
import type { Supplied } from './supplied.ts';
import { EXEMPT_CLASS, levy, type Tax, type TaxComponent } from './tax.ts';
import { findRates, type TaxRate, type TaxRules } from './tax-rates.ts';

/** A shop's rules for turning goods into a total. */
export interface PriceList {
  currency: string;
  /** Totals are rounded down to a multiple of this. */
  stepMinor: number;
  tax: TaxRules;
  shipping: ShippingOption[];
  discounts: Discount[];
}

type Labelled = 'itemId' | 'title' | 'imageUrl' | 'options' | 'quantity' | 'unitMinor' | 'digital' | 'hsn';

/** An item, or a part of one, as its vertical prices it, before discount and tax. */
export interface Good extends Pick<Line, Labelled | 'part' | 'fee'> {
  groupId?: string;
  taxClass?: string;
  /** Present where it is taxed where it is enjoyed. Either all of a basket's goods are, or none. */
  localTax?: LocalTax;
  /** No discount touches it. */
  fixed?: boolean;
  /** Each unit takes one from each of these. */
  takes?: Omit<Need, 'quantity'>[];
  /** Its units are the session's from the moment that it is chosen, and not only once a payment begins. */
  held?: boolean;
  withdrawn: boolean;
}

/** What a vertical makes of an intent. */
export interface Basket {
  goods: Good[];
  /** Where the vertical's prices are not written as the shop's labels are. */
  taxIncluded?: boolean;
  problems?: Problem[];
  notice?: string;
  booking?: Booking;
  supplied?: Supplied;
  /** Its supplier keeps the party's places for as long as the session is open. */
  placesKept?: boolean;
  /** In place of goods, where the supplier has worked out discounts, shipping and tax too. */
  stated?: StatedPrices;
}

interface PriceRequest extends Basket {
  quoteId: string;
  nowMs: number;
  address?: Address;
  /** The buyer's, as typed. */
  taxId?: string;
  shippingId?: string;
  codes: string[];
  /** What is left of each counter that has too little for this request. */
  short?: ReadonlyMap<string, number>;
}

interface Priced {
  amountMinor: number;
  discountMinor: number;
  components: TaxComponent[];
  stated?: Tax[];
}

/** What the goods take from each counter. Variants may share one. */
export function needsOf(goods: readonly Good[]): Need[] {
  const needs: Need[] = [];
  for (const { takes = [], quantity } of goods) {
    for (const { counterId, limit } of takes) needs.push({ counterId, quantity, limit });
  }
  return mergeNeeds(needs);
}

function stockProblems({ goods, short }: PriceRequest): Problem[] {
  const problems: Problem[] = [];
  goods.forEach(({ title, takes, withdrawn }, index) => {
    const left = withdrawn
      ? 0
      : takes?.map(({ counterId }) => short?.get(counterId)).find((units) => units !== undefined);
    if (left !== undefined) problems.push(shortage(title, left, index));
  });
  return problems;
}

interface ShippingSelection {
  /** The options that a discount pays for. */
  waived: ShippingOption[];
  selected?: ShippingOption;
}

interface Delivery {
  place?: Place;
  offered: ShippingOption[];
  problem?: Problem;
}

/** Goods that are not shipped still need an address wherever it could change their tax, or goes on an invoice. */
function planDelivery(list: PriceList, { goods, address }: PriceRequest): Delivery {
  if (goods.every((good) => good.localTax)) return { offered: [] };
  const shipped = goods.some((good) => !good.digital);
  const taxed = (list.tax.outside || list.tax.rates.length > 0) && goods.some((good) => good.taxClass !== EXEMPT_CLASS);
  const { rates, gst } = list.tax;
  if (!shipped && !taxed && !gst) return { offered: [] };
  const areas: Area[] = gst ? [gst.home, ...rates] : rates;
  const { place, problem } = resolveDestination(
    address,
    shipped ? areas.concat(...list.shipping.map((option) => option.areas ?? [])) : areas,
    { shipped, pricedExternally: list.tax.outside },
  );
  if (!place || !shipped) return { place, offered: [], problem };
  const offered = optionsServing(list.shipping, place);
  if (offered.length > 0) return { place, offered };
  const message = `This shop does not ship to ${[place.states[0], place.country].filter(Boolean).join(', ')}.`;
  return { place, offered, problem: { code: 'region_restricted', field: 'address', message } };
}

function charges(taxIncluded: boolean, priced: readonly Priced[]): Charge[] {
  const taxables = priced.map(({ amountMinor, discountMinor, components }) => ({
    amountMinor: amountMinor - discountMinor,
    components,
  }));
  const levied = levy(taxables, taxIncluded);
  return priced.map(({ amountMinor, discountMinor, stated }, index) =>
    chargeOf(amountMinor, discountMinor, stated ?? levied[index] ?? [], taxIncluded),
  );
}

function getComponents(rates: TaxRate[], supply: Supply | undefined): TaxComponent[] {
  const { state, sellerGstin = '' } = supply ?? {};
  return state ? rates.flatMap(({ ratePpm }) => splitGst(ratePpm, sellerGstin, state)) : rates;
}

function lineOf(good: Good, charge: Charge, supply: Supply | undefined, fallbackHsn: string | undefined): Line {
  const { itemId, title, imageUrl, options, quantity, unitMinor, digital, part, fee, localTax } = good;
  return {
    id: `li_${part ?? itemId}`,
    itemId,
    title,
    imageUrl,
    options,
    quantity,
    unitMinor,
    digital,
    hsn: supply && (localTax ? localTax.gst.sac : (good.hsn ?? fallbackHsn)),
    counterIds: good.takes?.map(({ counterId }) => counterId),
    part,
    fee,
    supplyState: supply && localTax && placeOfSupply(localTax, supply),
    ...charge,
  };
}

/** The shares in which shipping is taxed, or undefined if no rate applies to it. The three arrays have one order. */
function getTaxedShares(
  goods: Good[],
  priced: Priced[],
  rates: TaxRate[][],
  supply: Supply | undefined,
): ShippingShare[] | undefined {
  if (!rates.some((lineRates) => lineRates.some(({ onShipping }) => onShipping))) return undefined;
  const lines = goods.map(({ digital, quantity }, index) => {
    const { amountMinor, discountMinor } = priced[index] as Priced;
    const components = getComponents(rates[index]?.filter(({ onShipping }) => onShipping) ?? [], supply);
    return { digital, quantity, amountMinor, discountMinor, components };
  });
  return getShippingShares(lines.filter(({ digital }) => !digital));
}

/** Tax is rounded over the whole order, so each option is priced with the lines: it costs what choosing it would. */
function priceCharges(
  list: PriceList,
  request: PriceRequest,
  delivery: Delivery & ShippingSelection,
  discounts: AppliedDiscount[],
  supply: Supply | undefined,
) {
  const { place, offered, waived, selected } = delivery;
  const taxIncluded = request.taxIncluded ?? list.tax.pricesIncludeTax;
  const rates = request.goods.map(({ taxClass }) => (place ? findRates(list.tax, place, request.nowMs, taxClass) : []));
  const goods = request.goods.map(({ unitMinor, quantity, localTax }, index): Priced => {
    const discountMinor = sum(discounts, ({ linesMinor }) => linesMinor[index] ?? 0);
    const components = localTax
      ? localComponents(list.tax, localTax, supply, unitMinor - discountMinor / quantity, request.nowMs)
      : getComponents(rates[index] ?? [], supply);
    return { amountMinor: unitMinor * quantity, discountMinor, components, stated: localTax?.stated };
  });
  const shares = selected && getTaxedShares(request.goods, goods, rates, supply);
  // Untaxed shipping does not affect the rounding of the lines.
  let lineCharges = shares ? [] : charges(taxIncluded, goods);
  const shippingOptions = offered.map((option) => {
    const { id, title, carrier, days, amountMinor } = option;
    const isWaived = waived.includes(option);
    if (!shares)
      return { id, title, carrier, days, ...chargeOf(amountMinor, isWaived ? amountMinor : 0, [], taxIncluded) };
    const priced = charges(taxIncluded, [...goods, ...splitShipping(amountMinor, isWaived, shares)]);
    if (option === selected) lineCharges = priced;
    return { id, title, carrier, days, ...mergeShippingParts(priced.slice(goods.length)) };
  });
  return {
    taxIncluded,
    lines: request.goods.map((good, index) =>
      lineOf(good, lineCharges[index] as Charge, supply, rates[index]?.[0]?.hsn ?? list.tax.gst?.hsn),
    ),
    shippingOptions,
    shippingId: selected?.id,
  };
}

function priceDiscounts(list: PriceList, { goods, codes, nowMs, short }: PriceRequest) {
  const lines = goods.map(({ itemId, groupId, unitMinor, quantity, digital, fixed }) => ({
    itemId,
    groupId,
    digital,
    fixed,
    amountMinor: unitMinor * quantity,
  }));
  if (sum(lines, (line) => line.amountMinor) > MAX_AMOUNT_MINOR) {
    const message = `The items come to more than ${formatMoney(MAX_AMOUNT_MINOR, list.currency)}.`;
    throw new Refusal('invalid', 'amount_too_large', message, 'items');
  }
  const usedUp = (discount: Discount) => short?.has(discountCounterId(discount.id)) ?? false;
  return applyDiscounts(list.discounts, codes, { lines, currency: list.currency, nowMs, usedUp });
}

function supplyOf({ tax: { gst } }: PriceList, { goods, taxId, address }: PriceRequest, { place }: Delivery) {
  if (!gst) return undefined;
  const local = goods.flatMap((good) => good.localTax ?? []);
  return local.length === goods.length ? localSupply(gst, local, taxId, address) : supplyTo(gst, place, taxId);
}

/** Goods, then discounts, then shipping, then tax on what is left to pay. */
export function priceQuote(list: PriceList, request: PriceRequest): Quote {
  const delivery = planDelivery(list, request);
  const { place, offered } = delivery;
  const eligible = priceDiscounts(list, request);
  const waived = eligible.applied.flatMap((discount) => getWaivedOptions(discount, offered));
  const selected = chooseOption(offered, waived, request.shippingId);
  const { applied, rejected } = removeUnusedWaivers(eligible, request.codes, offered, selected);
  const gst = supplyOf(list, request, delivery);
  const priced = priceCharges(list, request, { place, offered, waived, selected }, applied, gst?.supply);
  const { roundingMinor, totalMinor } = totalOf(priced, list.stepMinor);
  return {
    id: request.quoteId,
    pricedAtMs: request.nowMs,
    currency: list.currency,
    taxIncluded: priced.taxIncluded,
    supply: gst?.supply,
    lines: priced.lines,
    shippingOptions: priced.shippingOptions,
    shippingId: priced.shippingId,
    discounts: applied,
    rejectedCodes: rejected,
    roundingMinor,
    totalMinor,
    needs: [...needsOf(request.goods), ...applied.map(({ id }) => ({ counterId: discountCounterId(id), quantity: 1 }))],
    problems: stockProblems(request).concat(request.problems ?? [], delivery.problem ?? [], gst?.problem ?? []),
    notice: request.notice,
    booking: request.booking,
    supplied: request.supplied,
  };
}
