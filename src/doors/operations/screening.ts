// What a search says of its offers to a caller who has a policy.
import { z } from 'zod';
import { isApprovable, type Verdict } from '../../core/judging.ts';

export const screeningFields = {
  policy_filter: z.enum(['in_policy', 'approvable']).optional().describe('approvable includes in_policy.'),
  preferred_only: z.boolean().optional(),
};

export type Screening = z.output<z.ZodObject<typeof screeningFields>>;

export const screens = ({ policy_filter, preferred_only }: Screening): boolean =>
  Boolean(policy_filter || preferred_only);

/** Whether a search has shown nothing that could be bought. The exception desk then looks into why. */
export const isFruitless = (offers: { verdict?: Verdict }[]): boolean =>
  offers.every(({ verdict }) => verdict && !isApprovable(verdict));

export function passes(verdict: Verdict | undefined, { policy_filter, preferred_only }: Screening): boolean {
  if (!verdict) return true;
  if (preferred_only && !verdict.preferred) return false;
  return policy_filter === 'in_policy' ? verdict.reasons.length === 0 : !policy_filter || isApprovable(verdict);
}

export const markFields = {
  in_policy: z.boolean().optional().describe('Only for a caller who has a policy. Travellers are judged at checkout.'),
  preferred: z.literal(false).optional().describe('The policy prefers other suppliers.'),
  why_not: z.string().optional(),
  rules: z.array(z.string()).optional().describe('The ids of all that it breaks.'),
  approvable: z.boolean().optional(),
};

const MAX_WHY_CHARS = 140;

/** A rule may list a thousand suppliers, and each offer would repeat them. */
const briefly = (text: string): string => (text.length > MAX_WHY_CHARS ? `${text.slice(0, MAX_WHY_CHARS)}…` : text);

export function markOf(verdict: Verdict | undefined): z.input<z.ZodObject<typeof markFields>> {
  if (!verdict) return {};
  const { reasons } = verdict;
  const gravest = reasons.find(({ effect }) => effect === 'deny') ?? reasons[0];
  return {
    in_policy: !gravest,
    preferred: verdict.preferred ? undefined : false,
    ...(gravest && {
      why_not: briefly(gravest.message),
      rules: [...new Set(reasons.map(({ rule }) => rule.id))],
      approvable: isApprovable(verdict),
    }),
  };
}

export const NONE_PASSES = 'Nothing passes the policy. Search without policy_filter and preferred_only to see why.';

export interface Page {
  skip: number;
  limit: number;
}

/** A page can be cut only once its offers have been sifted. */
export const WHOLE_SEARCH: Page = { skip: 0, limit: Infinity };
