import { z } from 'zod';
import { webUrl } from '../../shops/fields.ts';
import {
  getSource,
  hastenSource,
  removeSource,
  type Source,
  saveSource,
} from '../../verticals/retail/import/sources.ts';
import type { Door } from '../door.ts';
import { columnMapping, countType, maxMissingPercent, missing } from './imports.ts';
import { described, inShop, SHOP, takeKey } from './route.ts';

const PATH = `${SHOP}/import-source`;
const WEEK_MINUTES = 7 * 24 * 60;

const settings = z.strictObject({
  url: webUrl.describe('A product file, which may be gzipped.'),
  authorization: z
    .string()
    .regex(/^[ -~]{1,4096}$/, 'must be the value of a header, such as "Bearer abc"')
    .optional()
    .describe('Sent as the Authorization header.'),
  every_minutes: z.int().min(5).max(WEEK_MINUTES).default(60),
  count_type: countType.optional(),
  columns: columnMapping.optional(),
  missing: missing.default('withdraw'),
  max_missing_percent: maxMissingPercent,
});

const sourceBody = z
  .object({
    url: z.string().describe('Without its query, which may hold a secret.'),
    every_minutes: z.int(),
    count_type: countType,
    columns: columnMapping,
    missing,
    max_missing_percent: z.number(),
    next_run_at: z.string(),
    running: z.boolean(),
  })
  .meta({ id: 'ImportSource' });

const render = (source: Source): z.input<typeof sourceBody> => ({
  url: source.url.replace(/[?#].*/s, ''),
  every_minutes: source.everyMinutes,
  count_type: source.countType ?? 'on_hand',
  columns: source.columns ?? {},
  missing: source.missing,
  max_missing_percent: source.maxMissingPercent,
  next_run_at: source.dueAt.toISOString(),
  running: source.running,
});

export const importSourceRoutes: Door = async (app, services) => {
  const route = (summary: string) => described(summary, { params: inShop }, sourceBody);

  app.put(
    PATH,
    described('Import from a URL, now and on a schedule', { params: inShop, body: settings }, sourceBody),
    async ({
      params,
      body: { every_minutes: everyMinutes, count_type: countType, max_missing_percent: maxMissingPercent, ...same },
    }) => render(await saveSource(services, params.shop, { ...same, everyMinutes, countType, maxMissingPercent })),
  );

  app.get(PATH, route('Read the import schedule'), async ({ params }) =>
    render(await getSource(services, params.shop)),
  );

  app.delete(PATH, route('Stop importing on a schedule'), async ({ params }) =>
    render(await removeSource(services, params.shop)),
  );

  app.post(`${PATH}/run`, route('Start the next scheduled import now'), async (request, reply) => {
    await takeKey(services, request, reply, 'import_products');
    return render(await hastenSource(services, request.params.shop));
  });
};
