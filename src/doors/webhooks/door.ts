import type { FastifyError } from 'fastify';
import { z } from 'zod';
import { receiveFromProvider, receiveFromSupplier } from '../../checkout/webhooks.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Door } from '../door.ts';
import { flatError, sendFailure } from '../http/errors.ts';
import { countFailedRequest } from '../http/rate-limits.ts';

const SENDERS = [
  ['/webhooks/:name/:shop', 'payment provider', receiveFromProvider],
  ['/webhooks/suppliers/:name/:shop', 'supplier', receiveFromSupplier],
] as const;

export const webhooksDoor: Door = async (app, services) => {
  // A signature covers the bytes as they were sent, so nothing parses them first.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes));
  app.setErrorHandler(async (error: FastifyError, request, reply) => {
    const forged = error instanceof Refusal && !error.passing;
    return sendFailure(forged ? await countFailedRequest(request, error) : error, request, reply);
  });

  for (const [path, sender, receive] of SENDERS) {
    const schema = {
      tags: ['Webhooks'],
      summary: `Receive a ${sender}'s event`,
      params: z.object({ name: z.string(), shop: z.string() }),
      response: { 200: z.object({ received: z.literal(true) }), default: flatError },
    };
    app.post(path, { schema }, async ({ params: { name, shop }, body, headers }) => {
      await receive(services, { shopId: shop, name, body: (body as Buffer | undefined) ?? Buffer.alloc(0), headers });
      return { received: true } as const;
    });
  }
};
