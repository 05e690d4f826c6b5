import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { amountMinor, distinct, instant, label } from '../../shops/fields.ts';
import { hsn } from '../../shops/tax-settings.ts';
import { getProduct, type Listing, listProducts } from '../../verticals/retail/catalogue.ts';
import { readProductEtag } from '../../verticals/retail/etag.ts';
import {
  MAX_DESCRIPTION_CHARS,
  MAX_ID_CHARS,
  MAX_LABEL_CHARS,
  MAX_STOCK_UNITS,
} from '../../verticals/retail/import/limits.ts';
import { type ProductPatch, patchProducts } from '../../verticals/retail/patching.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { productBody, renderProduct } from '../products.ts';
import { preconditionHeaders, readPrecondition, setEtag } from './etags.ts';
import { importSourceRoutes } from './import-source.ts';
import { countType, importRoutes } from './imports.ts';
import { actorName, described, inShop, oneInShop, originOf, SHOP, unwrap } from './route.ts';

const MAX_BULK_UPDATES = 5000;

const stockCount = z.int().min(0).max(MAX_STOCK_UNITS).nullable();

const patch = z
  .strictObject({
    title: z.string().trim().min(1).max(MAX_LABEL_CHARS),
    description: z.string().max(MAX_DESCRIPTION_CHARS).nullable(),
    price: amountMinor.describe('Minor units. Also ends any sale.'),
    stock: stockCount.describe('A count, of the kind that count_type says. Null stops tracking.'),
    on_hand: stockCount.describe('A shelf count. Null stops tracking.'),
    count_type: countType,
    max_per_order: z.int().min(1).max(MAX_STOCK_UNITS).nullable(),
    digital: z.boolean(),
    tax_class: label.nullable(),
    hsn: hsn.nullable(),
    active: z.boolean(),
  })
  .partial();

const bulk = z.strictObject({
  updates: z
    .array(patch.extend({ id: z.string().min(1).max(MAX_ID_CHARS) }))
    .min(1)
    .max(MAX_BULK_UPDATES)
    .superRefine(distinct((update) => update.id, 'has the same id as an earlier update')),
  count_type: countType.optional().describe('For the updates that have no count_type of their own.'),
  as_of: instant.optional().describe('When the stock was counted. The default is now.'),
});

const bulkReport = z.object({
  updated: z.int(),
  superseded: z.array(z.string()).describe('Products whose counts were skipped because the shop has later ones.'),
  skipped: z.array(z.object({ id: z.string(), reason: z.string() })),
});

const listQuery = pageQuery.extend({ query: z.string().max(200).optional() });

function toPatch(update: z.output<typeof bulk>['updates'][number], path: string): ProductPatch {
  const { price, tax_class, max_per_order, stock, on_hand, count_type, ...rest } = update;
  if (on_hand !== undefined && (stock !== undefined || count_type === 'available')) {
    const message = 'on_hand is a shelf count, so it cannot be sent with stock or with count_type "available".';
    throw new Refusal('invalid', 'invalid', message, `${path}.on_hand`);
  }
  return {
    ...rest,
    priceMinor: price,
    taxClass: tax_class,
    maxPerOrder: max_per_order,
    stock: stock === undefined ? on_hand : stock,
    countType: count_type,
  };
}

export const productRoutes: Door = async (app, services) => {
  const rendererFor = async (shopId: string) => {
    const { currency } = (await services.shops.read(shopId)).priceList;
    return (product: Listing) => renderProduct(product, currency);
  };
  const readVersionedProduct = async ({ shop, id }: z.output<typeof oneInShop>, reply: FastifyReply) => {
    // Read first, so that a concurrent write cannot leave the ETag newer than the body.
    setEtag(reply, await readProductEtag(services.prisma, shop, id));
    return (await rendererFor(shop))(await getProduct(services, shop, id));
  };

  await importRoutes(app, services);
  await importSourceRoutes(app, services);

  app.get(
    `${SHOP}/products`,
    described('List products', { params: inShop, querystring: listQuery }, listOf(productBody)),
    async ({ params, query: { query, ...page } }) =>
      renderPage(await listProducts(services, params.shop, query, page), await rendererFor(params.shop)),
  );

  app.get(
    `${SHOP}/products/:id`,
    described('Read a product', { params: oneInShop }, productBody),
    ({ params }, reply) => readVersionedProduct(params, reply),
  );

  app.patch(
    `${SHOP}/products/:id`,
    described('Change a product', { params: oneInShop, headers: preconditionHeaders, body: patch }, productBody),
    async (request, reply) => {
      const { params, body } = request;
      const origin = { actor: actorName(request), operation: 'update_products' };
      const update = { ...toPatch({ ...body, id: params.id }, '$'), precondition: readPrecondition(request) };
      await patchProducts(services, params.shop, origin, [update]);
      return readVersionedProduct(params, reply);
    },
  );

  app.post(
    `${SHOP}/products/bulk`,
    described('Change the prices or stock of many products', { params: inShop, body: bulk }, bulkReport),
    async (request, reply) => {
      const { updates, count_type, as_of } = request.body;
      const origin = originOf(services, request, 'update_products');
      const asOf = as_of ? new Date(as_of) : undefined;
      const patches = updates.map((update, index) => toPatch({ count_type, ...update }, `$.updates[${index}]`));
      const answer = await patchProducts(services, request.params.shop, origin, patches, asOf);
      const { updated, unknownIds, supersededIds = [] } = unwrap(reply, answer);
      return {
        updated,
        superseded: supersededIds,
        skipped: unknownIds.map((id) => ({ id, reason: 'The shop has no product with this id.' })),
      };
    },
  );
};
