import { randomUUID } from 'node:crypto';
import Fastify from 'fastify';
import { z } from 'zod';
import { BoundedMap } from '../bounded-map.ts';
import { Faults, type Reply } from '../faults.ts';

const API_VERSION = '2026-04-17';
const MAX_REQUEST_BYTES = 16 * 2 ** 20;
const MAX_FEEDS = 100;
const MAX_PRODUCTS = 100_000;
const MAX_KEYS = 10_000;

const price = z.strictObject({ amount: z.int().min(0), currency: z.string().regex(/^[A-Z]{3}$/) });
const variant = z.looseObject({
  id: z.string(),
  title: z.string(),
  url: z.url().optional(),
  price: price.optional(),
  list_price: price.optional(),
});
const product = z.looseObject({ id: z.string(), variants: z.array(variant) });
const creation = z.strictObject({
  target_country: z
    .string()
    .regex(/^[A-Z]{2}$/)
    .optional(),
});
const upsert = z.strictObject({ products: z.array(product).min(1) });

type Product = z.output<typeof product>;

interface Feed {
  apiKey: string;
  metadata: { id: string; target_country?: string; updated_at: string };
  products: Map<string, Product>;
}

interface Request {
  method: string;
  path: string;
  apiKey: string;
  idempotencyKey?: string;
  body: unknown;
}

const answer = (status: number, body: object): Reply => ({ status, body: JSON.stringify(body) });

const error = (status: number, code = 'failed', message = 'The request failed.'): Reply =>
  answer(status, { type: status < 500 ? 'invalid_request' : 'processing_error', code, message });

/** An agent platform's side of ACP's feed API. Any bearer key is an account, and sees only its own feeds. */
class FeedHost {
  readonly feeds = new BoundedMap<string, Feed>(MAX_FEEDS);
  readonly faults = new Faults();
  /** Stands for a platform's own rules: answers what it has against a product. */
  objectionTo: (product: Product) => string | undefined = () => undefined;
  /** Told of each request that is applied or refused, and not of replays. */
  onRequest: (request: Request) => void = () => {};
  readonly #replies = new BoundedMap<string, Reply>(MAX_KEYS);

  serve(request: Request): Promise<Reply | undefined> {
    const { method, path, apiKey, idempotencyKey } = request;
    const fault = this.faults.take(method, path, apiKey);
    const key = idempotencyKey && `${apiKey} ${path} ${idempotencyKey}`;
    const applyOnce = () => {
      const reply = (key && this.#replies.get(key)) || this.#apply(request);
      if (key) this.#replies.set(key, reply);
      return reply;
    };
    return fault.inTransit(() => fault.atWork(applyOnce, error), error);
  }

  #apply(request: Request): Reply {
    this.onRequest(request);
    const { method, path, apiKey, body } = request;
    if (method === 'POST' && path === '/feeds') return this.#create(apiKey, body);
    const [, id = '', products] = /^\/feeds\/([^/]+)(\/products)?$/.exec(path) ?? [];
    const feed = this.feeds.get(id);
    if (feed?.apiKey !== apiKey) return error(404, 'feed_not_found', 'There is no such feed.');
    if (method === 'GET') return answer(200, products ? { products: [...feed.products.values()] } : feed.metadata);
    return method === 'PATCH' && products ? this.#upsert(feed, body) : error(405);
  }

  #create(apiKey: string, body: unknown): Reply {
    const { data } = creation.safeParse(body);
    if (!data) return error(400, 'invalid_target_country', 'target_country must be two capital letters.');
    const metadata = { id: `feed_${randomUUID().slice(0, 8)}`, ...data, updated_at: new Date().toISOString() };
    this.feeds.set(metadata.id, { apiKey, metadata, products: new BoundedMap(MAX_PRODUCTS) });
    return answer(201, metadata);
  }

  /** All of the products are taken, or none. */
  #upsert(feed: Feed, body: unknown): Reply {
    const parsed = upsert.safeParse(body);
    if (!parsed.success) return error(400, 'invalid_product_payload', z.prettifyError(parsed.error));
    const objection = parsed.data.products.map(this.objectionTo).find(Boolean);
    if (objection) return error(400, 'invalid_product_payload', objection);
    for (const product of parsed.data.products) feed.products.set(product.id, product);
    feed.metadata.updated_at = new Date().toISOString();
    return answer(200, { id: feed.metadata.id, accepted: true });
  }
}

export async function startFeedSimulator(): Promise<FeedHost & { url: string; close(): Promise<void> }> {
  const host = new FeedHost();
  const app = Fastify({ bodyLimit: MAX_REQUEST_BYTES, forceCloseConnections: true });
  app.all('/*', async ({ method, url: path, headers, body }, reply) => {
    const apiKey = /^Bearer (\S+)$/.exec(headers.authorization ?? '')?.[1];
    const idempotencyKey = headers['idempotency-key'] as string | undefined;
    let result: Reply | undefined;
    if (!apiKey) result = error(401, 'unauthorized', 'Send a bearer key.');
    else if (headers['api-version'] !== API_VERSION)
      result = error(400, 'bad_version', `Send API-Version: ${API_VERSION}.`);
    else result = await host.serve({ method, path, apiKey, idempotencyKey, body });
    if (!result) return reply.hijack().raw.destroy();
    return reply.code(result.status).type('application/json').send(result.body);
  });
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  return Object.assign(host, { url, close: () => app.close() });
}
