import { getLocalDate } from './dates.ts';
export const SCOPES = ['order', 'trip', 'agent_session', 'day', 'month'] as const;
export type Scope = (typeof SCOPES)[number];

export type Limit =
  | { kind: 'tools'; tools: string[] }
  | { kind: 'ceiling'; scope: Scope; amountMinor: number }
  | { kind: 'nightly'; amountMinor: number }
  /** Emails, groups, and `self`. */
  | { kind: 'travellers'; allowed: string[] }
  | { kind: 'cabins' | 'suppliers' | 'preferred' | 'markets'; allowed: string[] }
  | { kind: 'refundable' }
  | { kind: 'advance'; days: number };

/** What a rule is about. It says nothing of anything else. */
export interface Conditions {
  vertical?: string;
  route?: 'domestic' | 'international';
  overMinutes?: number;
  upToMinutes?: number;
}

export interface Rule {
  id: string;
  text: string;
  /** An ISO day, in the policy's time zone. */
  effectiveFrom: string;
  /** `prefer` only ranks. */
  effect: 'deny' | 'approval' | 'prefer';
  when?: Conditions;
  limit: Limit;
}

/** One version of a policy. */
export interface Policy {
  id: string;
  version: number;
  currency: string;
  timeZone: string;
  /** `manager`, or an email. Without one, the shop's operators decide. */
  approver?: string;
  /** A person's caps on their own assistant. They are its approver, since the limit is theirs to lift. */
  personal?: boolean;
  approvalMs: number;
  /** How far an approved price may move: by this much, or by this share of it. */
  tolerance: { amountMinor: number; ratePpm: number };
  rules: Rule[];
}

/** A policy, and whose spending it counts: a credential's holder, or a traveller. */
export interface Binding {
  policy: Policy;
  spender: string;
}

// Citations and reasons are stored and shown as they stand, so they are spelled as callers read them.

export interface Citation {
  id: string;
  text: string;
  effective_from?: string;
  policy: string;
  version: number;
}

export interface Measure {
  amount: number;
  currency: string;
  display: string;
  scope: Scope | 'night';
}

export interface Reason {
  code: string;
  effect: 'deny' | 'approval';
  message: string;
  ceiling?: Measure | string[] | number;
  proposed?: Measure | string[] | number;
  rule: Citation;
}

export const cite = ({ id: policy, version }: Policy, { id, text, effectiveFrom }: Rule): Citation => ({
  id,
  text,
  effective_from: effectiveFrom,
  policy,
  version,
});

/** For what holds under every policy, and under none. */
export const houseRule = (id: string, text: string): Citation => ({ id, text, policy: 'tillgate', version: 1 });

export function rulesInForce(policy: Policy, nowMs: number): Rule[] {
  const today = getLocalDate(policy.timeZone, nowMs);
  return policy.rules.filter(({ effectiveFrom }) => effectiveFrom <= today);
}

/** Names the versions that a verdict was given under. */
export const stampOf = (bindings: readonly Binding[]): string[] =>
  [...new Set(bindings.map(({ policy }) => `${policy.id}@${policy.version}`))].sort();

export const hasToolRule = (policy?: Policy): boolean =>
  policy?.rules.some(({ limit }) => limit.kind === 'tools') ?? false;

/** The first rule that keeps a tool from the caller. */
export function objectionToTool(bindings: readonly Binding[], tool: string, nowMs: number): Reason | undefined {
  for (const { policy } of bindings) {
    for (const rule of rulesInForce(policy, nowMs)) {
      if (rule.limit.kind !== 'tools' || rule.limit.tools.includes(tool)) continue;
      const message = `This credential may not use ${tool}.`;
      return {
        code: 'tool_not_allowed',
        effect: 'deny',
        message,
        ceiling: rule.limit.tools,
        proposed: [tool],
        rule: cite(policy, rule),
      };
    }
  }
  return undefined;
}
