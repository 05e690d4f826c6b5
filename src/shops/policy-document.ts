import { z } from 'zod';
import { TOOLS } from '../authority/tools.ts';
import { CABINS } from '../core/booking.ts';
import { getLocalDate, isTimeZone } from '../core/dates.ts';
import { displayMoney } from '../core/display-money.ts';
import { type Limit, type Policy, type Rule, SCOPES } from '../core/policy.ts';
import { HOUR_MS } from '../platform/time.ts';
import { amountMinor, complain, country, currency, distinct, label, percent, slug, toPpm } from './fields.ts';

const names = <Name extends z.ZodType<string>>(name: Name) => z.array(name).min(1).max(1000);

const limits = z
  .strictObject({
    tools: z.array(z.enum(TOOLS)),
    per_order_max: amountMinor,
    per_trip_max: amountMinor,
    per_agent_session_max: amountMinor,
    per_day_max: amountMinor,
    per_month_max: amountMinor,
    nightly_max: amountMinor.describe('For one room and night, before tax.'),
    travellers: names(label.toLowerCase()).describe('Emails and groups from the directory, or `self`.'),
    cabins: names(z.enum(CABINS)),
    refundable_only: z.boolean(),
    allowed_suppliers: names(label).describe('Carriers, hotels or chains, by code or by name.'),
    preferred_suppliers: names(label).describe('These rank first. With an effect, the others are denied or approved.'),
    markets: names(country),
    min_advance_days: z.int().min(0).max(365),
  })
  .partial();

type Limits = z.output<typeof limits>;

const minutes = z.int().min(0).max(2880);

const rule = z
  .strictObject({
    id: slug,
    text: z.string().trim().min(1).max(500).optional().describe('What answers cite. The default says the limit.'),
    effective_from: z.iso.date().optional().describe('The default is the day that this version was saved.'),
    effect: z.enum(['deny', 'approval']).optional().describe('The default is deny.'),
    when: z
      .strictObject({
        vertical: z.enum(['retail', 'flights', 'stays']),
        route: z.enum(['domestic', 'international']),
        flight_minutes_over: minutes,
        flight_minutes_up_to: minutes,
      })
      .partial()
      .optional(),
    ...limits.shape,
  })
  .superRefine((entry, context) => {
    if (limitsOf(entry).length === 0) complain(context, [], 'sets no limit');
    if (entry.tools && (entry.when || entry.effect === 'approval')) {
      complain(context, ['tools'], 'always denies, so it takes no when and no effect');
    }
  });

/** A limit at the top is a rule that denies, named after its field. */
export const policyDocument = z.strictObject({
  currency: currency.optional().describe("Of its amounts. The default is the shop's."),
  time_zone: z
    .string()
    .refine(isTimeZone, 'must be a time zone, such as America/Los_Angeles')
    .optional()
    .describe('Where its days and months begin. The default is UTC.'),
  approver: z.union([z.literal('manager'), z.email().toLowerCase()], 'must be manager, or an email address').optional(),
  approval_hours: z.int().min(1).max(168).optional().describe('How long an approval lasts. The default is 24.'),
  price_tolerance: z.strictObject({ amount: amountMinor, percent }).partial().optional(),
  approval_above: amountMinor.optional(),
  ...limits.shape,
  rules: z
    .array(rule)
    .max(200)
    .superRefine(distinct((entry) => entry.id, 'has the same id as an earlier rule'))
    .optional(),
});

export type PolicyDocument = z.output<typeof policyDocument>;

/** A document with what was true when it was saved, so that it means the same for ever. */
export interface SavedPolicy extends PolicyDocument {
  currency: string;
  saved_on: string;
  /** Set by the consent page, and never by a document. */
  personal?: boolean;
}

