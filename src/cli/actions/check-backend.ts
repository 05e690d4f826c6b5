import { normaliseAddress, resolvePlace } from '../../core/address.ts';
import { canonicalCode } from '../../core/discounts.ts';
import { exponentOf, isCurrency, parseDecimal } from '../../core/money.ts';
import { readConfig } from '../../platform/config.ts';
import { SetupError } from '../../platform/setup-error.ts';
import { faultInTarget, Targets } from '../../platform/targets.ts';
import { SECOND_MS } from '../../platform/time.ts';
import { examine, type Verdict } from '../../suppliers/http/check/examine.ts';
import { type Sample, Trial } from '../../suppliers/http/check/trial.ts';
import { CALL_NAMES } from '../../suppliers/http/contract.ts';
import { Endpoint } from '../../suppliers/http/endpoint.ts';
import { backendUrl, IF_PRIVATE, signingSecret } from '../../suppliers/http/settings.ts';
import { printable } from '../output.ts';

interface Options {
  secret?: string;
  item: string;
  currency: string;
  price: string;
  address: string;
  code?: string;
  shop: string;
  timeout: string;
  leaveOrders?: boolean;
}

const MARKS: Record<Verdict['result'], string> = {
  passed: 'ok  ',
  failed: 'FAIL',
  skipped: '--  ',
  'held back': '??  ',
};

const say = (line = '') => console.log(printable(line));

function endpointOf(url: string, { secret = '', shop, timeout }: Options): Endpoint {
  if (!backendUrl.safeParse(url).success) throw new SetupError('The URL must start with https:// or http://.');
  const { privateBackends } = readConfig({ TILLGATE_PRIVATE_BACKENDS: process.env.TILLGATE_PRIVATE_BACKENDS });
  // As in the sandbox, a backend on this machine may be tried.
  const fault = faultInTarget(url, true, privateBackends);
  if (fault) throw new SetupError(`The URL ${fault}. ${IF_PRIVATE}`);
  const [issue] = signingSecret.safeParse(secret).error?.issues ?? [];
  if (issue) throw new SetupError(`--secret ${issue.message}`);
  const timeoutMs = parseDecimal(timeout, 3);
  if (!timeoutMs || timeoutMs > 120 * SECOND_MS) throw new SetupError('--timeout must be seconds, up to 120.');
  return new Endpoint(new Targets(true, privateBackends), { url, secret, shop, test: true, timeoutMs });
}

function addressOf(typed: string): Sample['address'] {
  const [lineOne = '', city = '', state = '', postalCode = '', country = '', extra] = typed.split(/\s*,\s*/);
  const address = normaliseAddress({ name: 'Tillgate Test', lineOne, city, state, postalCode, country });
  if (extra !== undefined || !resolvePlace(address)) {
    throw new SetupError('--address must be "street, city, state, postal code, country". The state may be empty.');
  }
  const { name, state: code } = address;
  return { name, line_one: lineOne, city, state: code, postal_code: postalCode, country: address.country };
}

function sampleOf({ item, price, address, code, ...options }: Options): Sample {
  const currency = options.currency.toLowerCase();
  if (!isCurrency(currency)) throw new SetupError('--currency must be an ISO 4217 code such as usd.');
  const priceMinor = parseDecimal(price, exponentOf(currency));
  if (priceMinor === undefined) throw new SetupError(`--price must be an amount of ${currency}, such as 10.`);
  return { itemId: item, currency, priceMinor, address: addressOf(address), codes: code ? [canonicalCode(code)] : [] };
}

function reportLeftovers({ outstanding, duplicates }: Trial): void {
  const named = [...outstanding].flatMap(([reference, orders]) =>
    orders.size > 0 ? [...orders] : `any with the reference ${reference}`,
  );
  const left = [...new Set([...named, ...duplicates])];
  if (left.length === 0) say('No test order is left standing.');
  else say('These test orders may still stand. Nobody has paid for them, so cancel them by hand:');
  for (const order of left) say(`  ${order}`);
}

export async function checkBackend(url: string, options: Options): Promise<void> {
  const trial = new Trial(endpointOf(url, options), sampleOf(options));
  // The first Ctrl-C lets the check under way finish, so that its order is canceled.
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());

  const counts = { passed: 0, failed: 0, skipped: 0, 'held back': 0 };
  const leave = { leaveOrders: options.leaveOrders ?? false, stop: stop.signal };
  for await (const { claim, result, note } of examine(trial, leave)) {
    counts[result] += 1;
    say(`${MARKS[result]} ${claim}${note && result !== 'failed' ? ` (not tried: ${note})` : ''}`);
    if (result === 'failed') say(`     ${note}`);
  }
  say();
  reportLeftovers(trial);
  if (counts.failed + counts['held back'] > 0) {
    throw new SetupError(`It falls short: ${counts.failed} failed, and ${counts['held back']} could not be tried.`);
  }
  const calls = CALL_NAMES.filter((name) => trial.calls.has(name)).join(', ');
  say(`It keeps the contract: ${counts.passed} checks passed. In your shop file, give it calls: [${calls}]`);
}
