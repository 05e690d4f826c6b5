/** By consequence: a read changes nothing, a quote only proposes, a reversible write lapses, and a commit stands. */
type ToolClass = 'read' | 'quote' | 'reversible' | 'commit';

/** Everything that a key can be allowed to do. The names are the same at every door. */
export const TOOL_CLASSES = {
  resolve_place: 'read',
  search_products: 'read',
  search_flights: 'read',
  search_multi_city_flights: 'read',
  search_stays: 'read',
  search_cars: 'read',
  get_flight_details: 'read',
  check_flight_availability: 'read',
  get_available_seats: 'read',
  get_addons: 'read',
  get_checkout_session: 'read',
  check_payment_status: 'read',
  get_order_details: 'read',
  get_policy: 'read',
  check_policy: 'read',
  create_booking_checkout: 'quote',
  update_booking_checkout: 'quote',
  quote_change: 'quote',
  quote_cancellation: 'quote',
  create_checkout_session: 'quote',
  update_checkout_session: 'quote',
  cancel_checkout_session: 'quote',
  select_seats: 'reversible',
  hold_itinerary: 'reversible',
  request_approval: 'reversible',
  plan_trip: 'reversible',
  complete_booking: 'commit',
  complete_checkout_session: 'commit',
  complete_checkout: 'commit',
  confirm_change: 'commit',
  confirm_cancellation: 'commit',
} as const satisfies Record<string, ToolClass>;

export type Tool = keyof typeof TOOL_CLASSES;

export const TOOLS = Object.keys(TOOL_CLASSES) as Tool[];

export const isRead = (tool: Tool): boolean => TOOL_CLASSES[tool] === 'read';
