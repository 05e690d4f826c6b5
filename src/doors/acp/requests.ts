// One lenient reading serves every version: each field is taken under the newest name or any older one.
import { z } from 'zod';
import type { Completion } from '../../checkout/claiming.ts';
import type { Opening, Update } from '../../checkout/sessions.ts';
import type { Choice } from '../../core/intent.ts';
import type { Buyer, Item } from '../../core/session.ts';
import { address, bounded, email, optional, text, toAddress } from './fields.ts';
import { CARD_HANDLER_ID } from './payment-handler.ts';
import { affiliateAttribution, intentTrace } from './signals.ts';

const MAX_LINES = 500;
const MAX_QUANTITY = 1_000_000;
const MAX_CODES = 20;

const id = text(300).min(1);

const items = z
  .array(
    z
      .object({
        id: id.optional(),
        item: z.object({ id, quantity: z.int().min(1).max(MAX_QUANTITY).optional() }).optional(),
        quantity: z.int().min(1).max(MAX_QUANTITY).optional(),
      })
      .refine((line) => line.id ?? line.item, { path: ['id'], error: 'is required', params: { code: 'missing' } }),
  )
  .min(1, 'must have at least one item')
  .max(MAX_LINES);

const buyer = z
  .object({
    first_name: optional(text()),
    last_name: optional(text()),
    full_name: optional(text()),
    name: optional(text()).describe("`full_name` in ChatGPT's dialect."),
    email: optional(email),
    phone_number: optional(text(64)),
    company: optional(z.object({ name: text(), tax_id: optional(text(64)) })),
  })
  .meta({ id: 'Buyer' });

const choice = z.object({ option_id: id, item_ids: z.array(id).max(MAX_LINES).optional() });

const selection = choice
  .partial()
  .extend({ shipping: choice.optional(), digital: choice.optional() })
  .refine((entry) => entry.option_id ?? entry.shipping ?? entry.digital, { path: ['option_id'], error: 'is required' });

const codes = z.array(text(100)).max(MAX_CODES);
const notes = text(5000);

export const updateRequest = z.object({
  line_items: items.optional(),
  items: items.optional().describe('`line_items` before 2026-01-30.'),
  buyer: buyer.nullish(),
  fulfillment_details: z
    .object({
      name: optional(text()),
      email: optional(email),
      phone_number: optional(text(64)),
      address: address.nullish(),
    })
    .nullish(),
  fulfillment_address: address.nullish().describe('`fulfillment_details.address` in 2025-09-29.'),
  selected_fulfillment_options: z.array(selection).max(MAX_LINES).nullish(),
  fulfillment_option_id: id.nullish().describe('`selected_fulfillment_options` in 2025-09-29.'),
  fulfillment_groups: z.array(z.unknown()).max(0, 'is not supported: an order goes to one address').nullish(),
  discounts: z.object({ codes: codes.nullish() }).nullish(),
  coupons: codes.nullish().describe('Superseded by `discounts.codes`.'),
  order_notes: notes.nullish(),
});

const names = z.array(z.unknown()).max(100);

export const createRequest = updateRequest.extend({
  currency: text(16).toLowerCase().optional(),
  capabilities: optional(
    z.object({ interventions: optional(z.object({ supported: optional(names) })), extensions: optional(names) }),
  ),
  affiliate_attribution: optional(affiliateAttribution),
  metadata: optional(bounded(z.record(z.string(), z.unknown()))),
});

const token = text(512).min(1);

/** Outcomes that come with a cryptogram. The last is 2026-01-16's word for an acknowledged attempt. */
const PASSED = ['authenticated', 'informational', 'attempt_acknowledged', 'attempt'];

const proof = z.object({
  three_ds_cryptogram: text(),
  electronic_commerce_indicator: text(),
  transaction_id: text(),
  version: text(),
});

const authenticationResult = z
  .object({ outcome: text(), outcome_details: optional(proof.partial()) })
  .refine(({ outcome, outcome_details }) => !PASSED.includes(outcome) || proof.safeParse(outcome_details).success, {
    path: ['outcome_details'],
    error: 'needs three_ds_cryptogram, electronic_commerce_indicator, transaction_id and version',
  });

