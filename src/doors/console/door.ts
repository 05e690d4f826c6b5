import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import files from '@fastify/static';
import { shipped } from '../../platform/shipped.ts';
import type { Door } from '../door.ts';
import { extendContentSecurityPolicy } from '../http/headers.ts';
import { basePath } from '../links.ts';

const BUILT = fileURLToPath(shipped('dist/console/'));

const SELF = ["'self'"];
const NONE = ["'none'"];
const CSP_DIRECTIVES = {
  scriptSrc: SELF,
  styleSrc: SELF,
  fontSrc: SELF,
  imgSrc: SELF,
  connectSrc: SELF,
  baseUri: NONE,
  formAction: NONE,
  requireTrustedTypesFor: ["'script'"],
};

/** Only files. All that the console knows and does goes through the admin door. */
export const consoleDoor: Door = async (app, { publicUrl }) => {
  await app.register(files, {
    root: `${BUILT}assets`,
    prefix: '/console/_assets/',
    preCompressed: true,
    immutable: true,
    maxAge: '1y',
    index: false,
    suppressWarning: true,
  });

  for (const url of ['/console', '/console/*']) {
    app.get(url, { schema: { hide: true } }, async (_request, reply) => {
      const page = await readFile(`${BUILT}index.html`, 'utf8');
      extendContentSecurityPolicy(reply, CSP_DIRECTIVES);
      reply.type('text/html; charset=utf-8');
      return page.replaceAll('"/console/', () => `"${basePath(publicUrl())}/console/`);
    });
  }
};
