import { z } from 'zod';
import type { Turn } from '../../checkout/perform.ts';
import { isoTime } from '../../platform/time.ts';
import { viewOffer } from '../../verticals/flights/booking/browsing.ts';
import { DGCA_TERMS } from '../../verticals/flights/booking/e-ticket.ts';
import { viewSuppliedOffer } from '../../verticals/supplied-flights/browsing.ts';
import { suppliedOffers } from '../../verticals/supplied-flights/offering.ts';
import { flightsWith } from '../../verticals/supplied-flights/selling.ts';
import type { Services } from '../door.ts';
import { linesField, renderLines } from './booking-view.ts';
import { amount, amountFields, id } from './fields.ts';
import { legBody, renderFlights } from './flight-itinerary.ts';
import { defineOperation, reading } from './operation.ts';

export const viewAnyOffer = (services: Services, offerId: string, turn: Turn) =>
  (suppliedOffers(services).recognises(offerId) ? viewSuppliedOffer : viewOffer)(services, offerId, turn);

export const getFlightDetails = defineOperation({
  name: 'get_flight_details',
  title: 'Read a flight offer',
  description:
    'Reads a flight offer in full: flights, baggage, rules for changes and refunds, and the parts of its price.',
  input: z.strictObject({ offer_id: id }),
  output: z.object({
    offer_id: z.string(),
    available: z.boolean(),
    currency: z.string(),
    ...amountFields('total'),
    lines: linesField,
    legs: z.array(legBody),
    passport_needed: z.boolean(),
    notes: z.array(z.string()),
    expires_at: z.iso.datetime(),
  }),
  offeredBy: flightsWith('offer'),
  run: reading(async (services, turn, { offer_id }) => {
    const { offer, booking, quote, notice, available } = await viewAnyOffer(services, offer_id, turn);
    return {
      offer_id,
      available,
      currency: quote.currency,
      ...amount('total', quote.totalMinor, quote.currency),
      lines: renderLines(quote.lines, quote.currency),
      ...renderFlights(booking),
      passport_needed: booking.asks.includes('passport'),
      notes: [notice, booking.dgca && DGCA_TERMS].filter((note) => note !== undefined),
      expires_at: isoTime(offer.expiresAtMs),
    };
  }),
});
