import type { Platform } from '../platform/platform.ts';
import { type Named, standingOf, versionOf } from '../shops/policy-releases.ts';
import type { Shop } from '../shops/shop.ts';
import { credentialBindings } from './bindings.ts';
import type { Callers } from './callers.ts';

/** What is valid in a version, and yet unlikely to be meant. */
export async function warningsAbout(
  { prisma, callers }: Platform & { callers: Callers },
  shop: Shop,
  named: Named,
  version: number,
): Promise<string[]> {
  const { applies_to: audience, currency, approver } = (await versionOf(prisma, named, version)).document;
  const { trialVersion, trialCredentials } = await standingOf(prisma, named);
  const anyone = (where: object) => prisma.traveller.findFirst({ where: { shopId: shop.id, ...where } });
  const warnings: string[] = [];
  if (!audience.everyone && !audience.all_grants && audience.credentials.length + audience.groups.length === 0) {
    warnings.push('It has no applies_to, so it binds only the keys that name it as their policy.');
  }
  if (currency !== shop.priceList.currency) {
    warnings.push(`It is in ${currency} and the shop in ${shop.priceList.currency}, so its ceilings deny everything.`);
  }
  for (const group of audience.groups) {
    if (!(await anyone({ groups: { has: group } }))) warnings.push(`No traveller is in the group "${group}".`);
  }
  if (approver === 'manager' && !(await anyone({ managerEmail: { not: null } }))) {
    warnings.push("No traveller has a manager, so approvals go to the shop's operators.");
  }
  for (const id of trialVersion === version && audience.groups.length === 0 ? trialCredentials : []) {
    const bindings = credentialBindings({ key: await callers.credential(id), shop });
    if (bindings.some(({ policy }) => policy.id === named.id)) continue;
    warnings.push(`${id} is in the trial, but this version does not apply to it. Add it to applies_to.credentials.`);
  }
  return warnings;
}
