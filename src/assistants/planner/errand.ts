import { Refusal } from '../../core/refusal.ts';
import type { Proposal, Receipt } from './answer.ts';
import type { Answers, Checkout, ToolName, Tools } from './port.ts';

type Write = 'create_booking_checkout' | 'hold_itinerary' | 'request_approval';

/** A "no" to this step, after which the plan can go on. Any other ends the call, and a retry takes it up again. */
function asSetback(error: unknown): Refusal {
  if (error instanceof Refusal && ['invalid', 'forbidden', 'conflict', 'expired'].includes(error.kind)) return error;
  throw error;
}

/** One plan's use of the tools. Nothing runs, and nothing is proposed, unless it has been checked here. */
export class Errand {
  readonly receipts: Receipt[] = [];
  readonly tools: Tools;

  constructor(tools: Tools) {
    this.tools = tools;
  }

  /** Undefined if the caller may not use the tool. */
  propose(step: string, name: ToolName, given: object, preconditions: string[]): Proposal | undefined {
    const idempotency_key = this.tools.keyFor(step);
    const args = { ...given, idempotency_key };
    if (!this.tools.allows(name)) return undefined;
    this.tools.checkArgs(name, args);
    return { name, args, preconditions, idempotency_key };
  }

  async read<Name extends Exclude<keyof Answers, Write>>(name: Name, args: object): Promise<Answers[Name]> {
    if (!this.tools.allows(name)) throw barred(name);
    this.tools.checkArgs(name, args);
    return this.tools.run(name, args);
  }

  async write(step: string, name: Write, args: object): Promise<Checkout | Refusal> {
    const proposal = this.propose(step, name, args, []);
    if (!proposal) return barred(name);
    const checkout = await this.tools.run(name, proposal.args).catch(asSetback);
    if (!(checkout instanceof Refusal)) this.#note(proposal, checkout);
    return checkout;
  }

  #note({ name, idempotency_key }: Proposal, { checkout_session_id, expires_at, approvals = [] }: Checkout): void {
    const receipt = { name, idempotency_key, checkout_session_id, expires_at };
    if (name !== 'request_approval') this.receipts.push(receipt);
    else
      for (const { approval_id, expires_at } of approvals) this.receipts.push({ ...receipt, approval_id, expires_at });
  }
}

const barred = (name: ToolName): Refusal =>
  new Refusal('forbidden', 'tool_not_allowed', `This credential may not use ${name}.`);
