/** What a journal row keeps of its request, beside the answer. It is stored and shown as it stands. */
export interface Trace {
  /** As validated. */
  input?: unknown;
  /** On offer to the caller, where that is not every tool. */
  tools?: string[];
  verdict?: object;
}

const SECRET_FIELD = /^(number|cvc|(payment_)?token|.*cryptogram)$/;
const CARD_LIKE = /\d(?:[ -]?\d){12,18}/g;
/** Ids are made of digits too, and stay whole. */
const ID_FIELD = /(^|_)id$/;

function redact(field: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  // A stored method's id is a reference that only its owner can use, and whose it was is worth knowing.
  if (SECRET_FIELD.test(field) && !value.startsWith('card_')) return '[redacted]';
  return value.length < 13 || ID_FIELD.test(field) ? value : value.replace(CARD_LIKE, '[redacted]');
}

/** Only the input is redacted, and a replacer is slow, so that is written apart. */
export function traceText({ input, tools, verdict }: Trace, idempotencyKey?: string): string {
  const rest = JSON.stringify({ idempotency_key: idempotencyKey ?? null, tools, verdict });
  return `{"input":${JSON.stringify(input ?? null, redact)},${rest.slice(1)}`;
}
