import { type Answer, afterWrite, answered, type Reading, unknown } from '../platform/calling.ts';
import { DAY_MS, HOUR_MS } from '../platform/time.ts';
import { leastChargeMinor } from './minimums.ts';
import type {
  Absent,
  Aftermath,
  LinkRequest,
  Money,
  Payment,
  PaymentOutcome,
  PaymentProvider,
  Refund,
  RefundOutcome,
  Unknown,
} from './port.ts';

export interface Link {
  reference: string;
  url?: string;
  open: boolean;
  /** Whether a bank has yet to answer for one of the buyer's tries. */
  undecided: boolean;
  /** Oldest first. A try that had failed may turn up here days later, even beside another. */
  taken: Money[];
}

export interface RefundRecord {
  reference: string;
  /** What `refundKey` gave, if the refund is ours. */
  key?: string;
  amountMinor: number;
  status: Aftermath['refunds'][number]['status'];
}

/**
 * A provider that does not replay a repeated write but refuses it, as Razorpay, PayU and Juspay do. So a refusal may
 * mean "already done", and only a read can tell.
 */
interface Gateway
  extends Pick<PaymentProvider, 'name' | 'title' | 'methods' | 'needs' | 'stepMinor' | 'readWebhook' | 'listPayments'> {
  createLink(payment: Payment, request: LinkRequest): Promise<Answer<Link>>;
  closeLink(payment: Payment & { reference: string }): Promise<Answer<unknown>>;
  /** Reads the link before its payments, so that none can slip in between and leave it looking dead and unpaid. */
  readLink(payment: Payment): Promise<Reading<Link> | Absent>;

  /** What the provider knows a refund of ours by. */
  refundKey(refundId: string): string;
  createRefund(refund: Refund): Promise<Answer<Pick<RefundRecord, 'reference' | 'status'>>>;
  /** The refusals which mean "not now", or "already asked for", rather than "no". */
  repeatCodes: readonly string[];
  readRefunds(paymentId: string): Promise<Reading<RefundRecord[]>>;
  /** With its refunds, if the same reply holds them. */
  readPayment(
    paymentId: string,
  ): Promise<Reading<Pick<Aftermath, 'attemptId' | 'disputes'> & { refunds?: RefundRecord[] }>>;
}

/** None of them says how long it remembers a key. */
const KEY_LIFETIME_MS = DAY_MS;

/** A try that the buyer walked away from can stay undecided for days. Should its money come after all, it is refunded. */
const LONGEST_WAIT_FOR_BANK_MS = HOUR_MS;

function outcomeOfLink(link: Link, { startedAtMs }: Payment, paymentId?: string): PaymentOutcome {
  const { reference, url, open, undecided, taken } = link;
  const money = taken.find((each) => each.paymentId === paymentId) ?? taken[0];
  const others = taken.filter((each) => each !== money);
  if (money) return { status: 'succeeded', reference, ...money, others: others.length > 0 ? others : undefined };
  if (open) return { status: 'awaiting_buyer', reference, url };
  if (undecided && Date.now() - startedAtMs < LONGEST_WAIT_FOR_BANK_MS) return { status: 'pending', reference };
  return { status: 'rejected', reference, reason: 'The payment link is no longer open.' };
}

function outcomeOfRefund({ reference, status }: Pick<RefundRecord, 'reference' | 'status'>): RefundOutcome {
  if (status !== 'failed') return { status, reference };
  return { status: 'rejected', reference, reason: 'The refund could not be paid to the original payment method.' };
}

/** A link that we have seen cannot be absent, unless the shop now uses another account. */
const vanished = ({ title }: Gateway, reference: string): Unknown => unknown(`${title} has no link ${reference}`);

async function find(gateway: Gateway, payment: Payment, paymentId?: string): Promise<PaymentOutcome | Absent> {
  const link = await gateway.readLink(payment);
  if (link.status === 'absent' && payment.reference) return vanished(gateway, payment.reference);
  return link.status === 'answered' ? outcomeOfLink(link.reply, payment, paymentId) : link;
}

