import { notFound, Refusal } from '../../core/refusal.ts';
import { capitalised } from '../../core/words.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Inquiry } from '../../verticals/port.ts';
import type { Door, Services } from '../door.ts';
import { enforceRateLimit, RATE_LIMITS } from '../http/rate-limits.ts';
import { Mistakes, type Values } from './form.ts';
import { sendPage } from './page.ts';
import { flightSearch } from './search-flights.ts';
import { type Search, searchPage } from './search-page.ts';
import { staySearch } from './search-stays.ts';

type Route = { Params: { shop: string; vertical: string }; Querystring: Record<string, string | string[] | undefined> };

const SEARCHES = new Map<string, Search>([
  ['flights', flightSearch],
  ['stays', staySearch],
]);
const MAX_VALUE_CHARS = 200;
const NAMING_A_TOOL = / Try \w+_\w+\.$/;

/** Nothing is committed after a look, so there is nothing to guard. */
const look = ({ clock, counters }: Services, shop: Shop): Inquiry => ({
  shop,
  nowMs: clock.nowMs(),
  fresh: false,
  insistOnFresh: () => {},
  relyOn: () => {},
  keptOf: () => undefined,
  async usedOf(counterIds) {
    const used = await counters.usedOf(shop.id, counterIds);
    return (counterId) => used.get(counterId) ?? 0;
  },
});

/** A vertical words its refusals for an agent, with the fields' names. A person knows them by their labels. */
function errorsIn({ fields }: Search, refusal: Refusal): Values {
  if (refusal instanceof Mistakes) return refusal.errors;
  const message = fields
    .filter(({ name }) => name.includes('_'))
    .reduce(
      (text, { name, label }) => text.replaceAll(name, label.toLowerCase()),
      refusal.message.replace(NAMING_A_TOOL, ''),
    );
  const field = fields.find(({ name }) => name === refusal.field)?.name ?? 'form';
  return { [field]: capitalised(message) };
}

/** Where a feed's routes and hotels lead. It needs no key, so a shop must open it. */
export const searchRoutes: Door = async (app, services) => {
  app.get<Route>('/:shop/:vertical', async (request, reply) => {
    const { params, query } = request;
    await enforceRateLimit(request, RATE_LIMITS.publicSearch);
    const shop = await services.shops.read(params.shop);
    const search = SEARCHES.get(params.vertical);
    if (!shop.feeds.public_search || !search?.offeredBy(shop)) throw notFound('page');

    const inquiry = look(services, shop);
    const given = Object.entries(query)
      .map(([name, value]) => [name, String(value).trim().slice(0, MAX_VALUE_CHARS)])
      .filter(([, value]) => value !== '');
    const values = { ...search.defaults(inquiry.nowMs), ...Object.fromEntries(given) };
    try {
      const results = given.length > 0 ? await search.find(services, inquiry, values) : undefined;
      return sendPage(services, reply, searchPage(shop, search, { values, errors: {} }, results));
    } catch (error) {
      if (!(error instanceof Refusal) || error.passing) throw error;
      return sendPage(services, reply.code(400), searchPage(shop, search, { values, errors: errorsIn(search, error) }));
    }
  });
};
