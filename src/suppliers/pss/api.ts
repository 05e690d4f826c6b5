import { z } from 'zod';
import { originOf } from '../../payments/settings.ts';
import { type ApiRequest, classify, type HttpReply, type TransportError } from '../../platform/calling.ts';
import type { Client } from '../port.ts';
import { Halt, notSent, outcomeOf, Rejection, rejection, TokenGone } from './halts.ts';
import type { PssSettings } from './settings.ts';
import * as wire from './wire.ts';

const MAX_REPLY_BYTES = 16 * 1024 * 1024;
const TOKEN_GONE = [401, 440];
const STILL_WORKING = 202;

const refusal = z
  .object({ errors: z.tuple([z.object({ code: z.string(), message: z.string() })], z.unknown()) })
  .transform(({ errors: [{ code, message }] }) => ({ code, message: `${code} ${message}` }));

/** One shop's account with the airline. */
export interface Account {
  settings: PssSettings;
  client: Client;
}

/** A method, and a path under /api/nsk. */
export type Route = `${ApiRequest['method']} /${string}`;

/** One token, on which calls are made one after another. */
export interface Line {
  readonly account: Account;
  call<T>(route: Route, schema: z.ZodType<T>, json?: object): Promise<T>;
}

/** The airline has a commit, and has not finished it. */
export class StillWorking extends Halt {}

/** A route whose values are the airline's own keys, or ours, and so are escaped. */
export const route = (parts: TemplateStringsArray, ...values: string[]): Route =>
  String.raw(parts, ...values.map(encodeURIComponent)) as Route;

/** Sends each call once, since even a repeated read could overlap the first. All of them end by one deadline. */
export class Api {
  readonly #deadlineMs: number;
  readonly account: Account;

  constructor(account: Account, allowedMs: number) {
    this.account = account;
    this.#deadlineMs = Date.now() + allowedMs;
  }

  async send<T>(token: string | undefined, to: Route, schema: z.ZodType<T>, json?: object): Promise<T> {
    const { settings, client } = this.account;
    const timeoutMs = Math.min(settings.timeout_ms, this.#deadlineMs - Date.now());
    if (timeoutMs <= 0) throw notSent(`${settings.name} took too long`);
    const [method, path] = to.split(' ');
    const headers = {
      accept: 'application/json',
      ...(json && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const url = `${originOf(settings, settings.host ?? '')}/api/nsk${path}`;
    const message = { method, headers, body: json && JSON.stringify(json) };
    return this.#read(await client.targets.exchange(url, message, timeoutMs, MAX_REPLY_BYTES), token, schema);
  }

  #read<T>(result: HttpReply | TransportError, token: string | undefined, schema: z.ZodType<T>): T {
    const { name: title, password } = this.account.settings;
    const status = result instanceof Error ? 0 : result.status;
    if (token && TOKEN_GONE.includes(status))
      throw new TokenGone({ status: 'not_sent', cause: `${title} ended our session` });
    if (status === STILL_WORKING)
      throw new StillWorking({ status: 'unknown', cause: `${title} is still working`, mayResend: false });
    const envelope = z
      .object({ data: z.unknown().optional() })
      .optional()
      .transform((body) => body?.data);
    const answer = classify(
      { title, refusal, secrets: token ? [password, token] : [password] },
      result,
      envelope.pipe(schema),
    );
    if (answer.status === 'answered') return answer.reply;
    throw answer.status === 'refused' ? new Rejection(answer.cause, status) : new Halt(answer);
  }

  async signIn(): Promise<z.output<typeof wire.token>> {
    const { username, password, domain } = this.account.settings;
    const credentials = { username, password, domain };
    const issued = await this.send(undefined, 'POST /v1/token', wire.token, { credentials }).catch(rejection);
    // It says nothing about the offer or the booking that was to be asked about.
    if (issued instanceof Rejection) throw notSent(issued.message);
    return issued;
  }

  /** For work that belongs to no checkout. */
  async onSpareToken<T>(work: (line: Line) => Promise<T>): Promise<T> {
    const { token } = await this.signIn();
    try {
      return await work({ account: this.account, call: (to, schema, json) => this.send(token, to, schema, json) });
    } finally {
      // Nobody waits for this, and a token that is not ended runs out by itself.
      void this.send(token, 'DELETE /v1/token', wire.anything).catch(outcomeOf);
    }
  }
}

async function bookingAt(line: Line, to: Route): Promise<wire.Booking | undefined> {
  const booking = await line.call(to, wire.booking.nullish()).catch(rejection);
  if (!(booking instanceof Rejection)) return booking ?? undefined;
  if (booking.httpStatus === 404) return undefined;
  throw booking;
}

/** What the token is working on, if anything. */
export const bookingInState = (line: Line) => bookingAt(line, 'GET /v1/booking');

/** It replaces whatever the token was working on. */
export const retrieve = (line: Line, locator: string) =>
  bookingAt(line, route`GET /v1/booking/retrieve/byRecordLocator/${locator}`);

export const readBooking = (line: Line): Promise<wire.Booking> => line.call('GET /v1/booking', wire.booking);
