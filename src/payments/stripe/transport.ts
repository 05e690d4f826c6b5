import type Stripe from 'stripe';
import { exchange, type HttpReply } from '../../platform/calling.ts';

function bufferedResponse({ status, headers, body }: HttpReply): Stripe.HttpClientResponse {
  return {
    getStatusCode: () => status,
    getHeaders: () => headers as Record<string, string>,
    getRawResponse: () => body,
    toStream() {
      throw new Error('Replies from Stripe are buffered, not streamed');
    },
    // Boxed, because the SDK never settles a call whose reply is a bare JSON string or number.
    toJSON: async () => Object(JSON.parse(body.toString())),
  };
}

/** The SDK's HTTP client, over undici: it costs less CPU than the default, and knows whether a request left. */
export const transport: Stripe.HttpClient = {
  getClientName: () => 'undici',
  makeRequest: (host, port, path, method, headers, body, protocol, timeoutMs) =>
    exchange(
      { origin: `${protocol}://${host}:${port}`, path, method, headers: headers as Record<string, string>, body },
      timeoutMs,
    ).then(bufferedResponse),
};
