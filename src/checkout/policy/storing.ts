import { z } from 'zod';
import { emailAddress } from '../../authority/directory-editing.ts';
import { STORED_PREFIX } from '../../authority/payment-methods.ts';
import { notFound, Refusal } from '../../core/refusal.ts';
import type { Instrument } from '../../payments/port.ts';
import type { PaymentMethod } from '../../platform/database/generated/client.ts';
import { type Answer, type Origin, recallResult, transactOnce } from '../../platform/idempotency.ts';
import { newId } from '../../platform/ids.ts';
import { type Page, type PageRequest, readPage } from '../../platform/paging.ts';
import { complain, label } from '../../shops/fields.ts';
import { checkCredentials } from '../../shops/policy-releases.ts';
import { raiseVersion } from '../../shops/raising.ts';
import type { Context } from '../context.ts';
import { cardProvider } from '../vault.ts';

export type StoredMethod = Omit<PaymentMethod, 'sealedInstrument'>;

const omit = { sealedInstrument: true } as const;

const reference = (example: string) =>
  z.string().regex(/^[a-z]{2,8}_\w{1,200}$/, `must be the provider's id, such as ${example}, and never a card number`);

export const newMethod = z
  .strictObject({
    customer: reference('cus_…').describe('In the sandbox, cus_sandbox.'),
    payment_method: reference('pm_…').describe('Attached to that customer. In the sandbox, pm_card_visa, say.'),
    label: label
      .refine((text) => !/(\d[ -]?){12}/.test(text), 'must not hold a card number')
      .optional()
      .describe("What agents are shown. The default is the card's brand and last four digits."),
    traveller: emailAddress.optional().describe("Whose it is. Without this, it is the company's."),
    credentials: z.array(z.string().max(100)).max(1000).default([]).describe("Who may use the company's."),
    groups: z.array(label.toLowerCase()).max(1000).default([]).describe("Whose agents may use the company's."),
  })
  .superRefine(({ traveller, credentials, groups }, context) => {
    const shared = credentials.length + groups.length > 0;
    if (traveller && shared) complain(context, ['traveller'], 'cannot be given with credentials or groups');
    if (!traveller && !shared) complain(context, ['traveller'], 'is required, unless credentials or groups is given');
  });

/** Asks the provider now, so that a wrong id is not first found out in the middle of a purchase. */
async function cardAtProvider(context: Context, shopId: string, instrument: Instrument): Promise<string> {
  const found = await cardProvider(await context.shops.read(shopId)).cards.describeStored(instrument);
  if (found.status === 'found') return found.description;
  if (found.status === 'absent') {
    const message = "The provider has no such card attached to that customer. Check both ids, and the account's mode.";
    throw new Refusal('invalid', 'invalid', message, '$.payment_method');
  }
  context.log.error({ shop: shopId, cause: found.cause }, 'A stored card could not be looked up');
  throw new Refusal('unavailable', 'provider_unavailable', 'The payment provider did not answer. Try again.');
}

export async function storeMethod(
  context: Context,
  shopId: string,
  origin: Origin,
  { customer, payment_method: token, label, traveller, credentials, groups }: z.output<typeof newMethod>,
): Promise<Answer<StoredMethod>> {
  const earlier = await recallResult<StoredMethod>(context, origin);
  if (earlier) return earlier;
  await checkCredentials(context.prisma, shopId, credentials, 'credentials');
  const instrument: Instrument = { kind: 'stored_card', token, customer };
  const description = await cardAtProvider(context, shopId, instrument);
  const data = {
    id: newId(STORED_PREFIX),
    shopId,
    label: label ?? description,
    ownerEmail: traveller,
    credentials,
    groups,
    sealedInstrument: context.secrets.seal(instrument),
  };
  return transactOnce(context, shopId, origin, (tx) => tx.paymentMethod.create({ data, omit }));
}

export const listMethods = ({ prisma }: Context, shopId: string, page: PageRequest): Promise<Page<StoredMethod>> =>
  readPage(page, 'desc', ({ id, ...query }) =>
    prisma.paymentMethod.findMany({ where: { shopId, id, removedAt: null }, omit, ...query }),
  );

/** A claim that read it just before fails its commit. The card itself stays with the provider. */
export const removeMethod = (context: Context, shopId: string, origin: Origin, id: string): Promise<Answer<null>> =>
  transactOnce(context, shopId, origin, async (tx) => {
    await raiseVersion(tx, shopId);
    const data = { removedAt: context.clock.now(), sealedInstrument: '' };
    const { count } = await tx.paymentMethod.updateMany({ where: { shopId, id }, data });
    if (count === 0) throw notFound('payment method');
    return null;
  });
