import { type Attempt, attemptsWhere } from '../../checkout/attempts.ts';
import { formatMoney, sum } from '../../core/money.ts';
import { CASE_AFTER_MS } from '../../orders/cases.ts';
import type { Aftermath, ListedPayment, Money, Period } from '../../payments/port.ts';
import type { Platform } from '../../platform/platform.ts';
import { ask, type Shop } from '../../shops/shop.ts';
import { attemptsIn, type Claim, claimsIn, earlierAttempts, hasOrder } from './our-side.ts';
import { Statement } from './their-side.ts';

export const FINDING_KINDS = [
  'payment_without_order',
  'order_without_payment',
  'amount_differs',
  'authorisation_open',
  'unchecked',
] as const;

interface Finding extends Partial<Claim> {
  kind: (typeof FINDING_KINDS)[number];
  sessionId?: string;
  detail: string;
}

interface Coverage {
  provider: string;
  method: 'listing' | 'look_up';
  payments: number;
  orders: number;
  /** Payments that Tillgate did not make. */
  foreign: number;
  underWay: number;
}

interface Scope extends Period {
  /** Whether all the account's payments should be Tillgate's. */
  exclusive: boolean;
}

const amountOf = ({ amountMinor, currency }: Omit<Money, 'paymentId'>): string => formatMoney(amountMinor, currency);

const unpaid = (claim: Claim, detail: string): Finding => ({ ...claim, kind: 'order_without_payment', detail });

/** `listed`: its attempt began in the period of a listing that has been read whole. */
function judgeClaim(claim: Claim, statement: Statement, attempt: Attempt | undefined, listed: boolean): Finding[] {
  const payment = statement.payments.get(claim.paymentId ?? '');
  const found = (kind: Finding['kind'], detail: string) => [{ ...claim, kind, detail }];
  if (payment?.status === 'authorised') return found('order_without_payment', 'Its payment was never captured.');
  if (payment) {
    const same = payment.amountMinor === claim.amountMinor && payment.currency === claim.currency;
    return same ? [] : found('amount_differs', `The provider took ${amountOf(payment)}.`);
  }
  const silence = attempt ? statement.silences.get(attempt.id) : 'No recent attempt names its payment.';
  // A change is dated by its attempt, so it may have been paid after the period's end.
  if (silence && (!listed || claim.forChange)) return found('unchecked', silence);
  return found('order_without_payment', 'The provider shows no money taken for it.');
}

/** The buyer has a link's whole life to pay it, before the time that any attempt has to settle. */
const isUnderWay = ({ request, createdAtMs }: Attempt, nowMs: number): boolean =>
  request !== undefined && nowMs - createdAtMs < (request.link?.lifetimeMs ?? 0) + CASE_AFTER_MS;

const returnedMinor = ({ refunds, disputes }: Aftermath): number =>
  sum(refunds, ({ status, amountMinor }) => (status === 'failed' ? 0 : amountMinor)) +
  sum(disputes, ({ status, amountMinor }) => (status === 'lost' ? amountMinor : 0));

/** Money that none of the period's orders claims. */
async function judgeUnclaimed(
  platform: Platform,
  { shop, provider }: Statement,
  payment: ListedPayment,
): Promise<Finding | 'under_way' | 'another_shop' | undefined> {
  const { paymentId, sessionId, attemptId, amountMinor, currency } = payment;
  // Read before the order, which appears in the commit that ends it.
  const [attempt] = attemptId ? await attemptsWhere(platform, { id: attemptId }, 1) : [];
  if (attempt && attempt.shopId !== shop.id) return 'another_shop';
  if (attempt && isUnderWay(attempt, platform.clock.nowMs())) return 'under_way';
  if (await hasOrder(platform, shop.id, provider, payment)) return undefined;

  const about = { provider, paymentId, sessionId, amountMinor, currency };
  const why = whyOrderless(payment, attempt);
  if (payment.status === 'authorised') return { ...about, kind: 'authorisation_open', detail: why };
  const since = await ask(shop, provider, (account) => account.aftermath(paymentId, []));
  if (since.status !== 'found') {
    return { ...about, kind: 'unchecked', detail: `${why} Its refunds could not be read: ${since.cause}` };
  }
  const keptMinor = amountMinor - returnedMinor(since);
  if (keptMinor <= 0) return undefined;
  const detail = `${why} ${amountOf({ amountMinor: keptMinor, currency })} has not been refunded.`;
  return { ...about, kind: 'payment_without_order', detail };
}

