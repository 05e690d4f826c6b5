import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { requireForClaims, shopsOf } from '../../authority/operators/roles.ts';
import { ownNewShop } from '../../authority/operators/team.ts';
import { Refusal } from '../../core/refusal.ts';
import { type ShopDocument, shopDocument } from '../../shops/document.ts';
import { withPatch } from '../../shops/merging.ts';
import type { VersionedShop, WriteOptions } from '../../shops/shops.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { check } from '../http/validation.ts';
import { rejectDecimalAmounts } from './decimal-amounts.ts';
import { preconditionHeaders, readPrecondition, setEtag } from './etags.ts';
import { described, inShop, SHOP, SHOPS, staffOf } from './route.ts';

const shopBody = z
  .looseObject({ id: z.string(), name: z.string(), currency: z.string() })
  .describe('The shop document, without its secrets.');

const patch = z
  .looseObject({})
  .describe(
    'A JSON Merge Patch: null removes a field, and a list is replaced. A new url or host needs its secrets again.',
  );

function renderShop(reply: FastifyReply, { description, etag }: VersionedShop): VersionedShop['description'] {
  setEtag(reply, etag);
  return description;
}

export const shopRoutes: Door = async (app, services) => {
  const { shops, sandbox } = services;
  const getWriteOptions = (request: FastifyRequest): WriteOptions => ({
    permit: requireForClaims(staffOf(request), sandbox),
    precondition: readPrecondition(request),
  });

  app.get(SHOPS, described('List your shops', { querystring: pageQuery }, listOf(shopBody)), async (request) =>
    renderPage(await shops.list(request.query, shopsOf(staffOf(request))), (shop) => shop),
  );

  app.get(SHOP, described('Read a shop', { params: inShop }, shopBody), async ({ params }, reply) =>
    renderShop(reply, await shops.describeVersioned(params.shop)),
  );

  app.put(
    SHOP,
    described(
      'Create or replace a shop',
      { params: inShop, headers: preconditionHeaders, body: shopDocument },
      shopBody,
    ),
    async (request, reply) => {
      const { params, body } = request;
      const saved = await shops.save(params.shop, body, getWriteOptions(request));
      await ownNewShop(services, staffOf(request), params.shop);
      return renderShop(reply, saved);
    },
  );

  app.patch(
    SHOP,
    described(
      "Change a shop's settings. Secrets that are left out are kept",
      { params: inShop, headers: preconditionHeaders, body: patch },
      shopBody,
    ),
    async (request, reply) => {
      const { params, body } = request;
      rejectDecimalAmounts(request, shopDocument);
      const patched = (stored: ShopDocument) => {
        const checked = check(shopDocument, withPatch(stored, body));
        if (checked instanceof Refusal) throw checked;
        return checked;
      };
      return renderShop(reply, await shops.edit(params.shop, patched, getWriteOptions(request)));
    },
  );
};
