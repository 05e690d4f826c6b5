export type RefusalKind =
  | 'invalid'
  | 'unauthenticated'
  | 'forbidden'
  | 'not_found'
  | 'ended'
  | 'expired'
  | 'conflict'
  | 'precondition_failed'
  | 'key_reused'
  | 'too_large'
  | 'rate_limited'
  | 'busy'
  | 'unavailable';

const PASSING: ReadonlySet<RefusalKind> = new Set(['rate_limited', 'busy', 'unavailable']);

/** A "no" that the caller can understand and act on. Each door says it in its own protocol. */
export class Refusal extends Error {
  /** What a program can act on, where a code and a message are not enough. */
  details?: Record<string, unknown>;
  readonly kind: RefusalKind;
  readonly code: string;
  /** A JSONPath into the request, or a field of the model (`items[0]`, `address`) that the door translates. */
  field?: string;
  readonly retryAfterSeconds: number;

  constructor(kind: RefusalKind, code: string, message: string, field?: string, retryAfterSeconds = 1) {
    super(message);
    this.kind = kind;
    this.code = code;
    this.field = field;
    this.retryAfterSeconds = retryAfterSeconds;
  }

  /** The same request may succeed later, so this answer is never stored against its idempotency key. */
  get passing(): boolean {
    return PASSING.has(this.kind);
  }

  toJSON(): object {
    return { kind: this.kind, code: this.code, message: this.message, field: this.field, details: this.details };
  }
}

export const notFound = (what: string): Refusal => new Refusal('not_found', 'not_found', `There is no such ${what}.`);
