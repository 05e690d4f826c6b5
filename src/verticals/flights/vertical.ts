import type { Basket } from '../../core/pricing.ts';
import type { Intent } from '../../core/session.ts';
import type { Prisma } from '../../platform/database/database.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Offers } from '../offers.ts';
import type { Bookings, Inquiry, Showpiece, Vertical } from '../port.ts';
import { basketOf } from './booking/basket.ts';
import type { FlightBooking } from './booking/booking.ts';
import { cancel } from './booking/cancelling.ts';
import { change } from './booking/changing.ts';
import { eTicketOf } from './booking/e-ticket.ts';
import { review } from './booking/reviewing.ts';
import { abilitiesOf } from './booking/rules.ts';
import { confirm, tripPartsOf } from './booking/ticketing.ts';
import { FLIGHTS, timetableOf } from './catalogue/shelves.ts';
import { flightOffers } from './offer-terms.ts';
import { showcase } from './showcase.ts';

/** Flights, sold by the passenger and the leg. */
export class Flights implements Vertical {
  readonly name = FLIGHTS;
  readonly #offers: Offers;
  readonly #prisma: Prisma;

  readonly bookings: Bookings<FlightBooking> = {
    confirm,
    amend: async (standing, request, inquiry) => {
      const ticketed = { ...standing, nowMs: inquiry.nowMs };
      if (request.kind === 'cancellation') return cancel(ticketed, request);
      const timetable = await timetableOf(this.#prisma, inquiry.shop);
      return change(ticketed, request, { timetable, offers: this.#offers, inquiry });
    },
    review: async (booking, inquiry) => review(await timetableOf(this.#prisma, inquiry.shop), booking, inquiry),
    abilities: (standing, nowMs) => abilitiesOf({ ...standing, nowMs }),
    describe: eTicketOf,
    partsOf: tripPartsOf,
  };

  constructor(platform: Platform) {
    this.#offers = flightOffers(platform);
    this.#prisma = platform.prisma;
  }

  recognises(itemId: string): boolean {
    return this.#offers.recognises(itemId);
  }

  async basketFor({ items, wishes = {} }: Intent, inquiry: Inquiry): Promise<Basket> {
    const offer = this.#offers.chosen(items, inquiry);
    return basketOf(await timetableOf(this.#prisma, inquiry.shop), offer, wishes, inquiry);
  }

  showcase(shop: Shop, nowMs: number): Promise<Showpiece[]> {
    return showcase(this.#prisma, shop, nowMs);
  }
}
