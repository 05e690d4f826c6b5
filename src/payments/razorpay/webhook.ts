import { createHmac } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { parseExactly } from '../../platform/calling.ts';
import { sameSecret } from '../../platform/secrets.ts';
import type { Notice } from '../port.ts';
import { notes } from './api.ts';

const noted = z.object({ entity: z.object({ id: z.string(), notes }) }).optional();
const ofPayment = z.object({ entity: z.object({ payment_id: z.string() }) }).optional();

const eventBody = z.object({
  event: z.string(),
  payload: z.object({ payment_link: noted, payment: noted, refund: ofPayment, dispute: ofPayment }).catch({}),
});

export function readWebhook(body: Buffer, headers: IncomingHttpHeaders, secret?: string): Notice | undefined {
  if (!secret) return undefined;
  const signature = createHmac('sha256', secret).update(body).digest('hex');
  if (!sameSecret(String(headers['x-razorpay-signature']), signature)) return undefined;
  const event = eventBody.safeParse(parseExactly(body)).data;
  if (!event) return undefined;

  const { payment_link: link, payment, refund, dispute } = event.payload;
  const notice = { eventId: String(headers['x-razorpay-event-id'] ?? signature), type: event.event };
  const aftermathOf = (refund ?? dispute)?.entity.payment_id;
  if (aftermathOf) return { ...notice, aftermathOf };
  const attemptId = (link ?? payment)?.entity.notes.tillgate_attempt;
  if (!attemptId) return notice;
  return { ...notice, payment: { attemptId, reference: link?.entity.id, paymentId: payment?.entity.id } };
}
