// All that the planner can reach: a few tools, called as the agent would call them, and with no more authority.
import type { Citation } from '../../core/policy.ts';

export interface Offer {
  offer_id: string;
  total: number;
  total_display: string;
  currency: string;
  in_policy?: boolean;
  preferred?: false;
  why_not?: string;
  approvable?: boolean;
  not_bookable?: string;
}

export interface Segment {
  segment_id: string;
  leg_id: string;
  origin: string;
  destination: string;
  departs_at: string;
  arrives_at: string;
  duration_minutes: number;
}

export interface Checkout {
  checkout_session_id: string;
  quote_id: string;
  status: string;
  total: number;
  total_display: string;
  payment_url: string;
  expires_at?: string;
  messages: { type: string; code?: string; param?: string; content: string }[];
  approvals?: { approval_id: string; status: string; approver: string; expires_at: string }[];
}

export interface Verdict {
  allowed: boolean;
  needs_approval: boolean;
  reasons: { message: string; rule?: Citation }[];
  citations: Citation[];
}

/** The part of each tool's answer that the planner reads. */
export interface Answers {
  get_policy: { payment_methods: { id: string; label: string }[] };
  search_flights: { offers: (Offer & { segments: Segment[] })[]; carriers: Record<string, string>; message?: string };
  search_stays: {
    offers: (Offer & { hotel: string; room: string; cancellation: string; fees?: string })[];
    message?: string;
  };
  create_booking_checkout: Checkout;
  check_policy: Verdict;
  hold_itinerary: Checkout;
  request_approval: Checkout;
}

/** A purchase can be proposed. There is no way to run it from here. */
export type ToolName = keyof Answers | 'complete_booking';

export interface Tools {
  /** On the caller's allow-list, and offered by the shop. */
  allows(name: ToolName): boolean;
  /** Throws the refusal that the tool's schema would give. */
  checkArgs(name: ToolName, args: object): void;
  run<Name extends keyof Answers>(name: Name, args: object): Promise<Answers[Name]>;
  /** The same for every try at one plan, and for no other. */
  keyFor(step: string): string;
  /** Every try at one plan gets the first try's answer, however the world has moved since. */
  once<T>(step: string, read: () => Promise<T>): Promise<T>;
}
