import { z } from 'zod';
import { instant, readable } from './amounts.ts';
import type { DuffelApi } from './api.ts';

const event = z.object({
  type: z.string(),
  created_at: instant,
  data: z.object({ object: z.object({ offer_id: z.string().nullish(), quote_id: z.string().nullish() }) }),
});

/** Whether Duffel's latest events say that the booking of an offer or a quote, which it had accepted, came to nothing. */
export async function hasFailed(
  api: DuffelApi,
  type: 'order.creation_failed' | 'stays.booking_creation_failed',
  id: string,
  afterMs = 0,
): Promise<boolean> {
  const events = await api.get('/air/webhooks/events', readable(event), { type, limit: '200' });
  return (
    events.status === 'answered' &&
    events.reply.some(
      (each) => each.type === type && Object.values(each.data.object).includes(id) && each.created_at > afterMs,
    )
  );
}
