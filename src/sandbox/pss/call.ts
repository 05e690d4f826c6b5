import { z } from 'zod';
import type { Airline, Session } from './airline.ts';
import { type Booking, need } from './booking.ts';

/** One request on a live token. */
export interface Call {
  airline: Airline;
  token: string;
  session: Session;
  params: Record<string, string>;
  /** The body, or the query. Its numbers are text. */
  input: unknown;
  leavePending: boolean;
}

/** By method and path under /api/nsk. What one answers goes under `data`. */
export type Routes = Record<`${'GET' | 'POST' | 'PUT' | 'DELETE'} /${string}`, (call: Call) => unknown>;

/** Answered with 202. */
export const STILL_WORKING = Symbol('still working');

export const count = z.coerce.number().int().min(0).max(9);

export const draftOf = ({ session }: Call): Booking =>
  need(session.draft, 'NoBookingInState', 'There is no booking in state.', 404);
