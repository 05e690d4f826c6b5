import { randomInt } from 'node:crypto';
import { formatDate } from '../../core/dates.ts';
import type { Basket } from '../../core/pricing.ts';
import type { Problem } from '../../core/quote.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Intent } from '../../core/session.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Shop } from '../../shops/shop.ts';
import { Offers, priceNotice } from '../offers.ts';
import type { Bookings, Confirmation, Inquiry, Showpiece, Vertical } from '../port.ts';
import { abilitiesOf, cancel, change } from './amending.ts';
import { nightsOf, objectionToArrival } from './calendar.ts';
import { nightGoods } from './goods.ts';
import { guestProblems, guestsOf, refuseExtras } from './guests.ts';
import { countersOf, findRoomRate, type RoomRate, roomsLeft, STAYS, staysShelf } from './inventory.ts';
import { showpieceOf } from './showcase.ts';
import { newStay, OFFER_PREFIX, readTerms, type Stay, tripPartOf } from './stay.ts';
import { voucherOf } from './voucher.ts';

const CODE_DIGITS = 9;

/** Digits are read out easily at a front desk, and the letter keeps the code apart from a ticket's number. */
function confirm(stay: Stay): Confirmation<Stay> {
  const code = stay.confirmationCode ?? `H${randomInt(10 ** (CODE_DIGITS - 1), 10 ** CODE_DIGITS)}`;
  return { booking: { ...stay, confirmationCode: code }, newCodes: stay.confirmationCode ? [] : [code], subjects: [] };
}

async function stockProblems(rate: RoomRate, stay: Stay, inquiry: Inquiry): Promise<Problem[]> {
  const nights = nightsOf(stay);
  const used = await inquiry.usedOf(countersOf(rate, nights));
  const full = nights.find((night) => roomsLeft(rate, night, used) < stay.rooms);
  if (!full) return [];
  const message = `${rate.room.name} at ${rate.property.name} has sold out on ${formatDate(full)}.`;
  return [{ code: 'out_of_stock', field: `lines[${nights.indexOf(full) * stay.rooms}]`, message }];
}

/** Hotel rooms, sold by the night. */
export class Stays implements Vertical {
  readonly name = STAYS;
  readonly #offers: Offers;
  readonly #shelf: ReturnType<typeof staysShelf>;

  readonly bookings: Bookings<Stay> = {
    confirm,
    amend: async (standing, request, inquiry) =>
      request.kind === 'cancellation'
        ? cancel(standing, request, inquiry.nowMs)
        : change(standing, request, inquiry, await this.#shelf.read(inquiry.shop)),
    abilities: abilitiesOf,
    describe: voucherOf,
    partsOf: (stay) => (stay.canceled ? [] : [tripPartOf(stay)]),
  };

  constructor({ prisma, secrets }: Platform) {
    this.#offers = new Offers(secrets, OFFER_PREFIX);
    this.#shelf = staysShelf(prisma);
  }

  recognises(itemId: string): boolean {
    return this.#offers.recognises(itemId);
  }

  async basketFor(intent: Intent, inquiry: Inquiry): Promise<Basket> {
    const offer = this.#offers.chosen(intent.items, inquiry);
    const { ids, ...wanted } = readTerms(offer.terms);
    const rate = findRoomRate(await this.#shelf.read(inquiry.shop), ids);
    const withdrawn = !rate || rate.room.sleeps * wanted.rooms < wanted.guests;
    if (withdrawn || objectionToArrival(rate.property.time_zone, wanted.checkIn, inquiry.nowMs)) {
      const message = 'This room is no longer on sale for these dates. Search again.';
      throw new Refusal('conflict', 'offer_unavailable', message, 'items[0].id');
    }
    const travellers = guestsOf(intent);
    const problems = guestProblems(travellers, wanted.guests);
    const held = inquiry.keptOf(offer.id) as Stay | undefined;
    const booking: Stay = { ...newStay(rate, wanted, inquiry.nowMs), travellers };
    if (held) booking.nightlyMinor = held.nightlyMinor;
    const goods = nightGoods(offer.id, booking, rate.room, nightsOf(booking));
    refuseExtras(intent);
    return {
      goods,
      taxIncluded: false,
      booking,
      problems: held ? problems : [...(await stockProblems(rate, booking, inquiry)), ...problems],
      notice: priceNotice(inquiry, offer, goods),
    };
  }

  async showcase(shop: Shop, nowMs: number): Promise<Showpiece[]> {
    const properties = (await this.#shelf.read(shop))?.values() ?? [];
    return [...properties].flatMap((property) => showpieceOf(shop, property, nowMs) ?? []);
  }
}
