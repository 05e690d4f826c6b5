import { setTimeout as sleep } from 'node:timers/promises';
import type { Reading } from '../../../platform/calling.ts';
import { newId } from '../../../platform/ids.ts';
import { SECOND_MS } from '../../../platform/time.ts';
import { amountOf, faultInOrder, faultInQuote } from '../audit.ts';
import type { CallName, Question, Quoted, ReplyOf, Standing } from '../contract.ts';
import type { Endpoint } from '../endpoint.ts';

const POLL_MS = SECOND_MS / 2;

/** How a backend falls short, and what to mend. */
export class Shortfall extends Error {}

export function insist(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new Shortfall(otherwise);
}

export interface Check {
  /** What holds if it passes. */
  claim: string;
  needs: CallName[];
  /** It may make an order. */
  orders?: boolean;
  /** If it fails, no more orders are made. */
  vital?: boolean;
  /** Answers why it could not be tried, if it could not. */
  run(trial: Trial): Promise<string | undefined> | Promise<void>;
}

export interface Sample {
  itemId: string;
  currency: string;
  /** For a backend that does not quote. */
  priceMinor: number;
  address: NonNullable<Question<'quote'>['address']>;
  codes: string[];
}

/** The accent is for a backend that verifies its own re-encoding of the body. */
const BUYER = { name: 'Tillgate Tést', email: 'check-backend@example.com', phone: '+15555550100' };

function replyIn<T>(answer: Reading<T>): T {
  if (answer.status === 'answered') return answer.reply;
  const advice = /with \d+$/.test(answer.cause) ? ' Every decision, yes or no, is a 200 with a `status`.' : '';
  throw new Shortfall(`${answer.cause}.${advice}`);
}

export const described = (standing: Standing): string =>
  standing.status === 'committed' ? `the order ${standing.order_id}` : standing.status;

/** One run against one backend. It remembers every reference that it has sent, so that none is left standing. */
export class Trial {
  readonly calls = new Set<CallName>(['commit']);
  /** By reference, the orders that the backend has named and not since called canceled. */
  readonly outstanding = new Map<string, Set<string>>();
  /** Orders beyond a reference's first, which no cancel can be trusted to reach. */
  readonly duplicates = new Set<string>();
  readonly endpoint: Endpoint;
  readonly sample: Sample;

  constructor(endpoint: Endpoint, sample: Sample) {
    this.endpoint = endpoint;
    this.sample = sample;
  }

  async ask<Name extends CallName>(name: Name, question: Question<Name>): Promise<ReplyOf<Name>> {
    return replyIn(await this.endpoint.call(name, question));
  }

  basket(quantity = 1): Question<'quote'> {
    const { itemId, currency, address, codes } = this.sample;
    return { checkout_id: newId('check'), currency, buyer: BUYER, address, items: [{ id: itemId, quantity }], codes };
  }

  async quote(basket = this.basket()): Promise<Quoted> {
    const reply = await this.ask('quote', basket);
    const fault = faultInQuote(basket, reply);
    insist(!fault, `Tillgate would refuse the quote: ${fault}.`);
    const advice = 'Make a product with that id, or name one of yours with --item.';
    insist(reply.status === 'quoted', `It has no item "${this.sample.itemId}". ${advice}`);
    return reply;
  }

  /** A commit under a new reference, at the backend's own price if it has one. */
  async newCommit(quantity = 1): Promise<Question<'commit'>> {
    const basket = this.basket(quantity);
    const { items: _, ...parties } = basket;
    const priced = this.calls.has('quote') ? await this.quote(basket) : this.#ownQuote(quantity);
    const chosen = priced.shipping_options?.find(({ id }) => id === priced.shipping_id);
    const sums = ({ title, discounts, taxes, total }: Quoted['lines'][number] | NonNullable<typeof chosen>) => ({
      title,
      discount: amountOf(discounts),
      taxes: taxes ?? [],
      total,
    });
    const reference = newId('check');
    return {
      reference,
      ...parties,
      tax_included: priced.tax_included ?? false,
      lines: priced.lines.map((line) => ({ id: line.id, quantity, unit_price: line.unit_price, ...sums(line) })),
      shipping: chosen && { id: chosen.id, price: chosen.price, ...sums(chosen) },
      notes: 'Made by tillgate check-backend. It is not paid for: ship nothing.',
      total: priced.total,
      payment: { provider: 'check-backend', reference, amount: priced.total },
    };
  }

  /** Call before a commit leaves by any other way than `commit`. */
  track(reference: string): void {
    if (!this.outstanding.has(reference)) this.outstanding.set(reference, new Set());
  }

  note(reference: string, standing: Standing): Standing {
    const wrong = `Asked about ${reference}, it answered about ${standing.reference}. Echo the request's reference.`;
    insist(standing.reference === reference, wrong);
    if (standing.status !== 'committed') return standing;
    const orders = this.outstanding.get(reference) ?? new Set();
    this.outstanding.set(reference, orders.add(standing.order_id));
    if (orders.size > 1) for (const id of orders) this.duplicates.add(id);
    return standing;
  }

  commit(commit: Question<'commit'>): Promise<Standing> {
    this.track(commit.reference);
    return this.#decided(commit.reference, () => this.endpoint.send('commit', commit));
  }

  /** Commits what should be accepted, and answers the order's id. */
  async order(commit: Question<'commit'>): Promise<string> {
    const standing = await this.commit(commit);
    const why = standing.status === 'declined' ? ` ("${standing.message}")` : '';
    insist(standing.status === 'committed', `A good commit was answered with ${standing.status}${why}.`);
    const fault = faultInOrder(commit, standing);
    insist(!fault, `Tillgate would not pay for it: ${fault}. Make the order at the commit's total, or decline.`);
    return standing.order_id;
  }

  lookup(reference: string): Promise<Standing> {
    return this.#decided(reference, () => this.endpoint.call('lookup', { reference }));
  }

  async cancel(reference: string): Promise<Standing> {
    const standing = await this.#decided(reference, () => this.endpoint.call('cancel', { reference }));
    if (standing.status === 'canceled' || standing.status === 'declined') this.outstanding.delete(reference);
    return standing;
  }

  /** Cancels all that it can. What it cannot stays in `outstanding`. */
  async tidy(): Promise<void> {
    if (!this.calls.has('cancel')) return;
    for (const reference of [...this.outstanding.keys()]) await this.cancel(reference).catch(() => {});
  }

  async #decided(reference: string, ask: () => Promise<Reading<Standing>>): Promise<Standing> {
    const { timeoutMs } = this.endpoint.connection;
    for (let waitedMs = 0; waitedMs <= timeoutMs; waitedMs += POLL_MS) {
      const standing = this.note(reference, replyIn(await ask()));
      if (standing.status !== 'pending') return standing;
      await sleep(POLL_MS);
    }
    throw new Shortfall(`${reference} is still pending after ${timeoutMs / SECOND_MS} s. See that it gets decided.`);
  }

  #ownQuote(quantity: number): Quoted {
    const { itemId: id, currency, priceMinor } = this.sample;
    const total = priceMinor * quantity;
    const shipping = { id: 'standard', title: 'Standard', price: 0, total: 0 };
    const lines = [{ id, quantity, title: 'Test item', unit_price: priceMinor, total }];
    return { status: 'quoted', currency, lines, shipping_options: [shipping], shipping_id: shipping.id, total };
  }
}