function limitsOf(given: Limits): [field: string, Limit][] {
  const { tools, nightly_max, travellers, cabins, allowed_suppliers, preferred_suppliers, markets } = given;
  const days = given.min_advance_days;
  const all: [string, Limit | false | undefined][] = [
    ['tools', tools && { kind: 'tools', tools }],
    ...SCOPES.map((scope): [string, Limit | false] => {
      const most = given[`per_${scope}_max`];
      return [`per_${scope}_max`, most !== undefined && { kind: 'ceiling', scope, amountMinor: most }];
    }),
    ['nightly_max', nightly_max !== undefined && { kind: 'nightly', amountMinor: nightly_max }],
    ['travellers', travellers && { kind: 'travellers', allowed: travellers }],
    ['cabins', cabins && { kind: 'cabins', allowed: cabins }],
    ['refundable_only', given.refundable_only && { kind: 'refundable' }],
    ['allowed_suppliers', allowed_suppliers && { kind: 'suppliers', allowed: allowed_suppliers }],
    ['preferred_suppliers', preferred_suppliers && { kind: 'preferred', allowed: preferred_suppliers }],
    ['markets', markets && { kind: 'markets', allowed: markets }],
    ['min_advance_days', days !== undefined && { kind: 'advance', days }],
  ];
  return all.filter((entry): entry is [string, Limit] => Boolean(entry[1]));
}

function inWords(limit: Limit, currency: string): string {
  switch (limit.kind) {
    case 'tools':
      return `Only these tools: ${limit.tools.join(', ') || 'none'}.`;
    case 'ceiling':
      return `At most ${displayMoney(limit.amountMinor, currency)} for each ${limit.scope.replace('_', ' ')}.`;
    case 'nightly':
      return `At most ${displayMoney(limit.amountMinor, currency)} a night for a room, before tax.`;
    case 'refundable':
      return 'Only refundable fares and rates.';
    case 'advance':
      return `Book at least ${limit.days} days ahead.`;
    case 'preferred':
      return `Preferred suppliers: ${limit.allowed.join(', ')}.`;
    default:
      return `Only these ${limit.kind}: ${limit.allowed.join(', ')}.`;
  }
}

function rulesOf(saved: SavedPolicy): Rule[] {
  const toRule = (entry: z.output<typeof rule>, limit: Limit): Rule => ({
    id: entry.id,
    text: entry.text ?? inWords(limit, saved.currency) + (entry.effect === 'approval' ? ' More needs approval.' : ''),
    effectiveFrom: entry.effective_from ?? saved.saved_on,
    effect: entry.effect ?? (limit.kind === 'preferred' ? 'prefer' : 'deny'),
    when: entry.when && {
      vertical: entry.when.vertical,
      route: entry.when.route,
      overMinutes: entry.when.flight_minutes_over,
      upToMinutes: entry.when.flight_minutes_up_to,
    },
    limit,
  });
  const above = { id: 'approval_above', effect: 'approval' as const, per_order_max: saved.approval_above };
  return [
    ...limitsOf(saved).map(([id, limit]) => toRule({ id }, limit)),
    ...[above, ...(saved.rules ?? [])].flatMap((entry) => limitsOf(entry).map(([, limit]) => toRule(entry, limit))),
  ];
}

export function savedPolicy(document: PolicyDocument, shopCurrency: string, nowMs: number): SavedPolicy {
  const saved_on = getLocalDate(document.time_zone ?? 'UTC', nowMs);
  return { ...document, currency: document.currency ?? shopCurrency, saved_on };
}

export const toPolicy = (id: string, version: number, saved: SavedPolicy): Policy => ({
  id,
  version,
  currency: saved.currency,
  timeZone: saved.time_zone ?? 'UTC',
  approver: saved.approver,
  personal: saved.personal,
  approvalMs: (saved.approval_hours ?? 24) * HOUR_MS,
  tolerance: { amountMinor: saved.price_tolerance?.amount ?? 0, ratePpm: toPpm(saved.price_tolerance?.percent ?? 0) },
  rules: rulesOf(saved),
});
