/** What a supplier has confirmed. */
export interface Receipt<Terms = unknown> {
  /** The supplier's own id for the booking or the order. */
  reference: string;
  /** What the buyer quotes to the airline or the hotel. */
  confirmationCode?: string;
  /** By traveller id. */
  ticketNumbers?: Record<string, string>;
  /** What it takes to change or cancel it later. They replace the quote's. */
  terms?: Terms;
}

/** On a quote that somebody else has to confirm. */
export interface Supplied<Terms = unknown> {
  /** The shop's name for the supplier. */
  supplierId: string;
  /** All that it takes to book exactly this quote, as JSON in the adapter's own shorthand. It holds no secret. */
  terms: Terms;
  /** The supplier's offer or hold ends then, so the session must too. */
  untilMs?: number;
  /** The supplier's own id for it, once it is booked. */
  reference?: string;
  /** Ours, under which it was first booked. */
  sentAs?: string;
}

export const confirmedBy = (supplied: Supplied, { reference, terms }: Receipt, sentAs: string): Supplied => ({
  supplierId: supplied.supplierId,
  terms: terms ?? supplied.terms,
  reference,
  sentAs,
});

/** What an order is found by when its supplier has altered it. No such name begins with another. */
export const subjectOf = (supplierId: string, reference: string): string => `${supplierId} (${reference})`;
