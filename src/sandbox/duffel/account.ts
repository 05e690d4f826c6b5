import { exponentOf, parseDecimal, portion, toDecimal } from '../../core/money.ts';
import { isoTime } from '../../platform/time.ts';
import { BoundedMap } from '../bounded-map.ts';
import { FlightLedger } from './flights/ledger.ts';
import { newId } from './ids.ts';
import { StayLedger } from './stay-ledger.ts';

export interface DuffelEvent {
  id: string;
  api_version: 'v2';
  type: string;
  data: { object: object };
  live_mode: false;
  idempotency_key: string;
  created_at: string;
}

/** Roughly, for 100 US dollars. It only makes prices believable. */
const RATES: Record<string, number> = { aud: 150, cad: 135, eur: 92, gbp: 79, inr: 8_400, jpy: 15_000, kwd: 31 };

/** One token's organisation. */
export class Account {
  /** What it is billed in, and so what every offer is in. */
  currency = 'USD';
  /** How long a slow airline takes over a booking. */
  slowMs = 120_000;
  /** Requests a minute, for each route. */
  rateLimit = 600;
  readonly windows = new Map<string, { endsAtMs: number; used: number }>();
  readonly events = new BoundedMap<string, DuffelEvent>(1_000);
  readonly flights = new FlightLedger();
  readonly stays = new StayLedger();
  onEvent?: (event: DuffelEvent) => void;
  readonly nowMs: () => number;
  readonly #delayed = new Set<() => void>();

  constructor(nowMs: () => number) {
    this.nowMs = nowMs;
  }

  timeIn(delayMs = 0): string {
    return isoTime(this.nowMs() + delayMs);
  }

  /** A price in US cents, in minor units of the billing currency. */
  priceOf(cents: number): number {
    return portion(cents, (RATES[this.currency.toLowerCase()] ?? 100) * 10 ** this.#places, 10_000);
  }

  decimal(amountMinor: number): string {
    return (amountMinor < 0 ? '-' : '') + toDecimal(Math.abs(amountMinor), this.#places);
  }

  minor(decimal: string): number {
    return parseDecimal(decimal, this.#places) ?? Number.NaN;
  }

  emit(type: string, key: string, object: object): void {
    const event: DuffelEvent = {
      id: newId('wev'),
      api_version: 'v2',
      type,
      data: { object },
      live_mode: false,
      idempotency_key: key,
      created_at: this.timeIn(),
    };
    this.events.set(event.id, event);
    this.onEvent?.(event);
  }

  /** Work that an airline takes its time over. */
  later(delayMs: number, work: () => void): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        if (this.#delayed.delete(finish)) resolve(work());
      };
      this.#delayed.add(finish);
      setTimeout(finish, delayMs).unref();
    });
  }

  /** Does at once all that was left for later. */
  hurry(): void {
    for (const finish of [...this.#delayed]) finish();
  }

  get #places(): number {
    return exponentOf(this.currency.toLowerCase());
  }
}
