import { z } from 'zod';
import type { Payment } from '../port.ts';

/** The labels by which we know our own objects at Stripe. Anything else in the account has none of them. */
export const metadataReply = z
  .object({
    tillgate_attempt: z.string().optional(),
    checkout_session_id: z.string().optional(),
    tillgate_by: z.string().optional(),
    tillgate_refund: z.string().optional(),
  })
  .nullish();

export type Labels = NonNullable<z.infer<typeof metadataReply>>;

export const paymentMetadata = ({ attemptId, sessionId, by }: Payment) => ({
  tillgate_attempt: attemptId,
  checkout_session_id: sessionId,
  ...(by === 'link' && { tillgate_by: by }),
});
