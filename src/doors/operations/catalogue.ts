import {
  cancelCheckoutSession,
  completeCheckoutSession,
  createCheckoutSession,
  getCheckoutSession,
  updateCheckoutSession,
} from './acp-binding.ts';
import { completeCheckout } from './acp-payment-sheet.ts';
import {
  checkPaymentStatus,
  completeBooking,
  createBookingCheckout,
  selectSeats,
  updateBookingCheckout,
} from './booking.ts';
import { searchCars } from './cars.ts';
import { getFlightDetails } from './flight-details.ts';
import { getAddons, getAvailableSeats } from './flight-extras.ts';
import { checkFlightAvailability, searchFlights, searchMultiCityFlights } from './flight-search.ts';
import type { Operation } from './operation.ts';
import { resolvePlace } from './places.ts';
import { planTrip } from './planning.ts';
import { checkPolicy, getPolicy, holdItinerary, requestApproval } from './policy.ts';
import { searchProducts } from './products.ts';
import { confirmCancellation, confirmChange, getOrderDetails, quoteCancellation, quoteChange } from './servicing.ts';
import { searchStays } from './stays.ts';

/** In the order that a buyer meets them. */
export const OPERATIONS: Operation[] = [
  searchProducts,
  resolvePlace,
  searchFlights,
  searchMultiCityFlights,
  checkFlightAvailability,
  getFlightDetails,
  getAvailableSeats,
  getAddons,
  searchStays,
  searchCars,
  createCheckoutSession,
  getCheckoutSession,
  updateCheckoutSession,
  completeCheckoutSession,
  completeCheckout,
  cancelCheckoutSession,
  createBookingCheckout,
  updateBookingCheckout,
  selectSeats,
  getPolicy,
  checkPolicy,
  holdItinerary,
  requestApproval,
  planTrip,
  completeBooking,
  checkPaymentStatus,
  getOrderDetails,
  quoteChange,
  confirmChange,
  quoteCancellation,
  confirmCancellation,
];
