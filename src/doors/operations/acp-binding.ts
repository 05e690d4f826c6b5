// ACP's MCP binding: the headers of its REST calls are `meta`, the path's session is `id`, and the body is `payload`.
import { z } from 'zod';
import { completeSession } from '../../checkout/completing.ts';
import type { Call } from '../../checkout/perform.ts';
import { cancelSession, openSession, readSession, updateSession } from '../../checkout/sessions.ts';
import { displayMoney } from '../../core/display-money.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Session } from '../../core/session.ts';
import { type Answer, idempotencyOf } from '../../platform/idempotency.ts';
import { sessionBody } from '../acp/checkout.ts';
import { NEWEST, VERSION_IDS, VERSIONS } from '../acp/dialect.ts';
import { optional, text } from '../acp/fields.ts';
import {
  cancelRequest,
  completeRequest,
  createRequest,
  toCompletion,
  toOpening,
  toRevision,
  updateRequest,
} from '../acp/requests.ts';
import { paramFor, renderSession, type Version } from '../acp/version.ts';
import type { Services } from '../door.ts';
import { checkoutUrl } from '../links.ts';
import { ABRIDGED } from './acp-abridged.ts';
import { shortfallOf } from './checkout-view.ts';
import { id } from './fields.ts';
import { nextSteps } from './next-steps.ts';
import { defineOperation, idempotencyKey, rendered } from './operation.ts';

const meta = z.object({
  api_version: z
    .string()
    .refine((asked) => VERSION_IDS.includes(asked), {
      error: `is not supported. Send one of: ${VERSION_IDS.join(', ')}`,
      params: { code: 'unsupported_api_version' },
    })
    .optional()
    .describe('The newest, unless given.'),
  idempotency_key: idempotencyKey.optional(),
  user_agent: optional(text(2048)),
  accept_language: optional(text()),
});

/** The binding's own examples update and cancel with no key, and neither can do harm twice. */
const keyedMeta = meta.extend({ idempotency_key: idempotencyKey });

export type SessionBody = z.input<typeof sessionBody>;

interface Arguments {
  meta?: z.output<typeof meta>;
  id?: string;
  payload?: unknown;
}

/** ACP's session admits no field of ours, so the total as text and the next steps go in a message. */
function renderWithAdvice(version: Version, session: Session, publicUrl: string): SessionBody {
  const body = renderSession(version, session, publicUrl) as SessionBody;
  const total = `The total is ${displayMoney(session.quote.totalMinor, session.quote.currency)}.`;
  const content = [total, ...nextSteps(session, checkoutUrl(publicUrl, session))].join('\n');
  return { ...body, messages: [...body.messages, { ...version.message({ type: 'info', content }, undefined) }] };
}

const bound = <Input extends Arguments>(
  act: (services: Services, call: Call, input: Input, version: Version) => Promise<Answer<Session>>,
) => ({
  output: sessionBody,
  paramFor: (path: string) => path.replace('$', () => '$.payload'),
  run(services: Services, call: Call, input: Input) {
    const version = VERSIONS.find(({ id }) => id === input.meta?.api_version) ?? NEWEST;
    const key = call.readOnly ? undefined : input.meta?.idempotency_key;
    // As over REST, a key counts within one session, and a retry may differ in its headers.
    const path = `${call.operation} ${input.id ?? ''}`;
    const idempotency = key ? idempotencyOf(services.secrets, call.caller.key.id, path, key, input.payload) : undefined;
    const answer = act(services, { ...call, idempotency }, input, version).catch((error) => {
      if (error instanceof Refusal) error.field = paramFor(version, error.field);
      throw error;
    });
    return rendered(answer, (session) => renderWithAdvice(version, session, services.publicUrl()));
  },
});

const opening = z.strictObject({ meta: keyedMeta, payload: createRequest });

export const createCheckoutSession = defineOperation({
  name: 'create_checkout_session',
  title: 'Start a purchase',
  description:
    'Opens a checkout for goods from search_products. It buys nothing. Never invent a detail: the buyer can add what is missing at continue_url, the payment link. Always show the buyer the total and continue_url.',
  input: opening,
  abridged: ABRIDGED.create,
  ...bound<z.output<typeof opening>>((services, call, { payload }) => openSession(services, call, toOpening(payload))),
});

const looking = z.strictObject({ meta: meta.optional(), id });

export const getCheckoutSession = defineOperation({
  name: 'get_checkout_session',
  title: 'Read a checkout',
  description: 'Reads a checkout of goods. It is paid only when status is completed and there is an order.',
  input: looking,
  abridged: ABRIDGED.get,
  ...bound<z.output<typeof looking>>((services, call, input) => readSession(services, call, input.id)),
});

const CLEARABLE_FIELDS = [
  'buyer',
  'fulfillment_details',
  'selected_fulfillment_options',
  'discounts',
  'order_notes',
] as const;

const updating = looking
  .extend({
    payload: updateRequest,
    clear: z
      .array(z.enum(CLEARABLE_FIELDS))
      .max(CLEARABLE_FIELDS.length)
      .optional()
      .describe('Fields to remove from the session. In a tool, a null field means "not given".'),
  })
  .overwrite(({ clear = [], ...input }) => ({
    ...input,
    payload: { ...Object.fromEntries(clear.map((name) => [name, null])), ...input.payload },
  }));

export const updateCheckoutSession = defineOperation({
  name: 'update_checkout_session',
  title: 'Edit a purchase',
  description:
    'Changes an unpaid checkout of goods, and prices it again. Each list that you send replaces the old one. Show the buyer the new total and continue_url.',
  input: updating,
  abridged: ABRIDGED.update,
  // ACP's discount extension removes a session's codes with this empty list.
  emptyListPaths: ['$.payload.discounts.codes'],
  ...bound<z.output<typeof updating>>((services, call, input) =>
    updateSession(services, call, input.id, toRevision(input.payload)),
  ),
});

const completing = looking.extend({ meta: keyedMeta, payload: completeRequest });

export const completeCheckoutSession = defineOperation({
  name: 'complete_checkout_session',
  title: 'Pay for a purchase',
  description:
    'Charges a checkout of goods, once, however often it is called. Call it only when the buyer has agreed to the total and given you a payment token; otherwise show them continue_url. It is bought only when the answer has an order.',
  input: completing,
  abridged: ABRIDGED.complete,
  ...bound<z.output<typeof completing>>((services, call, input, { canAuthenticate }) => {
    const { accept_language: language = 'en', user_agent: userAgent = '' } = input.meta;
    const browser = { accept: '*/*', ipAddress: '', language, userAgent };
    return completeSession(services, call, input.id, toCompletion(input.payload, { canAuthenticate, browser }));
  }),
  shortfall: shortfallOf,
});

const canceling = looking.extend({ payload: cancelRequest.nullish() });

export const cancelCheckoutSession = defineOperation({
  name: 'cancel_checkout_session',
  title: 'Abandon a checkout',
  description: 'Ends an unpaid checkout, of goods or travel, and frees what it holds. It cannot cancel a paid order.',
  input: canceling,
  abridged: ABRIDGED.cancel,
  ...bound<z.output<typeof canceling>>((services, call, input) =>
    cancelSession(services, call, input.id, input.payload?.intent_trace),
  ),
});
