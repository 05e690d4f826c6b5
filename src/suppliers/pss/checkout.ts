import type { z } from 'zod';
import type { Note } from '../../platform/facilities.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../platform/time.ts';
import { type Account, Api, type Line, type Route } from './api.ts';
import { Halt, inDoubt, TokenGone, unlessGone } from './halts.ts';
import { anything } from './wire.ts';

const LEASE_MARGIN_MS = 5 * SECOND_MS;

/** Longer than any session, and than recovery takes. */
const KEEP_MS = 3 * DAY_MS;

/** So that a request that lost the race to complete finds the booking, and starts no second draft. */
const KEEP_PAID_MS = 10 * MINUTE_MS;

/** A commit whose outcome is not yet known. */
export interface Sent {
  reference: string;
  pays: boolean;
  /** The airline said no, so nothing of it is still under way. It may have made an unpaid booking all the same. */
  refused?: boolean;
  /** When its token was last seen to be idle, just before we ended that. */
  cutOffAtMs?: number;
}

/** All that outlives one turn. It is sealed. */
interface State {
  token?: { value: string; idleMs: number; usedAtMs: number };
  /** A write on the token may or may not have been applied, or may yet be. */
  spoiled?: boolean;
  /** The offer and the party that were sold. */
  sold?: string;
  /** Once it is committed. */
  locator?: string;
  sent?: Sent;
  /** Our reference for the commit that paid. */
  paidAs?: string;
  /** References that `find` has declined, and that may therefore never be committed. */
  barred?: string[];
}

/** The longest that one turn takes. */
export const turnMs = ({ settings }: Account): number => 6 * settings.timeout_ms;

/** One session's token and draft, for one turn. No other caller, in any process, has them meanwhile. */
export class Checkout implements Line {
  readonly account: Account;
  /** False if nothing was known of the session. */
  readonly remembered: boolean;
  state: State;
  readonly api: Api;
  readonly #note: Note<State>;

  constructor(api: Api, note: Note<State>) {
    this.api = api;
    this.#note = note;
    this.account = api.account;
    this.remembered = note.value !== undefined;
    this.state = note.value ?? {};
  }

  /** The state is written first, so that whoever follows a killed process knows what may have been sent. */
  async call<T>(to: Route, schema: z.ZodType<T>, json?: object): Promise<T> {
    const { state } = this;
    const token = state.token ?? (await this.#signIn());
    const writes = !to.startsWith('GET');
    await this.save({ ...state, spoiled: state.spoiled || writes });
    const sentAtMs = this.account.client.nowMs();
    try {
      const reply = await this.api.send(token.value, to, schema, json);
      token.usedAtMs = sentAtMs;
      return reply;
    } catch (error) {
      if (error instanceof TokenGone) this.#forgetToken();
      else if (writes && error instanceof Halt && error.outcome.status === 'unknown') state.spoiled = true;
      throw error;
    }
  }

  /** Frees the draft's seats, and makes the airline refuse any call of ours that is still on its way. */
  async endToken(): Promise<void> {
    if (this.state.token) await this.call('DELETE /v1/token', anything).catch(unlessGone);
    this.#forgetToken();
  }

  async save(state = this.state): Promise<void> {
    if (!(await this.#note.write(state))) throw inDoubt('Another process has taken the checkout over');
  }

  #forgetToken(): void {
    delete this.state.token;
    delete this.state.spoiled;
  }

  async #signIn(): Promise<NonNullable<State['token']>> {
    const { token: value, idleTimeoutInMinutes } = await this.api.signIn();
    this.state.token = { value, idleMs: idleTimeoutInMinutes * MINUTE_MS, usedAtMs: this.account.client.nowMs() };
    return this.state.token;
  }
}

/** Takes a turn at a session. A state that is left empty is deleted. */
export async function atCheckout<T>(account: Account, sessionId: string, work: (checkout: Checkout) => Promise<T>) {
  const api = new Api(account, turnMs(account));
  const { timeout_ms: timeoutMs } = account.settings;
  // The lease covers a sign-in and one call, and each call renews it.
  const terms = { waitMs: timeoutMs, leaseMs: 2 * timeoutMs + LEASE_MARGIN_MS, keepMs: KEEP_MS };
  const note = await account.client.takeNote<State>(sessionId, terms);
  if (!note) throw inDoubt('Another request is still working on this checkout');
  const checkout = new Checkout(api, note);
  try {
    return await work(checkout);
  } finally {
    const { state } = checkout;
    await note.leave(Object.values(state).some(Boolean) ? state : undefined, state.paidAs ? KEEP_PAID_MS : KEEP_MS);
  }
}

/** A token can go at any moment. Work that commits no payment is then done once more, on a new one. */
export const despiteExpiry = <T>(work: () => Promise<T>): Promise<T> =>
  work().catch((error) => unlessGone(error) ?? work());