export const completeRequest = z.object({
  buyer: optional(buyer),
  payment_data: optional(
    z.object({
      handler_id: optional(
        text().refine((given) => given === CARD_HANDLER_ID, {
          error: (issue) => `"${issue.input}" is not on offer. Use ${CARD_HANDLER_ID}`,
        }),
      ),
      instrument: optional(z.object({ credential: z.object({ token }) })),
      token: token.optional().describe('`instrument.credential.token` before 2026-01-30.'),
      provider: optional(
        text().refine((given) => given === 'stripe', {
          error: (issue) => `"${issue.input}" is not on offer. Use stripe`,
        }),
      ),
    }),
  ).describe('A free order needs none.'),
  authentication_result: optional(authenticationResult),
  affiliate_attribution: optional(affiliateAttribution),
  marketing_consents: optional(z.array(z.object({ channel: text(), opted_in: z.boolean() })).max(20)),
  risk_signals: optional(
    z.object({ ip_address: optional(text()), user_agent: optional(text(2048)), accept_language: optional(text()) }),
  ),
  order_notes: optional(notes),
});

export const cancelRequest = z.object({ intent_trace: optional(intentTrace) });

const toItem = (line: z.output<typeof items>[number]): Item => ({
  id: line.item?.id ?? line.id ?? '',
  quantity: line.quantity ?? line.item?.quantity ?? 1,
});

const toBuyer = (wire: z.output<typeof buyer>): Buyer => ({
  firstName: wire.first_name,
  lastName: wire.last_name,
  fullName: wire.full_name ?? wire.name,
  email: wire.email,
  phone: wire.phone_number,
  company: wire.company && { name: wire.company.name, taxId: wire.company.tax_id },
});

function toChoice(entry: z.output<typeof selection>): Choice {
  const { option_id = '', item_ids } = entry.shipping ?? entry.digital ?? entry;
  return { optionId: option_id, itemIds: item_ids };
}

type UpdateBody = z.output<typeof updateRequest>;

// In what follows, undefined leaves a field as it is and null clears it.

function toDelivery({ fulfillment_details: details, fulfillment_address }: UpdateBody): Update {
  if (details === null) return { recipient: null, address: null };
  const wire = details?.address === undefined ? fulfillment_address : details.address;
  const phone = details?.phone_number ?? wire?.phone_number;
  return {
    recipient: details || phone ? { name: details?.name, email: details?.email, phone } : undefined,
    address: wire && toAddress(wire),
  };
}

function toChoices({ selected_fulfillment_options: selected, fulfillment_option_id: optionId }: UpdateBody) {
  if (selected === undefined) return typeof optionId === 'string' ? [{ optionId }] : optionId;
  return selected?.map(toChoice) ?? null;
}

export const toRevision = (body: UpdateBody): Update => ({
  items: (body.line_items ?? body.items)?.map(toItem),
  buyer: body.buyer && toBuyer(body.buyer),
  ...toDelivery(body),
  choices: toChoices(body),
  codes: body.discounts === null || body.discounts?.codes === null ? null : (body.discounts?.codes ?? body.coupons),
  notes: body.order_notes,
});

/** Unknown capabilities are ignored, as the protocol asks. An extension may be named with its version. */
const known = (declared: unknown[] | undefined, ours: string[]) =>
  declared &&
  ours.filter((name) => declared.some((entry) => typeof entry === 'string' && entry.split('@')[0] === name));

export const toOpening = (body: z.output<typeof createRequest>): Opening => ({
  currency: body.currency,
  ...toRevision(body),
  agent: {
    interventions: known(body.capabilities?.interventions?.supported, ['3ds']) ?? [],
    extensions: known(body.capabilities?.extensions, ['discount']),
  },
  attribution: body.affiliate_attribution,
  metadata: body.metadata,
});

function toAuthentication({
  outcome,
  outcome_details,
}: z.output<typeof authenticationResult>): Completion['authentication'] {
  if (!PASSED.includes(outcome)) return {};
  const details = proof.parse(outcome_details);
  return {
    proof: {
      cryptogram: details.three_ds_cryptogram,
      electronicCommerceIndicator: details.electronic_commerce_indicator,
      transactionId: details.transaction_id,
      version: details.version,
    },
  };
}

export const toCompletion = (
  body: z.output<typeof completeRequest>,
  client: Required<Pick<Completion, 'browser' | 'canAuthenticate'>>,
): Completion => ({
  token: body.payment_data?.instrument?.credential.token ?? body.payment_data?.token,
  authentication: body.authentication_result && toAuthentication(body.authentication_result),
  canAuthenticate: client.canAuthenticate,
  browser: {
    accept: client.browser.accept,
    ipAddress: body.risk_signals?.ip_address ?? client.browser.ipAddress,
    language: body.risk_signals?.accept_language ?? client.browser.language,
    userAgent: body.risk_signals?.user_agent ?? client.browser.userAgent,
  },
  buyer: body.buyer && toBuyer(body.buyer),
  notes: body.order_notes,
  attribution: body.affiliate_attribution,
  consents: body.marketing_consents?.map(({ channel, opted_in }) => ({ channel, optedIn: opted_in })),
});
