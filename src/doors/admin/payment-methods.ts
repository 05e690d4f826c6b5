import { z } from 'zod';
import { listMethods, newMethod, removeMethod, type StoredMethod, storeMethod } from '../../checkout/policy/storing.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { described, inShop, oneInShop, originOf, SHOP, unwrap } from './route.ts';

const METHODS = `${SHOP}/payment-methods`;

const methodBody = z
  .object({
    id: z.string().describe('What an agent passes as its payment token.'),
    label: z.string(),
    traveller: z.string().nullable(),
    credentials: z.array(z.string()),
    groups: z.array(z.string()),
  })
  .meta({ id: 'PaymentMethod' });

const renderMethod = ({ id, label, ownerEmail, credentials, groups }: StoredMethod): z.input<typeof methodBody> => ({
  id,
  label,
  traveller: ownerEmail,
  credentials,
  groups,
});

export const paymentMethodRoutes: Door = async (app, services) => {
  app.post(
    METHODS,
    described('Store a card that the provider already keeps', { params: inShop, body: newMethod }, methodBody, 201),
    async (request, reply) => {
      const origin = originOf(services, request, 'store_payment_method');
      const answer = await storeMethod(services, request.params.shop, origin, request.body);
      return renderMethod(unwrap(reply.code(201), answer));
    },
  );

  app.get(
    METHODS,
    described('List stored payment methods', { params: inShop, querystring: pageQuery }, listOf(methodBody)),
    async ({ params, query }) => renderPage(await listMethods(services, params.shop, query), renderMethod),
  );

  const removed = z.object({ id: z.string(), removed: z.boolean() });
  app.delete(
    `${METHODS}/:id`,
    described(
      'Remove a stored payment method, for the very next call',
      { params: oneInShop, idempotent: true },
      removed,
    ),
    async (request) => {
      const { params } = request;
      await removeMethod(services, params.shop, originOf(services, request, 'remove_payment_method'), params.id);
      return { id: params.id, removed: true };
    },
  );
};
