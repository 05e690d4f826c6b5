import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Entry } from '../../authority/directory.ts';
import {
  emailAddress,
  listTravellers,
  putTraveller,
  putTravellers,
  removeTraveller,
  travellerFields,
} from '../../authority/directory-editing.ts';
import { transactOnce } from '../../platform/idempotency.ts';
import type { Door } from '../door.ts';
import { listOf, pageQuery, renderPage } from '../http/paging.ts';
import { described, inShop, originOf, SHOP, unwrap } from './route.ts';

const TRAVELLERS = `${SHOP}/travellers`;
const MAX_FILE_BYTES = 16 * 2 ** 20;
const MAX_SKIPPED_SHOWN = 1000;

const oneTraveller = inShop.extend({ email: emailAddress });
const text = z.string().nullable();

const travellerBody = z
  .object({
    email: z.string(),
    first_name: text,
    last_name: z.string(),
    date_of_birth: text,
    manager: text,
    cost_centre: text,
    groups: z.array(z.string()),
  })
  .meta({ id: 'Traveller' });

const reportBody = z.object({
  imported: z.int(),
  skipped_count: z.int(),
  skipped: z.array(z.object({ row: z.int(), reason: z.string() })).describe(`The first ${MAX_SKIPPED_SHOWN}.`),
  ignored_columns: z.array(z.string()),
});

const renderTraveller = (entry: Entry): z.input<typeof travellerBody> => ({
  email: entry.email,
  first_name: entry.firstName,
  last_name: entry.lastName,
  date_of_birth: entry.dateOfBirth,
  manager: entry.managerEmail,
  cost_centre: entry.costCentre,
  groups: entry.groups,
});

const importRoute: Door = async (app, services) => {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes));
  const summary = 'Add or update travellers from a CSV or .xlsx file, sent as the body (application/octet-stream)';
  const route = { ...described(summary, { params: inShop }, reportBody), bodyLimit: MAX_FILE_BYTES };
  app.post(`${TRAVELLERS}/import`, route, async (request, reply) => {
    const { shop } = request.params;
    const bytes = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
    const { readTravellers } = await import('./traveller-file.ts');
    const { travellers, skipped, ignoredColumns } = await readTravellers(bytes, services.clock.nowMs());
    const origin = originOf(services, request, 'import_travellers', hash('sha256', bytes));
    unwrap(
      reply,
      await transactOnce(services, shop, origin, (tx) => putTravellers(tx, shop, travellers).then(() => null)),
    );
    return {
      imported: travellers.length,
      skipped_count: skipped.length,
      skipped: skipped.slice(0, MAX_SKIPPED_SHOWN),
      ignored_columns: ignoredColumns,
    };
  });
};

export const travellerRoutes: Door = async (app, services) => {
  await app.register(importRoute, services);

  app.get(
    TRAVELLERS,
    described('List travellers, by email', { params: inShop, querystring: pageQuery }, listOf(travellerBody)),
    async ({ params, query }) => renderPage(await listTravellers(services, params.shop, query), renderTraveller),
  );

  app.put(
    `${TRAVELLERS}/:email`,
    described(
      'Add or update a traveller',
      { params: oneTraveller, body: travellerFields, idempotent: true },
      travellerBody,
    ),
    async (request, reply) => {
      const { shop, email } = request.params;
      const origin = originOf(services, request, 'put_traveller');
      const answer = await transactOnce(services, shop, origin, (tx) =>
        putTraveller(tx, shop, { ...request.body, email }),
      );
      return renderTraveller(unwrap(reply, answer));
    },
  );

  app.delete(
    `${TRAVELLERS}/:email`,
    described(
      'Remove a traveller',
      { params: oneTraveller, idempotent: true },
      z.object({ email: z.string(), removed: z.boolean() }),
    ),
    async (request) => {
      const { shop, email } = request.params;
      const origin = originOf(services, request, 'remove_traveller');
      await transactOnce(services, shop, origin, (tx) => removeTraveller(tx, shop, email));
      return { email, removed: true };
    },
  );
};