function whyOrderless({ attemptId }: ListedPayment, attempt: Attempt | undefined): string {
  if (!attemptId) return 'Tillgate did not make it.';
  if (!attempt) return 'Its attempt is not in this database.';
  return attempt.request ? 'Its attempt is unsettled.' : 'Its attempt has ended.';
}

async function reconcileWith(
  platform: Platform,
  statement: Statement,
  scope: Scope,
  attempts: Attempt[],
  claims: Claim[],
) {
  const { shop, provider, payments, silences, lists } = statement;
  const method = lists ? 'listing' : 'look_up';
  const coverage: Coverage = { provider, method, payments: 0, orders: claims.length, foreign: 0, underWay: 0 };
  const listing = lists ? await statement.list(scope) : undefined;
  if (listing && listing.status !== 'answered') {
    return { coverage, findings: [{ kind: 'unchecked', provider, detail: listing.cause } satisfies Finding] };
  }

  const begun = new Map(attempts.map((attempt) => [attempt.paymentId, attempt]));
  const unseen = claims.flatMap(({ paymentId = '' }) =>
    payments.get(paymentId)?.status === 'succeeded' ? [] : paymentId,
  );
  const earlier = await earlierAttempts(
    platform,
    shop.id,
    scope,
    unseen.filter((id) => !begun.has(id)),
  );
  await statement.lookUp([...earlier, ...(lists ? unseen.flatMap((id) => begun.get(id) ?? []) : attempts)]);

  const payers = new Map([...begun, ...earlier.map((attempt) => [attempt.paymentId, attempt] as const)]);
  // Each payment's first claim.
  const claimed = new Map(claims.toReversed().map((claim) => [claim.paymentId, claim]));
  const findings = claims.flatMap((claim) => {
    const first = claimed.get(claim.paymentId) ?? claim;
    if (first !== claim) return unpaid(claim, `Its payment is also that of ${first.orderId}.`);
    return judgeClaim(claim, statement, payers.get(claim.paymentId), lists && begun.has(claim.paymentId));
  });
  for (const { id, sessionId, paymentId, amountMinor, currency } of attempts) {
    const detail = claimed.has(paymentId) ? undefined : silences.get(id);
    if (detail) findings.push({ kind: 'unchecked', provider, sessionId, amountMinor, currency, detail });
  }
  for (const payment of payments.values()) {
    const inQuestion = !claimed.has(payment.paymentId) && (payment.attemptId || scope.exclusive);
    const verdict = inQuestion ? await judgeUnclaimed(platform, statement, payment) : undefined;
    if (verdict === 'another_shop') continue;
    coverage[payment.attemptId ? 'payments' : 'foreign']++;
    if (verdict === 'under_way') coverage.underWay++;
    else if (verdict) findings.push(verdict);
  }
  return { coverage, findings };
}

/** Sets a period's orders beside what the shop's providers say that they took. It changes nothing on either side. */
export async function reconcile(platform: Platform, shop: Shop, scope: Scope) {
  const attempts = await attemptsIn(platform, shop.id, scope);
  const claims = await claimsIn(platform, shop.id, scope, attempts);
  const providers: Coverage[] = [];
  let findings = claims.filter(({ provider }) => !provider).map((claim) => unpaid(claim, 'It names no payment.'));
  const used = [...attempts, ...claims].flatMap(({ provider }) => provider ?? []);
  for (const name of new Set([...shop.providers.keys(), ...used])) {
    const through = <T extends { provider?: string }>(records: T[]) =>
      records.filter(({ provider }) => provider === name);
    const result = await reconcileWith(platform, new Statement(shop, name), scope, through(attempts), through(claims));
    providers.push(result.coverage);
    findings = findings.concat(result.findings);
  }
  return { providers, findings };
}
