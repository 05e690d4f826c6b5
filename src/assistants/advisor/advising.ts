import type { Model, Usage } from '../model.ts';
import { byModel, ModelFailure } from './conversation.ts';
import { Inquiry } from './inquiry.ts';
import type { Brief, Option, Tool, ToolCall } from './port.ts';
import { byRules } from './rules.ts';

/** Built once, at start. */
export interface Advisor {
  tools: readonly Tool[];
  model?: Model & { timeoutMs: number };
}

export interface Advice extends Usage {
  /** The best first. Each is one that a tool returned. */
  options: Option[];
  calls: ToolCall[];
  model?: string;
  /** Why the rules took over from the model. */
  failure?: string;
  latencyMs: number;
}

export async function advise({ tools, model }: Advisor, brief: Brief): Promise<Advice> {
  const startedAtMs = Date.now();
  const inquiry = new Inquiry(brief, tools);
  const usage = { inputTokens: 0, outputTokens: 0 };
  let failure: string | undefined;
  const chosen =
    model &&
    (await byModel(inquiry, model, usage, AbortSignal.timeout(model.timeoutMs)).catch((error) => {
      if (!(error instanceof ModelFailure)) throw error;
      failure = error.message;
    }));
  const options = chosen ?? (await byRules(inquiry));
  return { options, calls: inquiry.calls, model: model?.name, failure, ...usage, latencyMs: Date.now() - startedAtMs };
}
