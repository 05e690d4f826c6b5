import { z } from 'zod';

export const MAX_SUMMARY_WORDS = 70;
export const MAX_STEPS = 6;

const proposal = z.object({
  name: z.string(),
  args: z.looseObject({}).describe('Whole, with the idempotency key.'),
  preconditions: z.array(z.string()),
  idempotency_key: z.string(),
});

const receipt = z.object({
  name: z.string(),
  idempotency_key: z.string(),
  checkout_session_id: z.string(),
  approval_id: z.string().optional(),
  expires_at: z.string().optional(),
});

const priced = { total: z.int(), total_display: z.string() };

const part = z.object({
  offer_id: z.string(),
  ...priced,
  in_policy: z.boolean(),
  status: z.string().describe("`offered`, or its held checkout's."),
  checkout_session_id: z.string().optional(),
  quote_id: z.string().optional(),
  held_until: z.string().optional(),
  payment_url: z.string().optional(),
});

const segment = z.object({
  segment_id: z.string(),
  origin: z.string(),
  destination: z.string(),
  departs_at: z.string(),
  arrives_at: z.string(),
});

const flight = z.object({
  carriers: z.array(z.string()),
  cabin: z.string(),
  arrives_on: z.string().describe('The local day on which the outward leg lands.'),
  segments: z.array(segment),
});

const room = z.object({
  hotel: z.string(),
  room: z.string(),
  check_in: z.string(),
  check_out: z.string(),
  cancellation: z.string(),
  fees: z.string().optional().describe('What the hotel collects on top of the total.'),
});

export const citation = z.object({
  id: z.string(),
  text: z.string(),
  effective_from: z.string().optional(),
  policy: z.string(),
  version: z.int(),
});

export const plan = z
  .object({
    summary: z.string().describe(`${MAX_SUMMARY_WORDS} words at most.`),
    decision: z.enum(['search_only', 'hold', 'purchase', 'need_approval', 'need_more_info']),
    itinerary: z
      .object({
        flight: part.extend(flight.shape),
        hotel: part.extend(room.shape).optional(),
        ...priced,
        currency: z.string(),
      })
      .nullable(),
    citations: z.array(citation).describe('The rules that were applied.'),
    next_steps: z.array(z.string()).max(MAX_STEPS),
    tool_proposals: z.array(proposal).describe('Not yet run.'),
    receipts: z.array(receipt).describe('What was done.'),
    missing: z.array(z.object({ field: z.string(), question: z.string() })).optional(),
  })
  .meta({ id: 'TripPlan' });

export type Plan = z.input<typeof plan>;
export type Part = z.input<typeof part>;
export type Flight = z.input<typeof flight>;
export type Room = z.input<typeof room>;
export type Proposal = z.input<typeof proposal>;
export type Receipt = z.input<typeof receipt>;
