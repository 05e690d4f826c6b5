// The tools read every field of every version of ACP. A model needs these few, as the newest version spells them.
import { z } from 'zod';
import { CARD_HANDLER_ID } from '../acp/payment-handler.ts';
import { idempotencyKey } from './operation.ts';

const id = z.string();
const text = z.string();

const meta = z.object({ idempotency_key: idempotencyKey });

const address = z.object({
  name: text,
  line_one: text,
  line_two: text.optional(),
  city: text,
  state: text.optional(),
  country: text,
  postal_code: text.optional().describe('Needed wherever the country has them.'),
});

const basket = z.object({
  line_items: z.array(z.object({ id, quantity: z.int().min(1).optional() })),
  buyer: z.object({ full_name: text.optional(), email: text.optional() }).optional(),
  fulfillment_details: z.object({ address }).optional(),
  discounts: z.object({ codes: z.array(text) }).optional(),
});

const changes = z
  .looseObject({ selected_fulfillment_options: z.array(z.object({ option_id: id })).optional() })
  .describe("Also any of create_checkout_session's: line_items, buyer, fulfillment_details, discounts.");

const payment = z.object({
  handler_id: z.literal(CARD_HANDLER_ID).optional(),
  instrument: z.object({ credential: z.object({ token: text }) }),
});

export const ABRIDGED = {
  create: z.object({ meta, payload: basket }),
  get: z.object({ id }),
  update: z.object({ meta, id, payload: changes }),
  complete: z.strictObject({ meta, id, payload: z.object({ payment_data: payment.optional() }) }),
  cancel: z.object({ meta, id }),
  sheet: z.strictObject({
    checkout_session_id: id,
    buyer: z.object({}).optional(),
    payment_data: z.object({ token: text }),
  }),
};
