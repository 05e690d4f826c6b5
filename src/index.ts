// What the package exports: a way to mount Tillgate in a Fastify app, and the ports to write adapters against.
import type { FastifyInstance } from 'fastify';
import { ACP_DISCOVERY_PATH } from './doors/acp/door.ts';
import { RESOURCE_METADATA_PATH } from './doors/http/mcp-access.ts';
import { basePath } from './doors/links.ts';
import { SERVER_METADATA_PATH } from './doors/oauth/metadata.ts';
import { readConfig } from './platform/config.ts';
import { createLogger } from './platform/logger.ts';
import { SetupError } from './platform/setup-error.ts';
import { startServer } from './server.ts';
import type { OwnAdapters } from './shops/own-adapters.ts';

export type * from './payments/port.ts';
export type { OwnAdapters, OwnProvider, OwnSupplier } from './shops/own-adapters.ts';
export type { CarSupply } from './suppliers/cars.ts';
export type { FlightSupply } from './suppliers/flights.ts';
export type { GoodsSupply } from './suppliers/goods.ts';
export type { PlaceSupply } from './suppliers/places.ts';
export type * from './suppliers/port.ts';
export type { StaySupply } from './suppliers/stays.ts';

export interface MountOptions {
  /** Such as `/shop`. Without one, Tillgate answers every path that the app has no route for. */
  prefix?: string;
  /** The settings of `tillgate serve`, with TILLGATE_PUBLIC_URL required. The default is `process.env`. */
  env?: Record<string, string | undefined>;
  /** A shop's own providers and suppliers. Every process on one database must give the same. */
  adapters?(shopId: string): OwnAdapters | undefined;
}

/** Clients look for these at the root of the host, wherever Tillgate is. */
const discoveryPaths = (prefix: string) => [
  ACP_DISCOVERY_PATH,
  SERVER_METADATA_PATH + prefix,
  `${RESOURCE_METADATA_PATH}${prefix}/*`,
];

/** Opens the database, starts the background work and adds the routes. Closing the app drains and stops it all. */
export async function mountTillgate(app: FastifyInstance, options: MountOptions = {}): Promise<void> {
  const { prefix = '', env = process.env, adapters } = options;
  const config = readConfig(env);
  if (!/^(\/[\w.-]+)*$/.test(prefix)) throw new SetupError('prefix must be a path such as /shop, with no last slash.');
  if (!config.publicUrl || !basePath(config.publicUrl).endsWith(prefix)) {
    throw new SetupError(
      `TILLGATE_PUBLIC_URL must be where Tillgate is mounted, such as https://shop.example${prefix}.`,
    );
  }
  const server = await startServer(config, createLogger(config.logLevel), undefined, {
    url: config.publicUrl,
    adapters,
  });
  app.addHook('preClose', async () => void (await server.stop()));
  const handOver = (path: string, stripped = '') =>
    app.all(path, {
      // Before the app parses anything, since signatures cover the raw bytes and imports are streamed.
      onRequest({ raw }, reply) {
        reply.hijack();
        raw.url = raw.url?.slice(stripped.length);
        server.route(raw, reply.raw);
      },
      handler() {},
    });
  handOver(`${prefix}/*`, prefix);
  if (prefix) for (const path of discoveryPaths(prefix)) handOver(path);
}
