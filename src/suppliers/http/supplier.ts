import { answered } from '../../platform/calling.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { Client, Commitment, Reply, Supplier } from '../port.ts';
import type { Question } from './contract.ts';
import { Endpoint } from './endpoint.ts';
import { declined, Ordering } from './ordering.ts';
import { price } from './pricing.ts';
import { quoteQuestion } from './questions.ts';
import type { BackendSettings } from './settings.ts';

function holding(endpoint: Endpoint, client: Client): Pick<Supplier, 'reserve' | 'release'> {
  async function hold(question: Question<'hold'>): Promise<Reply<null>> {
    const answer = await endpoint.call('hold', question);
    if (answer.status !== 'answered') return answer;
    return answer.reply.status === 'held' ? answered(null) : declined(answer.reply.message, answer.reply.message);
  }
  return {
    reserve: ({ session }: Commitment) =>
      hold({
        checkout_id: session.id,
        items: session.quote.lines.map(({ itemId, quantity }) => ({ id: itemId, quantity })),
        seconds: Math.max(0, Math.ceil((session.expiresAtMs - client.nowMs()) / SECOND_MS)),
      }),
    release: ({ session }: Commitment) => hold({ checkout_id: session.id, items: [], seconds: 0 }),
  };
}

export function openBackend(settings: BackendSettings, client: Client): Supplier {
  const { url = settings.api_base ?? '', secret, mode, calls, timeout_ms: timeoutMs } = settings;
  const endpoint = new Endpoint(client.targets, { url, secret, shop: client.shopId, test: mode === 'test', timeoutMs });
  const ordering = new Ordering(endpoint, calls);
  return {
    title: "The shop's system",
    // The commit, and for an order at the wrong price a cancel that may be sent twice.
    bookingTimeoutMs: 3 * timeoutMs,
    goods: calls.includes('quote')
      ? { price: (request) => price(endpoint, quoteQuestion(request, client.currency)) }
      : {},
    book: (commitment) => ordering.book(commitment),
    find: (commitment) => ordering.find(commitment),
    cancel: calls.includes('cancel') ? ({ reference }) => ordering.cancel(reference) : undefined,
    ...(calls.includes('hold') && holding(endpoint, client)),
  };
}
