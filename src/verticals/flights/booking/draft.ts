import type { Proposal } from '../../port.ts';
import { type FlightBooking, type Rider, type Route, routeOf } from './booking.ts';
import { goodsOf, type Part, partName, partOf } from './parts.ts';
import { FREE_HOURS, inFreeHours, type Ticketed } from './rules.ts';

/** A change or a cancellation, as it is being worked out on a copy of the booking. */
export class Draft {
  readonly booking: FlightBooking;
  readonly parts: Part[] = [];
  readonly credited: string[] = [];
  readonly sentences: string[] = [];
  readonly #vacated: string[] = [];
  readonly ticketed: Ticketed;

  constructor(ticketed: Ticketed) {
    this.ticketed = ticketed;
    this.booking = structuredClone(ticketed.booking);
  }

  charge(kind: string, what: string, rider: Rider, leg: Route, amountMinor: number): void {
    if (amountMinor === 0) return;
    const title = `${what} on ${routeOf(leg)}`;
    this.parts.push({ ...partOf(partName(kind, rider, leg), title, rider, leg, amountMinor), fee: true });
  }

  /**
   * Moves a part to other units, and answers the list price that it is then paid up to. If it is dearer, only the
   * difference is sold, so a discount survives. If it is cheaper, it is refunded down to `keptMinor`.
   */
  move(next: Part, paidMinor: number, keptMinor = 0): number {
    const cheaperMinor = Math.max(next.unitMinor, keptMinor);
    if (next.unitMinor < paidMinor && cheaperMinor < this.ticketed.worthOf(next.part).netMinor) {
      this.credited.push(next.part);
      this.parts.push({ ...next, unitMinor: cheaperMinor });
      return cheaperMinor;
    }
    const unitMinor = Math.max(0, next.unitMinor - paidMinor);
    this.#vacated.push(next.part);
    this.parts.push({
      ...next,
      unitMinor,
      title: unitMinor > 0 && paidMinor > 0 ? `${next.title}: difference` : next.title,
    });
    return paidMinor + unitMinor;
  }

  propose(terms: Pick<Proposal<FlightBooking>, 'taxIncluded' | 'ends'>): Proposal<FlightBooking> {
    const free = inFreeHours(this.ticketed) && !this.parts.some(({ fee }) => fee);
    const why = free ? [`There is no fee within ${FREE_HOURS} hours of booking.`] : [];
    return {
      ...terms,
      booking: this.booking,
      goods: goodsOf(this.ticketed.itemId, this.parts),
      credited: this.credited,
      vacated: this.#vacated,
      summary: [...this.sentences, ...why].join(' '),
    };
  }
}
