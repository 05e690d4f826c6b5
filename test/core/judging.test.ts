import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { budgetsFor, judge } from '../../src/core/judging.ts';

const NOW_MS = Date.parse('2027-01-15T12:00:00Z');
const DAY_MS = 86_400_000;

const money = fc.integer({ min: 0, max: 1000 });
const maybe = (value) => fc.option(value, { nil: undefined });
const oneOf = (...values) => fc.constantFrom(...values);
const listing = (kind, ...names) => fc.record({ kind: oneOf(kind), allowed: fc.subarray(names, { minLength: 1 }) });

const limit = fc.oneof(
  fc.record({
    kind: oneOf('ceiling'),
    scope: oneOf('order', 'trip', 'agent_session', 'day', 'month'),
    amountMinor: money,
  }),
  fc.record({ kind: oneOf('nightly'), amountMinor: money }),
  fc.record({ kind: oneOf('advance'), days: fc.nat(10) }),
  oneOf({ kind: 'refundable' }),
  listing('cabins', 'economy', 'business'),
  listing('suppliers', 'A', 'B'),
  listing('preferred', 'A', 'B'),
  listing('markets', 'US', 'IN'),
  listing('travellers', 'self', 'staff', 'other@example.com'),
);

const rule = fc.record({
  id: oneOf('a', 'b', 'c'),
  effectiveFrom: oneOf('2027-01-01', '2027-01-15', '2027-02-01'),
  effect: oneOf('deny', 'approval', 'prefer'),
  when: maybe(fc.record({ route: maybe(oneOf('domestic', 'international')), overMinutes: maybe(oneOf(240)) })),
  limit,
});

const binding = fc.record({
  spender: oneOf('key', 'person'),
  policy: fc.record({
    id: oneOf('one', 'other'),
    currency: oneOf('usd', 'usd', 'usd', 'inr'),
    timeZone: oneOf('UTC', 'Asia/Kolkata'),
    rules: fc.array(rule, { maxLength: 4 }),
  }),
});

const part = fc.record({
  suppliers: oneOf([['A']], [['B']], [['A'], ['B']]),
  startsAtMs: fc.nat(12).map((days) => NOW_MS + days * DAY_MS),
  refundable: fc.boolean(),
  cabin: maybe(oneOf('economy', 'business')),
  flightMinutes: maybe(oneOf(240, 241)),
  nightlyMinor: maybe(money),
});

const proposal = fc.record({
  nowMs: oneOf(NOW_MS),
  currency: oneOf('usd'),
  dueMinor: money,
  orderSpentMinor: money,
  tripSpentMinor: money,
  verticalSpentMinor: money,
  parts: fc.array(part, { maxLength: 2 }),
  travellers: oneOf([], [{ name: 'Test Traveller', entries: [{ email: 'me@example.com', groups: ['staff'] }] }]),
  countries: oneOf(['US'], ['US', 'IN']),
  homeCountry: oneOf('US'),
  actorEmail: maybe(oneOf('me@example.com')),
});

/** 0 allows, 1 asks a person, and 2 denies. */
const strictnessOf = ({ reasons }) => Math.max(0, ...reasons.map(({ effect }) => (effect === 'deny' ? 2 : 1)));

test('adding a policy never allows more: the strictest verdict wins, and no budget is dropped or raised', async () => {
  const seen = new Set();
  const property = fc.property(
    fc.array(binding, { maxLength: 3 }),
    binding,
    fc.nat(3),
    proposal,
    money,
    (bound, added, at, asked, used) => {
      const [before, alone, after] = [bound, [added], bound.toSpliced(at, 0, added)].map((bindings) =>
        judge(bindings, asked, () => used),
      );
      seen.add(strictnessOf(after));
      expect(strictnessOf(after)).toBe(Math.max(strictnessOf(before), strictnessOf(alone)));
      expect(after.reasons).toEqual(expect.arrayContaining(before.reasons));
      const budgets = budgetsFor(after, asked.dueMinor);
      for (const { counterId, limit } of budgetsFor(before, asked.dueMinor)) {
        expect(budgets.find((budget) => budget.counterId === counterId).limit).toBeLessThanOrEqual(limit);
      }
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 1000 });
  expect(seen.size).toBe(3);
});

test.each([
  [['US'], 0],
  [['IN'], 2],
  [['US', 'IN'], 2],
])('from the US, a rule about international spending meets %j with strictness %i', (countries, strictness) => {
  const abroad = {
    effectiveFrom: '2027-01-01',
    effect: 'deny',
    when: { route: 'international' },
    limit: { kind: 'ceiling', scope: 'order', amountMinor: 0 },
  };
  const policy = { currency: 'usd', timeZone: 'UTC', rules: [abroad] };
  const asked = {
    nowMs: NOW_MS,
    currency: 'usd',
    dueMinor: 1,
    orderSpentMinor: 0,
    parts: [],
    countries,
    homeCountry: 'US',
  };
  expect(strictnessOf(judge([{ policy }], asked, () => 0))).toBe(strictness);
});
