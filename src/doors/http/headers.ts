import helmet, { type FastifyHelmetOptions } from '@fastify/helmet';
import type { FastifyReply } from 'fastify';
import type { App } from '../door.ts';

type Directives = Record<string, string[]>;

const buildContentSecurityPolicy = (directives: Directives): Pick<FastifyHelmetOptions, 'contentSecurityPolicy'> => ({
  contentSecurityPolicy: {
    useDefaults: false,
    directives: { defaultSrc: ["'none'"], frameAncestors: ["'none'"], ...directives },
  },
});

/** Adds the security headers to every response, with a Content-Security-Policy that allows nothing. */
export async function registerSecurityHeaders(app: App): Promise<void> {
  await app.register(helmet, {
    ...buildContentSecurityPolicy({}),
    // These apply only to Flash, Internet Explorer and documents that run scripts.
    originAgentCluster: false,
    crossOriginOpenerPolicy: false,
    xDnsPrefetchControl: false,
    xDownloadOptions: false,
    xPermittedCrossDomainPolicies: false,
    xXssProtection: false,
  });
  app.addHook('onRequest', (_request, reply, done) => {
    reply.header('cache-control', 'no-store');
    done();
  });
}

/** Adds `directives` to the Content-Security-Policy of one response. */
export function extendContentSecurityPolicy(reply: FastifyReply, directives: Directives): void {
  reply.helmet(buildContentSecurityPolicy(directives));
}
