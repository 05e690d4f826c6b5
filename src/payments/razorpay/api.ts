import { z } from 'zod';
import { type Api, answered, basicAuth, call, type Reading, reading, unknown } from '../../platform/calling.ts';
import { originOf } from '../settings.ts';
import type { RazorpaySettings } from './settings.ts';

export const PAGE_SIZE = 100;
const MAX_PAGES = 50;

/** The payment is locked by another call, such as a second refund. Only the description tells it from a final no. */
export const BUSY = 'busy';

export const integer = z.string().regex(/^\d+$/).transform(Number);

/** Empty notes come as `[]` or `null`. */
export const notes = z
  .object({
    tillgate_attempt: z.string().optional(),
    tillgate_refund: z.string().optional(),
    checkout_session_id: z.string().optional(),
  })
  .catch({});

export const razorpayApi = (settings: RazorpaySettings): Api => ({
  title: 'Razorpay',
  origin: originOf(settings, 'api.razorpay.com'),
  headers: { authorization: basicAuth(settings.key_id, settings.key_secret) },
  timeoutMs: settings.timeout_ms,
  secrets: [settings.key_secret],
  refusal: z.object({ error: z.object({ code: z.string(), description: z.string() }) }).transform(({ error }) => ({
    code: /operation is in progress/i.test(error.description) ? BUSY : error.code,
    message: error.description,
  })),
});

export const read = async <T>(api: Api, path: string, schema: z.ZodType<T>): Promise<Reading<T>> =>
  reading(await call(api, { method: 'GET', path }, schema));

export const collectionOf = <T>(item: z.ZodType<T>) =>
  z.object({ items: z.array(item) }).transform(({ items }) => items);

/** Every page of a collection. Unasked, Razorpay gives only the last ten items. */
export async function readAll<T>(api: Api, path: string, item: z.ZodType<T>): Promise<Reading<T[]>> {
  const items: T[] = [];
  while (items.length < MAX_PAGES * PAGE_SIZE) {
    const page = await read(api, `${path}?count=${PAGE_SIZE}&skip=${items.length}`, collectionOf(item));
    if (page.status !== 'answered') return page;
    items.push(...page.reply);
    if (page.reply.length < PAGE_SIZE) return answered(items);
  }
  return unknown(`Razorpay lists more than ${items.length} items at ${path}`);
}
