import { Inject, Injectable } from '@nestjs/common';
import {
  ConfigService,
  CountryService,
  isGraphQlErrorResult,
  type Order,
  OrderService,
  type ProductVariant,
  ProductVariantService,
  type RequestContext,
} from '@vendure/core';
import type { Basket, Problem } from './messages';

export interface Stocked {
  id: string;
  quantity: number;
  variant: ProductVariant;
  available: number;
}

export interface Cart {
  order: Order;
  rejectedCodes: { code: string; reason: string; message: string }[];
  problems: Problem[];
}

const COUPON_FAULTS: Record<string, [reason: string, words: string]> = {
  CouponCodeExpiredError: ['expired', 'has expired'],
  CouponCodeLimitError: ['usage_limit_reached', 'has been used up'],
};

/** Fills a real Vendure order as the storefront would, so that every promotion, tax rule and limit applies. */
@Injectable()
export class Carts {
  @Inject(OrderService) private orders!: OrderService;
  @Inject(ProductVariantService) private variants!: ProductVariantService;
  @Inject(CountryService) private countries!: CountryService;
  @Inject(ConfigService) private config!: ConfigService;

  /** An item's id is its SKU. Answers the first id that is not on sale, if there is one. */
  async find(ctx: RequestContext, items: Basket['items']): Promise<Stocked[] | string> {
    const found: Stocked[] = [];
    for (const { id, quantity } of items) {
      const filter = { sku: { eq: id }, enabled: { eq: true } };
      const [match] = (await this.variants.findAll(ctx, { filter, take: 1 })).items;
      const variant = match && (await this.variants.findOne(ctx, match.id, ['product', 'taxCategory']));
      if (!variant?.product.enabled) return id;
      found.push({ id, quantity, variant, available: await this.variants.getSaleableStockLevel(ctx, variant) });
    }
    return found;
  }

  /** The order lacks only its shipping method. Answers why not, if Vendure will not take the items as they are. */
  async fill(ctx: RequestContext, basket: Basket, stocked: Stocked[]): Promise<Cart | string> {
    const created = await this.orders.create(ctx);
    const problems = await this.#setCustomer(ctx, created, basket);
    const items = stocked.map(({ variant, quantity }) => ({ productVariantId: variant.id, quantity }));
    const { order, errorResults } = await this.orders.addItemsToOrder(ctx, created.id, items);
    if (errorResults.length > 0) return 'That quantity cannot be ordered.';
    problems.push(...(await this.#setAddress(ctx, order, basket)));
    const rejectedCodes: Cart['rejectedCodes'] = [];
    for (const code of basket.codes) {
      const result = await this.orders.applyCouponCode(ctx, order.id, code);
      if (!isGraphQlErrorResult(result)) continue;
      const [reason, words] = COUPON_FAULTS[result.__typename ?? ''] ?? ['invalid', 'is not valid'];
      rejectedCodes.push({ code, reason, message: `Code ${code} ${words}.` });
    }
    return { order: (await this.orders.findOne(ctx, order.id)) as Order, rejectedCodes, problems };
  }

  /** Nothing proves that the email is the buyer's, so the shop's own rule for guests decides. */
  async #setCustomer(ctx: RequestContext, order: Order, { buyer }: Basket): Promise<Problem[]> {
    if (!buyer.email) return [{ code: 'missing', field: 'buyer.email', message: "The buyer's email is needed." }];
    const [firstName = '', ...rest] = (buyer.name ?? '').split(' ');
    const guest = { emailAddress: buyer.email, firstName, lastName: rest.join(' '), phoneNumber: buyer.phone };
    const customer = await this.config.orderOptions.guestCheckoutStrategy.setCustomerForOrder(ctx, order, guest);
    if (isGraphQlErrorResult(customer)) {
      return [{ code: 'invalid', field: 'buyer.email', message: 'That email cannot be used to order as a guest.' }];
    }
    await this.orders.addCustomerToOrder(ctx, order.id, customer);
    return [];
  }

  async #setAddress(ctx: RequestContext, order: Order, { address, buyer }: Basket): Promise<Problem[]> {
    if (!address) return [{ code: 'missing', field: 'address', message: 'An address is needed.' }];
    if (!(await this.countries.findAllAvailable(ctx)).some(({ code }) => code === address.country)) {
      return [{ code: 'region_restricted', field: 'address', message: `We do not ship to ${address.country}.` }];
    }
    await this.orders.setShippingAddress(ctx, order.id, {
      fullName: address.name,
      company: address.company,
      streetLine1: address.line_one,
      streetLine2: address.line_two,
      city: address.city,
      province: address.state,
      postalCode: address.postal_code,
      countryCode: address.country,
      phoneNumber: buyer.phone,
    });
    return [];
  }
}
