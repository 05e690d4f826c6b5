import { z } from 'zod';
import type { Door } from '../door.ts';
import { limitUnauthenticated } from '../http/rate-limits.ts';
import { cartRoutes } from './carts.ts';
import { checkoutRoutes } from './checkout.ts';
import { delegatePaymentRoute } from './delegate-payment.ts';
import { NEWEST, VERSION_IDS } from './dialect.ts';

const names = z.array(z.string());

export const ACP_DISCOVERY_PATH = '/.well-known/acp.json';

const discovery = z.object({
  protocol: z.object({ name: z.string(), version: z.string(), supported_versions: names }),
  api_base_url: z.string(),
  transports: names,
  capabilities: z.object({
    services: names,
    extensions: z.array(z.object({ name: z.string() })),
    intervention_types: names,
    supported_currencies: names,
  }),
});

export const acpDoor: Door = async (app, services) => {
  app.decorateRequest('dialect', undefined);
  await checkoutRoutes(app, services);
  await cartRoutes(app, services);
  await delegatePaymentRoute(app, services);

  const schema = { tags: ['ACP'], summary: 'What the shop at this host supports', response: { 200: discovery } };
  app.get(ACP_DISCOVERY_PATH, { schema }, async (request, reply) => {
    await limitUnauthenticated(request);
    const { terms, priceList, takesCardNumbers } = await services.shops.atHost(request.hostname);
    reply.header('cache-control', 'public, max-age=3600');
    return {
      protocol: { name: 'acp', version: NEWEST.id, supported_versions: VERSION_IDS },
      api_base_url: services.publicUrl(),
      transports: ['rest', 'mcp'],
      capabilities: {
        services: ['checkout', 'carts', 'orders', ...(takesCardNumbers ? ['delegate_payment'] : [])],
        extensions: [{ name: 'discount' }],
        intervention_types: terms.acquirer ? ['3ds'] : [],
        supported_currencies: [priceList.currency],
      },
    };
  });
};
