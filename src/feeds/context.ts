import type { Platform } from '../platform/platform.ts';
import type { Shop } from '../shops/shop.ts';
import type { Shops } from '../shops/shops.ts';
import type { Vertical } from '../verticals/port.ts';
import type { Report } from './report.ts';

/** Everything that a feed may touch. */
export interface FeedContext extends Platform {
  shops: Shops;
  verticals: Vertical[];
  publicUrl(): string;
}

/** One reading of a shop's catalogue, priced as of one moment. */
export interface Pass {
  context: FeedContext;
  shop: Shop;
  nowMs: number;
  report: Report;
  signal: AbortSignal;
  /** It only reports, so nothing that it reads counts as published. */
  isCheck?: boolean;
  /** The first start or end of a sale that the pass has seen ahead of it. */
  pricesHoldUntilMs: number;
}

export const newPass = (
  context: FeedContext,
  shop: Shop,
  report: Report,
  signal: AbortSignal = new AbortController().signal,
): Pass => ({
  context,
  shop,
  nowMs: context.clock.nowMs(),
  report,
  signal,
  pricesHoldUntilMs: Infinity,
});

/** A failure that is the other side's or the settings', in words that a merchant can act on. */
export class DeliveryError extends Error {
  readonly retryAfterMs: number;

  constructor(message: string, retryAfterMs = 0) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

/** When each of a name's addresses fails, the error has a code and no message. */
export const causeOf = (error: unknown): string => (error as Error).message || `${(error as { code?: string }).code}`;
