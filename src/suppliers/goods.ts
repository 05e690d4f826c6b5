import type { Intent } from '../core/session.ts';
import type { StatedPrices } from '../core/stated-prices.ts';
import type { Reply } from './port.ts';

export interface GoodsRequest {
  /** A session's id, or a cart's. */
  sessionId: string;
  /** Each item is there once, and an address only if its country is known. */
  intent: Intent;
}

export type GoodsPrices = StatedPrices | { unknownItemId: string };

/** The supplier that takes the shop's orders for goods. A shop has at most one. */
export interface GoodsSupply {
  /** Absent where prices, stock, shipping and tax are kept here. Asked at every revision, and again at the claim. */
  price?(request: GoodsRequest): Promise<Reply<GoodsPrices>>;
}
