import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { basicAuth, parseExactly } from '../../platform/calling.ts';
import { sameSecret } from '../../platform/secrets.ts';
import type { Notice } from '../port.ts';
import type { JuspaySettings } from './settings.ts';

const order = z.object({ id: z.string(), order_id: z.string(), udf6: z.string().nullish() });

const eventBody = z.object({
  id: z.string(),
  event_name: z.string(),
  content: z.object({ order }).optional().catch(undefined),
});

/** Juspay signs nothing. The password shows who sent the body, and TLS that nobody changed it. */
export function readWebhook(body: Buffer, headers: IncomingHttpHeaders, settings: JuspaySettings): Notice | undefined {
  const expected = basicAuth(settings.webhook_username, settings.webhook_password);
  if (!sameSecret(headers.authorization ?? '', expected)) return undefined;
  const event = eventBody.safeParse(parseExactly(body)).data;
  if (!event) return undefined;

  const notice = { eventId: event.id, type: event.event_name };
  if (!event.content?.order.udf6) return notice;
  const { id: reference, order_id: paymentId, udf6: attemptId } = event.content.order;
  if (event.event_name.includes('REFUND')) return { ...notice, aftermathOf: paymentId };
  return { ...notice, payment: { attemptId, reference, paymentId } };
}
