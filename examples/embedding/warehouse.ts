import type { BookingOutcome, Supplier } from 'tillgate';

/** A supplier that takes the shop's orders for goods, which Tillgate prices. Like the credit, it is kept in memory. */
export function warehouse(outcomes: Map<string, BookingOutcome>): Supplier {
  /** A reference has one outcome for ever. */
  function settle(reference: string, outcome: BookingOutcome): BookingOutcome {
    if (!outcomes.has(reference)) outcomes.set(reference, outcome);
    return outcomes.get(reference) ?? outcome;
  }

  return {
    title: 'The warehouse',
    bookingTimeoutMs: 1000,
    goods: {},
    book: async ({ reference }) => settle(reference, { status: 'booked', reference: `W${outcomes.size + 1}` }),
    // Saying no bars the reference, since its booking may still be on the way.
    find: async ({ reference }) =>
      settle(reference, { status: 'declined', reason: 'The order was not placed.', cause: 'it never arrived' }),
  };
}
