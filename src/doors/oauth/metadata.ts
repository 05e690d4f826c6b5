import { serverMetadata } from '../../authority/oauth/protocol.ts';
import { scopesAt, shopOf, urlOf } from '../../authority/oauth/resources.ts';
import type { Door } from '../door.ts';
import { RESOURCE_METADATA_PATH, resourceOf } from '../http/mcp-access.ts';
import { limitUnauthenticated } from '../http/rate-limits.ts';
import { basePath } from '../links.ts';

export const SERVER_METADATA_PATH = '/.well-known/oauth-authorization-server';

/** RFC 9728 puts a resource's path after the well-known one. With none, it is taken for `/mcp`. */
const RESOURCE_PATHS = ['', '/mcp', '/mcp/read-only', '/shops/:shop/mcp', '/shops/:shop/mcp/read-only'];

export const metadataRoutes: Door = async (app, services) => {
  app.addHook('onRequest', limitUnauthenticated);
  // The public URL's own path goes there too, but a shop's own host has none.
  const bases = [...new Set(['', basePath(services.publicUrl())])];
  for (const base of bases) app.get(SERVER_METADATA_PATH + base, async () => serverMetadata(services.publicUrl()));
  for (const path of new Set(bases.flatMap((base) => RESOURCE_PATHS.map((rest) => base + rest)))) {
    app.get(RESOURCE_METADATA_PATH + path, async (request) => {
      const resource = await resourceOf(services, request);
      return {
        resource: urlOf(resource),
        resource_name: (await shopOf(services, resource)).name,
        authorization_servers: [services.publicUrl()],
        scopes_supported: scopesAt(resource),
        bearer_methods_supported: ['header'],
      };
    });
  }
};
