import { z } from 'zod';
import type { Booking, Traveller } from '../../core/booking.ts';
import { displayMoney } from '../../core/display-money.ts';
import type { Line } from '../../core/quote.ts';
import { renderFlights } from './flight-itinerary.ts';
import { renderStay } from './stay-view.ts';

/** Each vertical's own part of a booking, as agents are shown it. */
const ITINERARIES: Record<string, (booking: never, currency: string) => Record<string, unknown>> = {
  flights: renderFlights,
  stays: renderStay,
};

export const bookingFields = {
  passengers: z
    .array(
      z.object({
        passenger_id: z.string(),
        type: z.string(),
        first_name: z.string().optional(),
        last_name: z.string().optional(),
        date_of_birth: z.string().optional(),
        gender: z.string().optional(),
        title: z.string().optional(),
        passport: z.object({ number: z.string(), country: z.string(), expires_on: z.string() }).optional(),
        frequent_flyer: z.object({ carrier: z.string(), number: z.string() }).optional(),
        special_requests: z.array(z.string()).optional(),
        canceled: z.boolean().optional(),
      }),
    )
    .optional(),
  itinerary: z.looseObject({}).optional().describe('The legs of a flight booking, or the room of a stay.'),
};

const renderTraveller = ({ passport, ...traveller }: Traveller) => ({
  passenger_id: traveller.id,
  type: traveller.type,
  first_name: traveller.firstName,
  last_name: traveller.lastName,
  date_of_birth: traveller.dateOfBirth,
  gender: traveller.gender,
  title: traveller.title,
  passport: passport && { number: passport.masked, country: passport.country, expires_on: passport.expiresOn },
  frequent_flyer: traveller.frequentFlyer,
  special_requests: traveller.requests,
  canceled: traveller.canceled,
});

export const renderBooking = (booking: Booking | undefined, currency: string) => ({
  passengers: booking?.travellers.map(renderTraveller),
  itinerary: booking && ITINERARIES[booking.vertical]?.(booking as never, currency),
});

export const receiptFields = {
  order_id: z.string(),
  confirmation_code: z.string().optional(),
  tickets: z.array(z.object({ number: z.string(), passenger_id: z.string() })),
  order_url: z.string(),
};

export const ticketsOf = ({ travellers }: Booking) =>
  travellers.flatMap(({ id, ticketNumber, canceled }) =>
    ticketNumber && !canceled ? { number: ticketNumber, passenger_id: id } : [],
  );

export const renderReceipt = (orderId: string, booking: Booking | undefined, url: string) => ({
  order_id: orderId,
  confirmation_code: booking?.confirmationCode,
  tickets: booking ? ticketsOf(booking) : [],
  order_url: url,
});

export const linesField = z
  .array(z.object({ title: z.string(), amount: z.int(), display: z.string() }))
  .describe('Each with its tax.');

/** Lines that cost nothing only hold a place, which the itinerary shows. */
export const renderLines = (lines: readonly Line[], currency: string): z.input<typeof linesField> =>
  lines
    .filter(({ part, baseMinor }) => !part || baseMinor > 0)
    .map(({ title, quantity, totalMinor }) => ({
      title: quantity > 1 ? `${quantity} × ${title}` : title,
      amount: totalMinor,
      display: displayMoney(totalMinor, currency),
    }));
