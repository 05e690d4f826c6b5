import { z } from 'zod';
import type { Policy } from '../core/policy.ts';
import type { Prisma } from '../platform/database/database.ts';
import { label } from './fields.ts';
import { type SavedPolicy, toPolicy } from './policy-document.ts';

export const audience = z.strictObject({
  everyone: z.boolean().default(false),
  all_grants: z.boolean().default(false).describe('Everyone who connects through OAuth.'),
  credentials: z.array(z.string().max(100)).max(1000).default([]).describe('Ids of keys and grants.'),
  groups: z.array(label.toLowerCase()).max(1000).default([]).describe('Of the traveller directory.'),
});

/** What a row of `policy_versions` holds. */
export interface PolicyVersion extends SavedPolicy {
  applies_to: z.output<typeof audience>;
}

export interface Edition {
  policy: Policy;
  audience: PolicyVersion['applies_to'];
  /** Its keys, and the people behind its grants, who must not shed it by connecting again. */
  holders: ReadonlySet<string>;
}

/** A named policy as it is in force. The credentials on trial get that version in place of the live one. */
export interface ShopPolicy {
  live?: Edition;
  trial?: Edition & { credentials: string[] };
}

export async function toEdition(prisma: Prisma, id: string, version: number, saved: PolicyVersion): Promise<Edition> {
  const audience = saved.applies_to;
  const keys = await prisma.key.findMany({
    where: { id: { in: audience.credentials } },
    select: { id: true, personId: true },
  });
  return {
    policy: toPolicy(id, version, saved),
    audience,
    holders: new Set(keys.map((key) => key.personId ?? key.id)),
  };
}

export async function readPolicies(prisma: Prisma, shopId: string): Promise<Map<string, ShopPolicy>> {
  const rows = await prisma.policy.findMany({ where: { shopId } });
  const editionOf = async (policyId: string, version: number | null): Promise<Edition | undefined> => {
    if (version === null) return undefined;
    const row = await prisma.policyVersion.findFirstOrThrow({ where: { shopId, policyId, version } });
    return toEdition(prisma, policyId, version, JSON.parse(row.document));
  };
  const policies = new Map<string, ShopPolicy>();
  for (const { id, liveVersion, trialVersion, trialCredentials } of rows) {
    const trial = await editionOf(id, trialVersion);
    policies.set(id, {
      live: await editionOf(id, liveVersion),
      trial: trial && { ...trial, credentials: trialCredentials },
    });
  }
  return policies;
}
