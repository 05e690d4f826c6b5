import type { Basket } from '../../core/pricing.ts';
import type { Intent } from '../../core/session.ts';
import type { Receipt } from '../../core/supplied.ts';
import type { Platform } from '../../platform/platform.ts';
import { eTicketOf } from '../flights/booking/e-ticket.ts';
import { tripPartsOf } from '../flights/booking/ticketing.ts';
import { FLIGHTS } from '../flights/catalogue/shelves.ts';
import type { Offers } from '../offers.ts';
import type { Bookings, Confirmation, Inquiry, Vertical } from '../port.ts';
import { amend } from './amending.ts';
import { basketOf } from './basket.ts';
import type { SuppliedItinerary } from './itinerary.ts';
import { suppliedOffers } from './offering.ts';
import { abilitiesOf } from './requests.ts';
import { review } from './reviewing.ts';

/** A change may reissue the tickets, so the receipt's codes replace those that there are. */
function confirm(booking: SuppliedItinerary, receipt?: Receipt): Confirmation<SuppliedItinerary> {
  const confirmationCode = receipt?.confirmationCode ?? booking.confirmationCode ?? receipt?.reference;
  const travellers = booking.travellers.map((traveller) => ({
    ...traveller,
    ticketNumber: receipt?.ticketNumbers?.[traveller.id] ?? traveller.ticketNumber,
  }));
  return { booking: { ...booking, confirmationCode, travellers }, newCodes: [], subjects: [] };
}

/** Flights that a supplier prices and confirms. */
export class SuppliedFlights implements Vertical {
  readonly name = FLIGHTS;
  readonly supplied = true;
  readonly #offers: Offers;

  readonly bookings: Bookings<SuppliedItinerary> = {
    confirm,
    amend: (standing, request, inquiry) => amend(this.#platform, standing, request, inquiry),
    review: async (booking, inquiry, supplied) => supplied && review(this.#platform, booking, supplied, inquiry),
    abilities: ({ booking }, nowMs) => abilitiesOf(booking, nowMs),
    describe: eTicketOf,
    partsOf: tripPartsOf,
  };
  readonly #platform: Platform;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#offers = suppliedOffers(platform);
  }

  recognises(itemId: string): boolean {
    return this.#offers.recognises(itemId);
  }

  async basketFor(intent: Intent, inquiry: Inquiry): Promise<Basket> {
    return basketOf(this.#platform, this.#offers.chosen(intent.items, inquiry), intent, inquiry);
  }
}
