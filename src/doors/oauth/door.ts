import { Targets } from '../../platform/targets.ts';
import type { App, Door } from '../door.ts';
import { endpointRoutes } from './endpoints.ts';
import { Library } from './library.ts';
import { metadataRoutes } from './metadata.ts';
import { signInRoutes } from './sign-in-routes.ts';

/** The authorization server, and the metadata that leads a client to it. */
export const oauthDoor: Door = async (app, services) => {
  const targets = new Targets(services.sandbox);
  const library = new Library(services, targets);
  // Clients learn these routes from the metadata, and not from the OpenAPI file.
  app.addHook('onRoute', (route) => {
    route.schema = { ...route.schema, hide: true };
  });
  await app.register(metadataRoutes, services);
  await app.register(async (scope: App) => endpointRoutes(scope, library));
  await app.register(async (scope: App) => signInRoutes(scope, services, library, targets));
};
