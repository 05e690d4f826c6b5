/** What an agent reads of the answers that it gets. These are the agents' own doors, and not the admin API. */
interface Reply {
  id?: string;
  quote_id?: string;
  offers?: { offer_id: string }[];
  order?: { id?: string; order_id?: string };
}

export interface Exchange {
  path: string;
  headers: Record<string, string>;
  body: object;
  status: number;
  replayed: boolean;
  elapsedMs: number;
  reply: Reply;
}

export interface Step {
  title: string;
  why: string;
  /** Given the replies so far, the path and body to post. Without it, the request before is sent again, key and all. */
  request?: (replies: Reply[]) => [path: string, body: object];
}

const BUYER = { first_name: 'Test', last_name: 'Buyer', email: 'buyer@example.com' };

const ADDRESSES: Record<string, object> = {
  US: { line_one: '1 Market St', city: 'San Francisco', state: 'CA', postal_code: '94105' },
  IN: { line_one: '12 MG Road', city: 'Bengaluru', state: 'KA', postal_code: '560001' },
};

const RETRY: Step = {
  title: 'Send it again',
  why: 'Agents retry. Under the same Idempotency-Key, the answer is the same and nothing is charged twice.',
};

export const buyGoods = (itemId: string, country: string, token: string): Step[] => [
  {
    title: 'Open a checkout',
    why: 'The agent names items, and never a price. The shop answers with a quote.',
    request: () => ['/checkout_sessions', { line_items: [{ id: itemId, quantity: 1 }] }],
  },
  {
    title: 'Say who it is for',
    why: 'With an address, the quote gains shipping and tax, and is ready for payment.',
    request: ([session]) => {
      const address = { name: 'Test Buyer', ...(ADDRESSES[country] ?? ADDRESSES.US), country };
      return [`/checkout_sessions/${session?.id}`, { buyer: BUYER, fulfillment_details: { address } }];
    },
  },
  {
    title: 'Pay',
    why: "The agent passes the buyer's payment token. The shop charges what it quoted.",
    request: ([session]) => {
      const instrument = { type: 'card', credential: { type: 'spt', token } };
      return [
        `/checkout_sessions/${session?.id}/complete`,
        { payment_data: { handler_id: 'card_tokenized', instrument } },
      ];
    },
  },
  RETRY,
];

export const bookFlight = (
  trip: { origin: string; destination: string; departure_date: string },
  token: string,
): Step[] => [
  {
    title: 'Search for flights',
    why: 'Each offer is priced in full, and says whether the policy allows it.',
    request: () => ['/v1/search_flights', { ...trip, limit: 2 }],
  },
  {
    title: 'Open a checkout',
    why: 'The agent picks an offer and names the traveller. The shop answers with a quote.',
    request: ([found]) => [
      '/v1/create_booking_checkout',
      {
        offer_id: found?.offers?.[0]?.offer_id,
        passengers: [{ first_name: 'Test', last_name: 'Traveller', date_of_birth: '1990-01-01' }],
        contact: { email: BUYER.email, phone: '+14155550100' },
      },
    ],
  },
  {
    title: 'Pay',
    why: 'The agent commits the quote. It cannot name an amount.',
    request: ([, checkout]) => ['/v1/complete_booking', { quote_id: checkout?.quote_id, payment_token: token }],
  },
  RETRY,
];
