import type { Basket } from '../../core/pricing.ts';
import { contactOf, type Intent } from '../../core/session.ts';
import type { Platform } from '../../platform/platform.ts';
import { Offers, priceNotice } from '../offers.ts';
import type { Bookings, Inquiry, Vertical } from '../port.ts';
import { guestProblems, guestsOf, refuseExtras } from '../stays/guests.ts';
import { STAYS } from '../stays/inventory.ts';
import { askOne, barToSale, offerGone } from '../supply.ts';
import { abilitiesOf, amend } from './cancelling.ts';
import { OFFER_PREFIX, readTerms, type SuppliedStay, sourceOf, stayGood, suppliedStay, tripPartOf } from './stay.ts';
import { voucherOf } from './wording.ts';

const gone = offerGone('items[0].id');

/** Hotel rooms that a supplier has, sold by the stay. */
export class SuppliedStays implements Vertical {
  readonly name = STAYS;
  readonly supplied = true;
  readonly #offers: Offers;

  readonly bookings: Bookings<SuppliedStay> = {
    confirm: (stay, receipt) => ({
      booking: { ...stay, confirmationCode: stay.confirmationCode ?? receipt?.confirmationCode },
      newCodes: [],
      subjects: [],
    }),
    amend: (standing, request, inquiry) => amend(this.#platform, standing, request, inquiry),
    abilities: abilitiesOf,
    describe: voucherOf,
    partsOf: (stay) => (stay.canceled ? [] : [tripPartOf(stay)]),
  };
  readonly #platform: Platform;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#offers = new Offers(platform.secrets, OFFER_PREFIX);
  }

  recognises(itemId: string): boolean {
    return this.#offers.recognises(itemId);
  }

  async basketFor(intent: Intent, inquiry: Inquiry): Promise<Basket> {
    const { shop, nowMs } = inquiry;
    const offer = this.#offers.chosen(intent.items, inquiry);
    const { supplierId, handle } = readTerms(offer.terms);
    refuseExtras(intent);
    inquiry.insistOnFresh();
    const wanted = { handle, guests: guestsOf(intent), contact: contactOf({ intent }) };
    const priced = await askOne(this.#platform, shop, supplierId, ({ stays }) => stays?.price(wanted), gone);
    const { hotel, rate, visit, terms } = priced;
    const bar = rate.bookable ? barToSale(shop, rate.currency) : gone("This rate needs the guest's own card.");
    if (bar) throw bar;
    const stay = suppliedStay(sourceOf(shop, supplierId, hotel), rate, visit, nowMs);
    const goods = [stayGood(offer.id, stay)];
    return {
      goods,
      taxIncluded: false,
      booking: { ...stay, travellers: wanted.guests },
      supplied: { supplierId, terms, untilMs: rate.expiresAtMs },
      problems: [...guestProblems(wanted.guests, stay.guests), ...priced.problems],
      notice: priceNotice(inquiry, offer, goods),
    };
  }
}