async function createLink(gateway: Gateway, payment: Payment, request: LinkRequest): Promise<PaymentOutcome> {
  const answer = await gateway.createLink(payment, request);
  if (answer.status === 'answered') return outcomeOfLink(answer.reply, payment);
  if (answer.status !== 'refused') return answer;
  const earlier = afterWrite(await find(gateway, payment));
  if (earlier.status !== 'absent') return earlier;
  return { status: 'rejected', reason: `${gateway.title} could not take this payment.`, cause: answer.cause };
}

async function cancel(gateway: Gateway, payment: Payment & { reference: string }): Promise<PaymentOutcome> {
  const answer = await gateway.closeLink(payment);
  if (answer.status === 'not_sent' || answer.status === 'unknown') return answer;
  const link = afterWrite(await gateway.readLink(payment));
  if (link.status === 'unknown') return link;
  if (link.status === 'absent') return vanished(gateway, payment.reference);
  const stillOpen = answer.status === 'refused' && link.reply.open;
  const outcome = outcomeOfLink({ ...link.reply, open: false }, payment);
  return stillOpen && outcome.status === 'rejected' ? unknown(answer.cause) : outcome;
}

async function findRefund(gateway: Gateway, { id, paymentId }: Refund): Promise<RefundOutcome | Absent> {
  const refunds = await gateway.readRefunds(paymentId);
  if (refunds.status !== 'answered') return refunds;
  const record = refunds.reply.find(({ key }) => key === gateway.refundKey(id));
  return record ? outcomeOfRefund(record) : { status: 'absent' };
}

async function sendRefund(gateway: Gateway, refund: Refund): Promise<RefundOutcome> {
  const answer = await gateway.createRefund(refund);
  if (answer.status === 'answered') return outcomeOfRefund(answer.reply);
  if (answer.status !== 'refused') return answer;
  const earlier = afterWrite(await findRefund(gateway, refund));
  if (earlier.status !== 'absent') return earlier;
  if (gateway.repeatCodes.includes(answer.code)) return unknown(answer.cause);
  return { status: 'rejected', reason: `The refund was refused. ${answer.cause}` };
}

async function aftermath(gateway: Gateway, paymentId: string, refundIds: readonly string[]) {
  const payment = await gateway.readPayment(paymentId);
  if (payment.status !== 'answered') return payment;
  const records = payment.reply.refunds ? answered(payment.reply.refunds) : await gateway.readRefunds(paymentId);
  if (records.status !== 'answered') return records;
  const idsByKey = new Map(refundIds.map((id) => [gateway.refundKey(id), id]));
  // A refund of ours that was begun after `refundIds` was read keeps its key, so as not to pass for the dashboard's.
  const refunds = records.reply.map(({ key, ...record }) => ({ ...record, id: key && (idsByKey.get(key) ?? key) }));
  return { status: 'found', ...payment.reply, refunds } satisfies Aftermath;
}

export function providerOver(gateway: Gateway): PaymentProvider {
  const { name, title, methods, needs, stepMinor, listPayments, readWebhook } = gateway;
  return {
    name,
    title,
    methods,
    needs,
    upi: true,
    keyLifetimeMs: KEY_LIFETIME_MS,
    stepMinor,
    getMinChargeMinor: leastChargeMinor,
    createLink: (payment, request) => createLink(gateway, payment, request),
    cancel: (payment) => cancel(gateway, payment),
    find: (payment, paymentId) => find(gateway, payment, paymentId),
    listPayments,
    refund: (refund) => sendRefund(gateway, refund),
    findRefund: (refund) => findRefund(gateway, refund),
    aftermath: (paymentId, refundIds) => aftermath(gateway, paymentId, refundIds),
    readWebhook,
  };
}
