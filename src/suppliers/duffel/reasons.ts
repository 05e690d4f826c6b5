const GONE = 'This offer is no longer available. Search again.';
const REPRICED = 'The price has changed. Ask for a new quote.';
const SPENT = 'A booking has already been tried from this offer. Search again.';
const SAME_NAME = 'The airline does not take two travellers with the same name in one booking.';
const LAPSED = 'The airline no longer holds this booking. Search again.';

// By Duffel's error code. Its own messages speak to the merchant, and may tell of the merchant's balance.
const REASONS: Record<string, string> = {
  offer_expired: GONE,
  offer_no_longer_available: GONE,
  offer_request_already_booked: 'An offer from this search has already been booked. Search again.',
  order_creation_already_attempted: SPENT,
  booking_already_attempted: SPENT,
  booking_already_confirmed: SPENT,
  order_not_created: 'The airline could not make this booking. Search again.',
  not_found: GONE,
  result_no_longer_available: GONE,
  rate_unavailable: GONE,
  price_changed: REPRICED,
  payment_amount_does_not_match_order_amount: REPRICED,
  ancillary_service_not_available: 'A seat or a bag that was chosen is no longer available. Choose again.',
  duplicate_booking: 'The airline already has a booking for these travellers on these flights.',
  duplicate_passenger_name: SAME_NAME,
  duplicate_passenger_names: SAME_NAME,
  invalid_passenger_name:
    "The airline does not accept a traveller's name. Write it as their passport does, in Latin letters.",
  invalid_phone_number: 'The phone number was not accepted. Give it with its country code, as +442080160508.',
  invalid_email_address: 'The email address was not accepted.',
  past_payment_required_by_date: LAPSED,
  schedule_changed: 'The airline has changed these flights since they were held. Search again.',
  order_cancellation_stale: 'A newer cancellation quote has replaced this one. Ask for it again.',
  already_cancelled: 'This booking has already been canceled.',
};

export const reasonFor = (code: string): string => REASONS[code] ?? 'The supplier did not accept this request.';
