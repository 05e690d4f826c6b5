import type Stripe from 'stripe';
import { z } from 'zod';
import { answered, type Reading, unknown } from '../../platform/calling.ts';
import type { Absent, NotSent, Payment, Unknown } from '../port.ts';
import { read } from './call.ts';
import { type Labels, metadataReply } from './metadata.ts';

export const PAGE_SIZE = 100;
const MAX_PAGES = 50;

/** How far our clock may be from Stripe's. */
const CLOCK_SKEW_SECONDS = 300;

/** How far to look on each side of a send. A busy shop sells more in the widest than a scan can read. */
const REACHES_SECONDS = [2, 30, CLOCK_SKEW_SECONDS];

type List<Filter = unknown> = (page: Stripe.PaginationParams & Filter) => Promise<unknown>;

type Search = { status: 'found'; reference: string } | Absent | NotSent | Unknown;

const labelledReply = z.object({ id: z.string(), metadata: metadataReply });

export const pageOf = <T>(item: z.ZodType<T>) => z.object({ data: z.array(item), has_more: z.boolean() });

/** Reads a list to its end, or as far as the page that holds what is sought. Never answers with less. */
export async function readList<T extends { id: string }>(
  item: z.ZodType<T>,
  list: List,
  isSought: (item: T) => boolean = () => false,
): Promise<Reading<T[]>> {
  const pageReply = pageOf(item);
  const items: T[] = [];
  for (let page = 0; page < MAX_PAGES; page++) {
    const answer = await read(pageReply, () => list({ limit: PAGE_SIZE, starting_after: items.at(-1)?.id }));
    if (answer.status !== 'answered') return answer;
    const { data, has_more } = answer.reply;
    items.push(...data);
    if (!has_more || data.some(isSought)) return answered(items);
  }
  return unknown(`Stripe's list goes on beyond ${MAX_PAGES * PAGE_SIZE} objects`);
}

/**
 * Pages through a list for the object that carries our id in its metadata.
 * Stripe's search would be quicker, but it can lag by an hour, so its silence proves nothing.
 */
export async function scan(list: List, label: keyof Labels, ourId: string): Promise<Search> {
  const isOurs = ({ metadata }: z.infer<typeof labelledReply>) => metadata?.[label] === ourId;
  const answer = await readList(labelledReply, list, isOurs);
  if (answer.status !== 'answered') return answer;
  const match = answer.reply.find(isOurs);
  return match ? { status: 'found', reference: match.id } : { status: 'absent' };
}

/**
 * Lists run newest first, so the first send's own moments are read apart from all that a busy shop has sold since.
 * Those later ones matter too: it may be a resend that arrived.
 */
export async function locate(payment: Payment, list: List<{ created: Stripe.RangeQueryParam }>): Promise<Search> {
  if (payment.reference) return { status: 'found', reference: payment.reference };
  const startedAt = Math.floor(payment.startedAtMs / 1000);
  const firstSend = REACHES_SECONDS.map((reach) => ({ gte: startedAt - reach, lte: startedAt + reach }));
  for (const created of [...firstSend, { gt: startedAt + CLOCK_SKEW_SECONDS }]) {
    const result = await scan((page) => list({ ...page, created }), 'tillgate_attempt', payment.attemptId);
    if (result.status !== 'absent') return result;
  }
  return { status: 'absent' };
}
