import { createHmac } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { parseExactly } from '../../platform/calling.ts';
import { sameSecret } from '../../platform/secrets.ts';
import type { SupplierNotice } from '../port.ts';
import type { FlightTerms } from './flights/terms.ts';
import type { StayTerms } from './stays/supply.ts';

type Terms = FlightTerms | StayTerms;

const someId = z.string().optional().catch(undefined);

const subject = z.object({ id: someId, order_id: someId, offer_id: someId, quote_id: someId });

const eventBody = z.object({
  id: z.string(),
  type: z.string(),
  data: z.object({ object: subject }).catch({ object: {} }),
});

/** What Duffel knew a write by before it had answered. */
function idOf(terms: Terms): string {
  if (terms.kind === 'offer') return terms.offerId;
  if (terms.kind === 'stay') return terms.quoteId;
  return terms.kind === 'stay_cancellation' ? terms.bookingId : terms.orderId;
}

/** The signature's age is not checked: Duffel retries for three days, and an event is only ever a prompt to look. */
export function readWebhook(
  body: Buffer,
  headers: IncomingHttpHeaders,
  secret?: string,
): SupplierNotice<Terms> | undefined {
  const [, timestamp, signature] = /^t=(\d+),\s*v1=([\da-f]+)$/.exec(String(headers['x-duffel-signature'])) ?? [];
  if (!secret || !signature) return undefined;
  // The secret looks like base64, but its text is the key.
  const expected = createHmac('sha256', secret).update(`${timestamp}.`).update(body).digest('hex');
  const event = sameSecret(signature, expected) ? eventBody.safeParse(parseExactly(body)).data : undefined;
  if (!event) return undefined;

  const { object } = event.data;
  const notice = { eventId: event.id, type: event.type };
  if (event.type === 'order.airline_initiated_change_detected')
    return { ...notice, altered: object.order_id ?? object.id };
  return { ...notice, concerns: (terms) => Object.values(object).includes(idOf(terms)) };
}
