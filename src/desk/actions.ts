import type { Option as AnyOption } from '../assistants/advisor/port.ts';
import type { ServiceRequest } from '../core/booking.ts';
import { shortHash } from '../platform/secrets.ts';

// An action says what to do and what it took to be so. It names no person, and grants nothing until it is applied.

export const ACTIONS = [
  'move_flight',
  'refund_booking',
  'book',
  'approve_exception',
  'look_up',
  'refund_again',
  'resolve',
  'close',
] as const;

export interface RemedyAction {
  type: 'move_flight' | 'refund_booking';
  request: ServiceRequest;
  orderVersion: number;
  refundMinor: number;
}

/** An offer without its seal, which would expire before an operator came. */
export interface Wanted {
  prefix: string;
  terms: string;
  totalMinor: number;
}

export interface CheckoutAction {
  type: 'book' | 'approve_exception';
  /** Absent for the very purchase that was denied. */
  wanted?: Wanted;
  totalMinor: number;
  /** A hash of whom it is for. */
  basis: string;
  /** The policy versions in force, and the rules of theirs that it breaks, each with its excess. */
  stamp: string;
  grounds: string[];
  /** The stored card to charge. Without one, the checkout is left with its link. */
  methodId?: string;
}

export type Action =
  | RemedyAction
  | CheckoutAction
  | { type: 'look_up' }
  | { type: 'refund_again'; orderVersion: number }
  | { type: 'resolve'; resolution: 'not_paid' | 'not_booked' }
  | { type: 'close' };

export interface Option extends AnyOption {
  action: Action;
}

export interface Proposal extends Option {
  rank: number;
}

interface Cost {
  costMinor: number;
  currency: string;
  costNote: string;
}

export const costless = (currency: string): Cost => ({ costMinor: 0, currency, costNote: 'No money moves' });

/** Named after its action, so that the same data gives the same id. */
export const option = (action: Action, summary: string, cost: Cost): Option => ({
  id: `opt_${shortHash(JSON.stringify(action)).slice(0, 10)}`,
  action,
  summary,
  ...cost,
});
