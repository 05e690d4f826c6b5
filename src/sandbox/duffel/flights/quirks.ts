const QUIRKS = {
  // Duffel's own test routes.
  'PVD-RAI': 'no_offers',
  'JFK-EWR': 'all_holdable',
  'LHR-DXB': 'all_connecting',
  'BTS-MRU': 'no_allowances',
  'STN-LHR': 'search_times_out',
  'LHR-LGW': 'order_fails',
  'LGW-STN': 'low_balance',
  'LHR-STN': 'offer_gone',
  'LTN-STN': 'answers_200',
  'SEN-STN': 'answers_202',
  'LCY-STN': 'fails_after_202',
  'LHR-LTN': 'airline_changes',
  'LTN-SYD': 'refund_as_credit',
  // Ours.
  'LHR-SEN': 'slow_booking',
  'STN-LTN': 'price_rises',
  'LTN-SEN': 'refund_unknown',
} as const;

export type Quirk = (typeof QUIRKS)[keyof typeof QUIRKS];

/** By the first slice of a search. */
export const quirkOf = (origin: string, destination: string): Quirk | undefined =>
  QUIRKS[`${origin}-${destination}` as keyof typeof QUIRKS];
