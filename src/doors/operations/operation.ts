import { z } from 'zod';
import type { Caller } from '../../authority/callers.ts';
import { isRead, type Tool } from '../../authority/tools.ts';
import { type Call, perform, type Turn } from '../../checkout/perform.ts';
import { Refusal } from '../../core/refusal.ts';
import { type Answer, idempotencyOf } from '../../platform/idempotency.ts';
import type { Shop } from '../../shops/shop.ts';
import { addHandlerAdvice } from '../acp/payment-handler.ts';
import type { Services } from '../door.ts';
import { check } from '../http/validation.ts';
import { normaliseArguments } from './arguments.ts';
import { withoutLinkSecrets } from './link-secrets.ts';

/** An answer that is whole, and yet not what the caller asked for: a decline, say. */
export interface Shortfall {
  code: string;
  message: string;
}

/** One job, defined once. REST serves it under /v1 and MCP as a tool. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: Tool;
  title: string;
  /** Written for a model: when to call it, what comes first, and what to do with the answer. */
  description: string;
  input: Input;
  /** What a model is shown of an input that takes far more than a model needs. */
  abridged?: z.ZodObject;
  /** The JSONPaths of optional lists for which `[]` is a value. For any other optional list it means "not given". */
  emptyListPaths?: string[];
  output: Output;
  /** Whether the shop has anything for it to act on. Without this, every shop does. */
  offeredBy?(shop: Shop, services: Services): boolean | Promise<boolean>;
  run(services: Services, call: Call, input: z.output<Input>): Promise<Answer<z.input<Output>>>;
  shortfall?(output: z.input<Output>): Shortfall | undefined;
  /** Where its input keeps a field that the model names in a refusal. */
  paramFor?(field: string): string | undefined;
}

export const defineOperation = <Input extends z.ZodObject, Output extends z.ZodObject>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> => operation;

/** The `run` of an operation that only reads. Its answer is confirmed against Postgres, and leaves no row. */
export const reading =
  <Input, Output>(read: (services: Services, turn: Turn, input: Input) => Promise<Output>) =>
  (services: Services, call: Call, input: Input): Promise<Answer<Output>> =>
    perform(services, call, (turn) => read(services, turn, input));

export async function rendered<T, Output>(answer: Promise<Answer<T>>, render: (value: T) => Output) {
  const { value, replayed } = await answer;
  return { value: render(value), replayed };
}

const PARAMS: [model: RegExp, wire: string][] = [
  [/^(items|lines).*/, 'offer_id'],
  [/^buyer\.company.*/, 'gstin'],
  [/^buyer\./, 'contact.'],
  [/^token$/, 'payment_token'],
  [/^codes/, 'discount_codes'],
  [/^\$\./, ''],
];

/** Turns a field of the model into a JSONPath into an operation's input. Verticals name theirs as the input does. */
export const paramOf = (field: string): string =>
  `$.${PARAMS.reduce((path, [model, wire]) => path.replace(model, wire), field)}`;

/** A person's grants share their orders, so one that may only look can read what another has bought. */
const looksOnly = ({ key }: Caller) => key.person && key.settings.tools?.every(isRead);

/** Checks the input and runs the operation. The door has already held the caller to its key's settings. */
export async function invoke(
  services: Services,
  operation: Operation,
  caller: Caller,
  rawArguments: unknown,
  agentSession?: string,
): Promise<Answer<Record<string, unknown>>> {
  const { name } = operation;
  const given = normaliseArguments(operation.input, rawArguments ?? {}, operation.emptyListPaths);
  const input = check(operation.input, given);
  const call: Call = { caller, operation: name, readOnly: isRead(name), agentSession };
  // Not under its idempotency key: the caller will mend the field, and may well send the same key again.
  if (input instanceof Refusal)
    return perform(services, call, (turn) => Promise.reject(addHandlerAdvice(input, turn.caller.shop)));
  call.input = input;
  const key = input.idempotency_key;
  if (typeof key === 'string') call.idempotency = idempotencyOf(services.secrets, caller.key.id, name, key, given);
  try {
    const answer = await operation.run(services, call, input);
    return looksOnly(caller) ? JSON.parse(withoutLinkSecrets(JSON.stringify(answer))) : answer;
  } catch (error) {
    if (error instanceof Refusal && error.field) error.field = (operation.paramFor ?? paramOf)(error.field);
    throw error;
  }
}

export const idempotencyKey = z.string().min(1).max(255).describe('Random; same on a retry.');
